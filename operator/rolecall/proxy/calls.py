"""What an API request is about, read from its path."""

import re
from dataclasses import dataclass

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
