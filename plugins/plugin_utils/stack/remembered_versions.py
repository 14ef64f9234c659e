"""Remembers the versions that releases gave to a Stack's components, for when they are installed again.

A component's volumes may outlast it and its Stack, and an older version may not be able to read them.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ...module_utils.kube.pods import Object, annotations_of, not_terminating
from .components import Entry, identity

VERSION, DECLARED = "rolecall.dev/version", "rolecall.dev/declared-version"


def is_inherited(cr: Object, record: Object) -> bool:
    """Whether the record has components of an earlier Stack of this name."""
    return bool(record["applied"]) and record.get("owner", cr["metadata"]["uid"]) != cr["metadata"]["uid"]


def inherit(cr: Object, record: Object, found: Mapping[str, Sequence[Object]]) -> None:
    """Keeps the components that still exist. The others are installed again, in order, if the new spec has them."""
    declared = {each["name"]: each.get("version", "") for each in cr["spec"]["components"]}
    for entry in list(record["applied"]):
        if not any(map(not_terminating, found[entry["name"]])):
            retire(record, entry)
            record["rollout"] = None
        elif entry["name"] in declared and _version_for(declared[entry["name"]], entry) == entry["version"]:
            entry["declared"] = declared[entry["name"]]  # otherwise the new spec would look like a version edit


def retire(record: Object, entry: Entry) -> None:
    """Takes a component out of the record. Its version is remembered if a release may have set it."""
    record["applied"].remove(entry)
    if entry["version"] != entry["declared"] or "release" in record:
        record.setdefault("retired", {})[identity(entry)] = {name: entry[name] for name in ("version", "declared")}


def record_to_save(cr: Object, record: Object) -> Object | None:
    """The record to save. For a deleted Stack, that is only what a later Stack of this name needs, or None."""
    applied = set(map(identity, record["applied"]))
    retired = {name: each for name, each in record.get("retired", {}).items() if name not in applied}
    kept = {name: value for name, value in record.items() if name != "retired"}
    kept |= {"owner": cr["metadata"]["uid"]} | ({"retired": retired} if retired else {})
    if not_terminating(cr) or applied:
        return kept
    return {name: kept[name] for name in ("release", "retired") if name in kept} or None


def version_annotations(entry: Entry) -> dict[str, str]:
    """Annotations that keep a component's version on its resource, in case the record is lost."""
    return {VERSION: entry["version"], DECLARED: entry["declared"]} if entry["version"] else {}


def starting_version(entry: Entry, record: Object, live: Sequence[Object]) -> str:
    """The version at which to install a component that is not in the record. `entry` has the spec's version."""
    earlier = record.get("retired", {}).get(identity(entry))
    if live and VERSION in annotations_of(live[0]):
        earlier = {"version": annotations_of(live[0])[VERSION], "declared": annotations_of(live[0]).get(DECLARED, "")}
    return _version_for(entry["declared"], earlier) if earlier else str(entry["declared"])


def _version_for(declared: str, earlier: Object) -> str:
    """The earlier version, unless the spec has been changed to one that is at least as new."""
    is_newer = declared != earlier["declared"] and _numbers(declared) >= _numbers(earlier["version"])
    return declared if is_newer else str(earlier["version"])


def _numbers(version: str) -> list[int]:
    """The version's numbers, without a suffix such as -rc.1 that would sort it after the final release."""
    found = re.search(r"[0-9]+(\.[0-9]+)*", version)
    return list(map(int, found[0].split("."))) if found else []
