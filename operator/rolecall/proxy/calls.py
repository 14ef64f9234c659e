"""What an API request is about, read from its path."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from rolecall.kube.client import APPLY_PATCH
from rolecall.kube.objects import Kind

_DISCOVERY = re.compile(r"/(version|api(/[^/]+)?|apis(/[^/]+){0,2})/?")
_OBJECTS = re.compile(r"/(?:api|apis/(?P<group>[^/]+))/(?P<version>[^/]+)/(?P<rest>.+)")
_NAMESPACE_SUBRESOURCES = ("status", "finalize")


@dataclass(frozen=True)
class Target:
    group: str
    version: str
    namespace: str
    plural: str
    name: str
    subresource: str


@dataclass(frozen=True)
class Call:
    """A request about stored objects."""

    method: str
    kind: Kind
    target: Target
    query: Mapping[str, str]
    content_type: str

    @property
    def is_dry_run(self) -> bool:
        return "dryRun" in self.query

    @property
    def is_about_secret(self) -> bool:
        return (self.kind.group, self.kind.name) == ("", "Secret")

    @property
    def is_whole(self) -> bool:
        """Whether the body is the whole object, as in a replace or a server-side apply."""
        return self.method == "PUT" or self.content_type == APPLY_PATCH

    @property
    def manager(self) -> str:
        return self.query.get("fieldManager", "")

    @property
    def subject(self) -> str:
        return f"{self.kind.name} {self.target.name}"

    @property
    def object_path(self) -> str:
        return self.kind.path(self.target.namespace, self.target.name)


def is_discovery(path: str) -> bool:
    return bool(_DISCOVERY.fullmatch(path))


def target(path: str) -> Target | None:
    found = _OBJECTS.fullmatch(path.rstrip("/"))
    if not found:
        return None
    parts: list[str] = found["rest"].split("/")
    namespace = ""
    if parts[0] == "namespaces" and len(parts) > 2 and parts[2] not in _NAMESPACE_SUBRESOURCES:
        namespace, parts = parts[1], parts[2:]
    plural, name, subresource, *_ = (*parts, "", "")
    return Target(found["group"] or "", found["version"], namespace, plural, name, subresource)
