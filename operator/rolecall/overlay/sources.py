"""Where an overlay comes from, and the ConfigMap in which the operator saves the last one that it accepted."""

import asyncio
import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.errors import UsageError
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.overlay import origin, trees

CONFIG_MAP = Kind("", "v1", "ConfigMap", "configmaps", namespaced=True)
PREFIX, ARCHIVE = "configmap:", "files.tar.gz"
_MAX_ARCHIVE_BYTES = 1000 * 2**10  # a ConfigMap holds 1 MiB


@dataclass(frozen=True)
class Folder:
    path: Path
    outlives_upgrades: bool = False  # a pod's volume does, so its files are not assumed to be for this release

    async def version(self, _: Client) -> object:
        return await asyncio.to_thread(self._file_versions)

    async def read(self, _: Client) -> trees.Tree:
        tree = await asyncio.to_thread(trees.read, self.path)
        return tree if self.outlives_upgrades else await asyncio.to_thread(origin.stamped, tree)

    def _file_versions(self) -> object:
        try:
            found = {name: file.stat() for name, file in trees.files_in(self.path).items()}
        except (trees.Unreadable, OSError) as error:
            return str(error)
        return {name: (each.st_ctime_ns, each.st_ino, each.st_size) for name, each in found.items()}

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class ConfigMap:
    namespace: str
    name: str

    @property
    def key(self) -> Key:
        return Key(CONFIG_MAP, self.namespace, self.name)

    @property
    def accepted(self) -> "ConfigMap":
        return ConfigMap(self.namespace, f"{self.name}-accepted")

    async def version(self, client: Client) -> object:
        found = await client.get(self.key.path, metadata_only=True)
        return found and found["metadata"]["resourceVersion"]

    async def read(self, client: Client) -> trees.Tree:
        return tree_in(await client.get(self.key.path))

    def holding(self, tree: trees.Tree, data: Mapping[str, str] | None = None) -> Object:
        """The manifest of this ConfigMap with these files in it."""
        archive = trees.pack(tree)
        if len(archive) > _MAX_ARCHIVE_BYTES:
            raise UsageError(
                f"The overlay is {len(archive) // 2**10} KiB when packed, and the limit for a ConfigMap is 1,000 KiB. "
                "Put large files in the image."
            )
        metadata = {"name": self.name, "namespace": self.namespace}
        content = {"binaryData": {ARCHIVE: base64.b64encode(archive).decode()}, "data": data or {}}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, **content}

    def __str__(self) -> str:
        return f"{PREFIX}{self.namespace}/{self.name}"


Source = Folder | ConfigMap


@dataclass(frozen=True)
class OverlayStatus:
    """Which revisions of a source are active, and why any was refused. Stored as verdict.json."""

    seen: str = ""  # the revision of the whole source
    stable: str = ""
    canary: str = ""
    selector: str = ""
    problems: Mapping[str, str] = field(default_factory=dict)  # by "stable" and "canary"
    outdated: Mapping[str, str] = field(default_factory=dict)  # likewise: what is left out of an active revision

    @classmethod
    def of(cls, config_map: Object | None) -> "OverlayStatus":
        stored = json.loads((config_map or {}).get("data", {}).get("verdict.json", "{}"))
        return cls(**{name: stored[name] for name in cls.__dataclass_fields__ if name in stored})


def parse(text: str, namespace: str) -> Source:
    if not text.startswith(PREFIX):
        return Folder(Path(text).absolute())
    given, _, name = text.removeprefix(PREFIX).rpartition("/")
    if not name:
        raise UsageError(f"Name the ConfigMap, as in {PREFIX}NAME or {PREFIX}NAMESPACE/NAME.")
    return ConfigMap(given or namespace, name)


def tree_in(config_map: Object | None) -> trees.Tree:
    if not config_map:
        return {}
    if archive := config_map.get("binaryData", {}).get(ARCHIVE):
        return trees.unpack(base64.b64decode(archive))
    if config_map.get("data") or config_map.get("binaryData"):
        raise trees.Unreadable(f"The ConfigMap has no {ARCHIVE}. Use `rolecall publish`, or mount it as a folder.")
    return {}
