"""Creates a kind from a Helm chart. Its values become the sample, and the kinds it renders become RBAC rules."""

import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.objects import Object, split_api_version
from rolecall.util import safe_yaml
from rolecall_tools import rbac
from rolecall_tools.scaffold.names import plural_of
from rolecall_tools.scaffold.writing import Additions

_VERBS = ("get", "list", "watch", "create", "update", "patch", "delete")
_CLUSTER_SCOPED = re.compile(
    r"Cluster.*|.*(Class|WebhookConfiguration)|CustomResourceDefinition|Namespace|PersistentVolume|APIService"
)
_LITERAL_KIND = re.compile(r"(?m)^apiVersion: *[\"']?([\w./-]+)[\"']? *\nkind: *[\"']?(\w+)")


@dataclass(frozen=True)
class Source:
    reference: str
    repository: str | None = None
    version: str | None = None


@dataclass(frozen=True)
class Chart:
    path: str
    sample: Object
    rules: list[Object]
    is_confined: bool

    @property
    def schema(self) -> Object:
        """The schema of the spec. It accepts anything, because Helm validates the values.

        The top-level keys are listed only for `kubectl explain`.
        """
        anything = {"x-kubernetes-preserve-unknown-fields": True}
        named = {name: {"description": f"See {self.path}/values.yaml."} | anything for name in self.sample}
        return (
            {"description": "The chart's values.", "type": "object"}
            | anything
            | ({"properties": named} if named else {})
        )


def adopt(source: Source, new: Additions) -> Chart:
    """Analyses the chart, and adds its files to `new` unless it is in the project already."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = _fetch(source, Path(scratch))
        is_in_project = folder.is_relative_to(new.folder.resolve())
        path = str(folder.relative_to(new.folder.resolve())) if is_in_project else f"charts/{folder.name}"
        files = {file.relative_to(folder): file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file()}
        files = {name: content for name, content in files.items() if ".git" not in name.parts}
        kinds = _rendered_kinds(folder, new)
    new.files |= {} if is_in_project else {f"{path}/{name}": content for name, content in files.items()}
    is_confined = not any(_CLUSTER_SCOPED.fullmatch(kind) for _, kind in kinds)
    if not is_confined:
        new.notes.append(
            "The chart has cluster-wide objects, so its watch is not confined: let only admins write this kind."
        )
    # Add the kinds that the default values do not render, where a template names them literally.
    templates = (
        text.decode(errors="replace")
        for name, text in files.items()
        if "templates" in name.parts and "tests" not in name.parts
    )
    kinds |= {pair for text in templates for pair in _LITERAL_KIND.findall(text)}
    kinds = {pair for pair in kinds if not (is_confined and _CLUSTER_SCOPED.fullmatch(pair[1]))}
    calls = {(split_api_version(version)[0], plural_of(kind), verb) for version, kind in kinds for verb in _VERBS}
    calls |= {("", "secrets", verb) for verb in _VERBS} | {
        ("", "pods", verb) for verb in ("list", "watch", "get", "delete")
    }
    calls |= {("apps", "replicasets", verb) for verb in ("list", "watch")}  # to find why pods are refused
    if any(kind.endswith("Role") for _, kind in kinds):
        new.notes.append(
            "The chart creates Roles. Add their rules to deploy/rbac too: the operator can grant only what it has."
        )
    return Chart(path, _values(files.get(Path("values.yaml"), b"")), rbac.rules(calls), is_confined)


def _fetch(source: Source, scratch: Path) -> Path:
    local = Path(source.reference)
    if (local / "Chart.yaml").is_file():
        return local.resolve()
    if local.is_dir():
        raise UsageError(f"--helm-chart: {local} has no Chart.yaml.")
    if local.is_file():
        try:
            _unpack(local, scratch.resolve())
        except (OSError, EOFError, tarfile.TarError):
            raise UsageError(f"--helm-chart: {local} is not a chart archive (.tgz).") from None
    else:
        flags = [
            f"--{name}={value}" for name, value in (("repo", source.repository), ("version", source.version)) if value
        ]
        if (result := _helm("pull", "--untar", f"--untardir={scratch}", *flags, "--", source.reference)).returncode:
            raise UsageError(
                f"--helm-chart: there is no such folder, and Helm cannot fetch it. {result.stderr.strip()}"
            )
    if not (found := next(scratch.glob("*/Chart.yaml"), None)):
        raise UsageError(f"--helm-chart: {source.reference} has no Chart.yaml.")
    return found.parent.resolve()


def _unpack(archive: Path, folder: Path) -> None:
    """Writes only regular files, and none outside the folder. tarfile's own filter for that needs Python 3.11.4."""
    with tarfile.open(archive, "r:gz") as members:
        for member in filter(tarfile.TarInfo.isfile, members):
            path = (folder / member.name).resolve()
            if path.is_relative_to(folder) and (file := members.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.read())


def _rendered_kinds(folder: Path, new: Additions) -> set[tuple[str, str]]:
    result = _helm("template", "--include-crds", "--skip-tests", "sample", str(folder))
    if result.returncode:
        new.notes.append(
            f"The chart does not render with its default values, so edit the sample: {result.stderr.strip()}"
        )
    try:
        documents = safe_yaml.load_all(result.stdout, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise UsageError(f"--helm-chart: the chart renders invalid YAML: {error}") from None
    return {(each["apiVersion"], each["kind"]) for each in documents if isinstance(each, dict) and "kind" in each}


def _values(text: bytes) -> Object:
    try:
        values = manifests.parse(text)
    except yaml.YAMLError as error:
        raise UsageError(f"--helm-chart: its values.yaml is not valid YAML: {error}") from None
    return {str(name): value for name, value in values.items() if value is not None} if isinstance(values, dict) else {}


def _helm(*arguments: str) -> "subprocess.CompletedProcess[str]":
    if not shutil.which("helm"):
        raise UsageError("--helm-chart needs Helm on PATH. The sandbox has it: put `rolecall sandbox exec --` first.")
    return subprocess.run(["helm", *arguments], capture_output=True, text=True, check=False)
