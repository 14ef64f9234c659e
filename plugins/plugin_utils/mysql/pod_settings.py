"""Compares the settings of a MySQLCluster's pods with those that they should have."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ...module_utils.findings import LATER, Finding
from ...module_utils.kube import pods
from ...module_utils.kube.manifests import checksum_of
from ...module_utils.kube.pods import Object
from ...module_utils.mysql import settings_check
from ...module_utils.mysql.client import Node
from ...module_utils.mysql.group import Group, reference
from ...module_utils.mysql.settings import APPLIED, SETTINGS, from_lines
from .config import POOL, data_settings
from .releases import RELEASE


def with_settings(member: Node, pod: Object | None, template_annotations: Object) -> Node:
    """Adds `settings`, which are those that the server should have now, and what its pod says about them."""
    if not pod or member["terminating"]:
        return member
    notes = pods.annotations_of(pod)
    has, wanted = from_lines(notes.get(SETTINGS, "")), from_lines(template_annotations.get(SETTINGS, ""))
    if notes.get(RELEASE) != template_annotations.get(RELEASE):  # The settings are for another version.
        wanted = has
    elif member["outdated"]:  # Its memory limit may be too low for the new size.
        wanted = {name: wanted[name] for name in wanted.keys() - {POOL}} | {name: has[name] for name in {POOL} & {*has}}
    applied = _applied(notes, checksum_of(wanted))
    is_refused = member["crashed"] and not member["older_config"]
    log = pods.last_exit(pod).get("message", "") if is_refused else ""
    return member | {
        "settings": wanted,
        "data_settings": data_settings(has),
        "applied_values": applied.get("values"),
        "outdated": member["outdated"] or bool(applied.get("restart")),
        # A template that has worked with other settings says nothing about these.
        "template": f"{member['template']}-{checksum_of(has)}",
        "refused_settings": settings_check.as_messages(settings_check.objections(log, has)),
    }


def _applied(annotations: Object, wanted: str) -> Object:
    try:
        applied = json.loads(annotations.get(APPLIED, "{}"))
    except ValueError:
        return {}
    return applied if isinstance(applied, dict) and applied.get("of") == wanted else {}


def unconfigured_nodes(group: Group) -> list[Node]:
    return [
        reference(node) | {"uid": node["uid"], "settings": node["settings"]}
        for node in group.answered
        if node.get("settings") and node["applied_values"] != node["setting_values"]
    ]


def record_changes(group: Group) -> Object:
    """A server that answers has created its data folder."""
    found = [node["data_settings"] for node in group.answered if "data_settings" in node]
    return {"dataSettings": found[0]} if found and "dataSettings" not in group.record else {}


def refusals(group: Group) -> Iterator[Finding]:
    for node in (node for node in group.nodes if node.get("refused_settings") and not node["reachable"]):
        message = f"{node['pod']} does not start. {' '.join(node['refused_settings'])}"
        yield Finding("InvalidSpec", message, stalled=True, requeue_after=LATER)
