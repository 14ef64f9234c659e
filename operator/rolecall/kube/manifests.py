"""Reads manifests from files and applies them, for the commands that stand in for kubectl."""

import asyncio
import io
import re
from pathlib import Path

import yaml

from rolecall.errors import UsageError
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Object, split_api_version
from rolecall.util import safe_yaml

CRD_FOLDERS = ("deploy/crds", "config/crd/bases")  # ours, and Operator SDK's


class Loader(yaml.SafeLoader):
    """Leaves as text what kubectl does: dates, and `12:30`, which YAML 1.1 takes for a number in base 60."""

    def resolve(self, kind: type[yaml.Node], value: str, implicit: tuple[bool, bool]) -> str:
        tag: str = super().resolve(kind, value, implicit)
        is_text = tag.endswith((":timestamp", ":value")) or (re.search(":(int|float)$", tag) and ":" in value)
        return "tag:yaml.org,2002:str" if is_text else tag


def parse(text: bytes) -> object:
    return safe_yaml.load(text, Loader)


def read(path: Path) -> list[Object]:
    try:
        stream = io.BytesIO(path.read_bytes())  # A stream, so that an error does not quote a line of a Secret.
        stream.name = str(path)
        safe_yaml.check(stream.getvalue())
        documents = [document for document in yaml.load_all(stream, Loader) if document is not None]
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UsageError(f"Cannot read {path}: {error}") from None
    for number, document in enumerate(documents, 1):
        match document:
            case {"apiVersion": str(), "kind": str(), "metadata": {"name": str()}}:
                pass
            case _:
                raise UsageError(f"{path}, document {number}: an object needs apiVersion, kind and metadata.name.")
    return documents


def project_crds(root: Path) -> list[Object]:
    files = sorted(path for folder in CRD_FOLDERS for path in (root / folder).glob("*.y*ml"))
    manifests = (manifest for path in files if path.stem != "kustomization" for manifest in read(path))
    return [manifest for manifest in manifests if manifest["kind"] == "CustomResourceDefinition"]


async def locate(client: Client, manifest: Object, default_namespace: str = "default") -> Key:
    kind = await client.find_kind(*split_api_version(manifest["apiVersion"]), manifest["kind"])
    if not kind:
        raise UsageError(
            f"The cluster does not know {manifest['kind']} in {manifest['apiVersion']}. "
            "Check the spelling, or install its CRD with `rolecall install`."
        )
    namespace = manifest["metadata"].get("namespace") or default_namespace
    return Key(kind, namespace if kind.namespaced else "", manifest["metadata"]["name"])


async def install_crd(client: Client, crd: Object) -> None:
    """Returns once the kind can be used."""
    await client.apply((await locate(client, crd)).path, crd)
    spec = crd["spec"]
    served = [version["name"] for version in spec["versions"] if version["served"]]
    for _ in range(300):
        if all([await client.find_kind(spec["group"], version, spec["names"]["plural"]) for version in served]):
            return
        await asyncio.sleep(0.1)
    name = crd["metadata"]["name"]
    raise UsageError(f"The cluster does not serve {name} after 30 s. See `kubectl describe crd {name}`.")
