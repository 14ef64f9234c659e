"""Releases of MySQL, and which can follow which. A release is a `version` and, if the spec names one, an `image`."""

from __future__ import annotations

import json
import re

from ...module_utils.kube import pods
from ...module_utils.kube.pods import Object

RELEASE = "rolecall.dev/release"  # on a pod and its template, and on the PVC of an instance that an upgrade has reached

_LONG_TERM = ((8, 0), (8, 4), (9, 7))  # No upgrade may skip one of these series.
_CAN_DOWNGRADE = _LONG_TERM[1:]


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def server_of(template: Object) -> Object:
    """The container `server` of a pod or of a partial pod template, or {}."""
    containers = (template.get("spec") or {}).get("containers") or []
    return next((each for each in containers if isinstance(each, dict) and each.get("name") == "server"), {})


def wanted_release(spec: Object) -> Object:
    image = server_of(spec.get("podTemplate", {})).get("image") or spec.get("image")
    return {"version": spec["version"]} | ({"image": image} if image else {})


def release_of(item: Object | None) -> Object:
    """The release in the annotations of a pod, a pod template or a PVC, or {}."""
    try:
        release = json.loads(pods.annotations_of(item or {"metadata": {}}).get(RELEASE, "{}"))
        return dict(release) if re.fullmatch(r"\d+\.\d+\.\d+", release["version"]) else {}
    except (ValueError, TypeError, KeyError):
        return {}


def why_impossible(old: str, new: str) -> str | None:
    """Why data of one version cannot be opened by another, and what to do instead. None if it can."""
    start, end = numbers(old), numbers(new)
    if end < start and not (start[:2] == end[:2] and start[:2] in _CAN_DOWNGRADE):
        return (
            f"MySQL cannot go back from {old} to {new}. Set {old} again. To downgrade, restore a backup from before "
            "the upgrade into a new MySQLCluster"
        )
    if between := [".".join(map(str, series)) for series in _LONG_TERM if start[:2] < series < end[:2]]:
        return f"MySQL cannot go from {old} to {new} in one step. Upgrade to {', then to '.join(between)} first"
    return None
