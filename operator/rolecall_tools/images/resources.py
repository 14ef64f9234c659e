"""Finds the resources whose images are listed: in files, in a cluster, from the user's versions, or the samples."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import Client
from rolecall.kube.objects import Object
from rolecall.util import safe_yaml
from rolecall_tools.images.declarations import Declaration
from rolecall_tools.install import bundled_kinds

_VERSION = r"v?(\d+(?:\.\d+){1,2})"


def is_bundled(resource: object) -> bool:
    return isinstance(resource, dict) and str(resource.get("apiVersion")).startswith(f"{bundled_kinds.GROUP}/")


def in_files(paths: Sequence[Path]) -> list[Object]:
    """The resources of the bundled kinds in these files and folders. `-` is standard input."""
    found = []
    for path in paths:
        inside = sorted(each for each in path.rglob("*") if each.suffix in (".yaml", ".yml", ".json"))
        if not (ours := [each for file in (inside if path.is_dir() else [path]) for each in _read(file)]):
            raise UsageError(f"{path} has no resource of a kind in {bundled_kinds.GROUP}.")
        found += ours
    return found


async def in_cluster(client: Client, kinds: Sequence[str], namespace: str) -> list[Object]:
    found = []
    for name in kinds:
        if kind := await client.find_kind(bundled_kinds.GROUP, "v1alpha1", name):
            found += (await client.request("GET", kind.path(namespace)))["items"]
    return found


def of_versions(declarations: Sequence[Declaration], texts: Sequence[str]) -> Iterator[Object]:
    """A resource for each PROGRAM=VERSION. With PROGRAM=FROM..TO, it is one that runs FROM and is upgraded to TO."""
    programs = {name: (each, spec) for each in declarations for name, spec in each.programs.items()}
    programs |= {
        each.kind.lower(): (each, {}) for each in declarations if each.kind.lower() not in programs and each.programs
    }
    for text in texts:
        match = re.fullmatch(rf"(\w+)\s*[=:]\s*(?:{_VERSION}\.\.)?{_VERSION}", text)
        if not (match and match[1].lower() in programs):
            listed = dict.fromkeys(name for each in declarations for name in each.programs)
            names = ", ".join(listed) or "none, for these kinds"
            raise UsageError(
                f"Write PROGRAM=VERSION, or PROGRAM=FROM..TO for an upgrade, not {text!r}. The programs are {names}."
            )
        declaration, spec = programs[match[1].lower()]
        if match[2]:
            yield _resource(declaration, text, spec | {"version": match[2]})
        status = {"version": match[2] or match[3]}
        yield _resource(declaration, text, spec | {"version": match[3]}) | {"status": status}


def samples(declarations: Sequence[Declaration]) -> Iterator[Object]:
    """The resources in deploy/samples, and one of each kind whose version has a default."""
    for each in declarations:
        yield from _read(bundle.ROOT / f"deploy/samples/{each.kind.lower()}.yaml")
        if each.programs and not each.needs(plain := _resource(each, "default", {})).problems:
            yield plain


def _resource(declaration: Declaration, name: str, spec: Object) -> Object:
    identity = {"apiVersion": f"{bundled_kinds.GROUP}/v1alpha1", "kind": declaration.kind, "metadata": {"name": name}}
    return identity | {"spec": declaration.example | spec}


def _read(file: Path) -> list[Object]:
    """Other documents are skipped, such as a kustomization. A List, as `kubectl get -o yaml` prints it, is opened."""
    try:
        text = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        documents = safe_yaml.load_all(text, manifests.Loader)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, yaml.YAMLError) as error:  # its text would quote a line, which may be of a Secret
        mark = getattr(error, "problem_mark", None)
        raise UsageError(f"{file}{f':{mark.line + 1}' if mark else ''}: this is not valid YAML.") from None
    lists = (each.get("items") for each in documents if isinstance(each, dict))
    items = [item for each in lists if isinstance(each, list) for item in each]
    return list(filter(is_bundled, [*documents, *items]))
