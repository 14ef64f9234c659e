"""Reads deploy/kinds.yaml: the bundled kinds that an installation chooses from, and the RBAC rules of each choice."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rolecall import bundle
from rolecall.config import kind_choice
from rolecall.kube.objects import Object
from rolecall.util import safe_yaml

FILE = bundle.ROOT / "deploy/kinds.yaml"
GROUP = "rolecall.dev"
_READ = ["get", "list", "watch"]
_WRITE = ["create", "update", "patch", "delete", "deletecollection"]
_READ_RUN_LOGS = {"apiGroups": [GROUP], "resources": ["runlogs"], "verbs": _READ}


@dataclass(frozen=True)
class Family:
    """Kinds that are installed together, such as a store and its backups."""

    kinds: list[str]  # the first names the family
    role: str  # the Ansible role of the first kind
    rules: dict[str, list[Object]]  # by the name of the ClusterRole
    if_absent: list[Path]  # files of stand-in CRDs


def crd_file(kind: str) -> Path:
    return bundle.ROOT / f"deploy/crds/{kind.lower()}.yaml"


@functools.cache
def families() -> list[Family]:
    source: Any = safe_yaml.load(FILE.read_bytes())
    return [_family(kind, entry, source["permissions"]) for kind, entry in source["kinds"].items()]


def chosen(names: Sequence[str]) -> list[Family]:
    """The families of these kinds, or all without a name. Raises UsageError for an unknown kind."""
    return bringing(kind_choice.choose(kinds_of(families()), names))


def bringing(kinds: Iterable[str]) -> list[Family]:
    """The families that these kinds name. A kind that several bring adds the first only if none of them is named."""
    wanted = set(kinds)
    found = [family for family in families() if family.kinds[0] in wanted]
    for family in families():
        if wanted & set(family.kinds) - set(kinds_of(found)):
            found.append(family)
    return [family for family in families() if family in found]


def kinds_of(some: Iterable[Family]) -> list[str]:
    return list(dict.fromkeys(kind for family in some for kind in family.kinds))


def rules(cluster_role: str, some: Iterable[Family]) -> list[Object]:
    """The rules of a ClusterRole that follows the kinds, such as rolecall-view, for these families, each rule once."""
    return list({str(rule): rule for family in some for rule in family.rules[cluster_role]}.values())


def _family(kind: str, entry: Object, permissions: dict[str, list[Object]]) -> Family:
    brought = entry.get("brings", {})
    specs = {each: crd_spec(each) for each in (kind, *brought)}
    plurals = {each: spec["names"]["plural"] for each, spec in specs.items()}
    scalable = [f"{plurals[each]}/scale" for each in specs if "scale" in specs[each]["versions"][0]["subresources"]]
    operator = [
        _rule(plurals.values(), [*_READ, "patch"]),
        # OwnerReferencesPermissionEnforcement allows blockOwnerDeletion only to who may update the owner's finalizers.
        _rule((f"{each}/{part}" for each in plurals.values() for part in ("status", "finalizers")), ["update"]),
        *(_rule([plurals[each]], verbs) for each, verbs in brought.items() if verbs),
        *(rule for name in ("every-kind", *entry["permissions"]) for rule in permissions[name]),
    ]
    edit = [_READ_RUN_LOGS, _rule(plurals.values(), [*_READ, *_WRITE])]
    bindable = [plurals[each] for each in specs if "binding" in _status_fields(specs[each])]
    by_role = {
        "rolecall-operator": operator,
        "rolecall-view": [_READ_RUN_LOGS, _rule(plurals.values(), _READ)],
        "rolecall-edit": edit + ([_rule(scalable, ["get", "update", "patch"])] if scalable else []),
        "rolecall-service-binding": [_rule(bindable, _READ)] if bindable else [],
    }
    if_absent = [bundle.ROOT / "deploy/crds/if-absent" / name for name in entry.get("if_absent", [])]
    return Family(list(specs), entry["role"], by_role, if_absent)


@functools.cache
def crd_spec(kind: str) -> Any:
    return yaml.load(crd_file(kind).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["spec"]


def _status_fields(spec: Object) -> Any:
    return spec["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"].get("properties", {})


def _rule(resources: Iterable[str], verbs: list[str]) -> Object:
    return {"apiGroups": [GROUP], "resources": list(resources), "verbs": verbs}
