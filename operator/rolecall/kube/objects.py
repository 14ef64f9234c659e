"""Names for API objects and their kinds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Object = dict[str, Any]
KindName = tuple[str, str, str]  # group, version, kind


@dataclass(frozen=True)
class Kind:
    """One entry of the API server's discovery."""

    group: str
    version: str
    name: str
    plural: str
    namespaced: bool
    watchable: bool = True
    has_status: bool = False

    @property
    def full_name(self) -> KindName:
        return self.group, self.version, self.name

    @property
    def with_group(self) -> str:
        return f"{self.name}.{self.group}".rstrip(".")

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    def path(self, namespace: str = "", name: str = "") -> str:
        scope = f"/namespaces/{namespace}" if namespace and self.namespaced else ""
        return f"{group_path(self.group, self.version)}{scope}/{self.plural}" + (f"/{name}" if name else "")


class Key(NamedTuple):
    """Identifies an object. The queue holds only keys, so a reconcile always starts from a fresh read."""

    kind: Kind
    namespace: str
    name: str

    @property
    def path(self) -> str:
        return self.kind.path(self.namespace, self.name)

    def reference(self, uid: str) -> Object:
        """The fields by which an owner reference or an Event names the object."""
        return {"apiVersion": self.kind.api_version, "kind": self.kind.name, "name": self.name, "uid": uid}

    def __str__(self) -> str:
        return f"{self.kind.name} {self.namespace}/{self.name}" if self.namespace else f"{self.kind.name} {self.name}"


def group_path(group: str, version: str) -> str:
    return f"/apis/{group}/{version}" if group else f"/api/{version}"


def split_api_version(api_version: str) -> tuple[str, str]:
    group, _, version = api_version.rpartition("/")
    return group, version


def annotations(metadata: Object) -> dict[str, str]:
    return metadata.get("annotations") or {}
