"""Turns the observed servers and the steps taken into the status, the conditions and the check of a MySQLCluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.findings import LATER, SOON, Finding, name_list
from ..module_utils.kube.pods import Object, timestamp
from ..module_utils.mysql.client import Node
from ..module_utils.mysql.group import Group, reference
from ..module_utils.plain import plain
from ..plugin_utils import cordons
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.mysql.diagnosis import diagnose, replica_advice
from ..plugin_utils.mysql.healing import role_of
from ..plugin_utils.mysql.importing import Import
from ..plugin_utils.progress import has_acted, join_errors, skipped, with_retries
from ..plugin_utils.topology import Topology
from ..plugin_utils.wording import counted

_NEEDS_PERSON_FIRST = ("DataLost", "VolumeDamaged", "PrimaryUnreachable")
_IMPORT_IS_IGNORED = "spec.importFrom is ignored, because the cluster already has data; remove it."
_LONGEST_TIMER = 86400


def mysql_health(nodes: list[Node], mysql: Object, cr: Object, inputs: Object) -> Object:
    """Return the input of the filter store_report. Of all findings, only the most urgent one is shown.

    Args:
        nodes: The result of the module mysql_server_info.
        mysql: The result of the filter mysql_view for those servers.
        inputs: The cluster's `record`, the `problems` and `warnings` of the spec, the `steps` taken, the `failures` of
            healing steps, the `kept_volumes`, the `restore` from mysql_restore_finding, `now`,
            any `source_problem` of an import, and whether this is a `dry_run`.
    """
    mysql, inputs = plain(mysql), plain(inputs)
    group, max_lag = Group(plain(nodes), inputs["record"]), cr["spec"]["healing"]["maxLagSeconds"]
    steps, context = inputs["steps"], MessageContext.of(cr, inputs["now"], "mysqlbackups")
    problem = next(diagnose(group, max_lag, context), None)
    if mysql["too_many_kept_volumes"] and problem:
        problem = _too_many_kept_volumes(problem, inputs["kept_volumes"], context)
    if not (problem or mysql["healthy"]):
        problem = Finding("Syncing", "Not every server has its role yet.", requeue_after=SOON)
    if problem and (mysql["needs_healing"] or mysql["movable_instances"]) and not has_acted(steps):
        problem = skipped(problem)
    moving_in = Import(group, cr["spec"])
    importing = moving_in.finding(inputs.get("source_problem", ""), context)
    has_no_copy = moving_in.awaits_copy or moving_in.starts_over
    if importing and (has_no_copy or not problem or (importing.stalled and not problem.stalled)):
        problem = importing._replace(requeue_after=SOON) if problem and group.primary else importing
    upgrade = Finding(**mysql["upgrade"]["finding"]) if mysql["upgrade"] else None
    if upgrade and upgrade.stalled and (group.can_commit or len(nodes) == 1):
        problem = upgrade._replace(requeue_after=(problem or upgrade).requeue_after or LATER)
    is_upgrading = bool(upgrade and not upgrade.stalled)
    finding = problem or upgrade or next(_work_left(group, mysql, steps), None)
    finding = _with_restore(finding, inputs.get("restore"))
    if inputs["problems"] and not (problem and problem.stalled and problem.reason in _NEEDS_PERSON_FIRST):
        # Healing continues while the spec is invalid, so keep its requeue interval.
        finding = Finding("InvalidSpec", join_errors(inputs["problems"]), True, problem and problem.requeue_after)
    ignored = [_IMPORT_IS_IGNORED] if "importFrom" in cr["spec"] and not group.is_importing else []
    if (warnings := inputs["warnings"] + ignored) and not finding:
        finding = Finding("PartlyApplied", join_errors(warnings), stalled=True)
    shown = with_retries(finding or _healthy(group), steps, inputs["failures"])
    is_pinned = len(nodes) == 1 and nodes[0]["pinned"]
    advice = f"{nodes[0]['pod']} has the only copy of the data. {replica_advice(context)}" if is_pinned else ""
    could_roll = mysql["healthy"] and mysql["spec_valid"] and (mysql["outdated_pods"] or is_upgrading)
    return {
        "ready": shown.reason == "Healthy",
        **shown._replace(message=f"{shown.message} {advice}".strip())._asdict(),
        "conditions": [
            _availability(group, mysql),
            cordons.condition({node["pod"]: node["cordoned"] for node in nodes}, advice),
            _scheduled_events(group),
        ],
        "status": _status(group, mysql, max_lag, inputs["kept_volumes"]) | _upgrade_status(mysql, cr),
        "ahead": _upcoming_steps(group, mysql) if inputs["dry_run"] and mysql["spec_valid"] else None,
        "rollout": {
            "waits": bool(could_roll and not mysql["may_restart"] and not has_acted(steps)),
            "outdated": bool(mysql["outdated_pods"]) or is_upgrading,
            "restarting": not all(node["ready"] for node in nodes),
        },
    }


def mysql_timers(nodes: list[Node], kept_volumes: list[Object], now: float) -> list[float]:
    """Return the seconds until root's old password expires, and until each kept volume does.

    Args:
        nodes: The result of the module mysql_server_info.
        kept_volumes: From the filter mysql_layout.
    """
    ends = [node["root"]["overlap_until"] for node in nodes if node["reachable"] and node["root"]]
    ends += [timestamp(each["until"]) for each in kept_volumes if "until" in each]
    return [min(end - now + 1, _LONGEST_TIMER) for end in ends if end and end > now]


def mysql_checks(nodes: list[Node], login: Object, disk_limits: Object) -> list[Object]:
    """Return the entries for `checks` of rolecall.ops.report.

    They leave out the silent servers. The cluster is then not Ready, and its runs poll for them.

    Args:
        nodes: The result of the module mysql_server_info.
        login: The options that the mysql_* modules share.
        disk_limits: `limits` from the filter volume_plan.
    """
    answered, login = [node for node in plain(nodes) if node["reachable"]], plain(login)
    asked = [
        reference(node)
        | {"max_lag": node["max_lag"], "leads": not node["read_only"], "settings": sorted(node.get("settings", ()))}
        for node in answered
    ]
    limited = [reference(node) | {"limit": disk_limits[node["pod"]]} for node in answered if node["pod"] in disk_limits]
    roles = {
        "name": "mysql",
        "module": "rolecall.ops.mysql_summary_info",
        "args": login | {"nodes": asked, "timeout": 2},
        "returned": {"nodes": {node["pod"]: node["summary"] for node in answered}},
        "every": "2s",
    }
    usage = {"name": "usage", "module": "rolecall.ops.mysql_usage_info", "args": login | {"nodes": limited}}
    return [roles, *([usage | {"returned": {"full": []}, "compare": ["full"], "every": "20s"}] if limited else [])]


def mysql_topology(status: Object, spec: Object) -> Topology:
    """Returns the primary and the pods that a status shows, for the filter topology_changes.

    Args:
        status: The status of a MySQLCluster.
    """
    pods = status.get("pods") or []
    return {
        "cluster": None,
        "title": "primary",
        "leaders": {"mysql": status.get("primary")},
        "members": {"mysql": {each["pod"]: each.get("id") for each in pods}},
        "healthy": bool(pods) and status.get("readyInstances") == len(pods),
        "size": spec["instances"],
    }


def _with_restore(finding: Finding | None, restore: Object | None) -> Finding | None:
    """A restore gives the reason. Once its data is in place, what needs a person is shown alone."""
    if not restore or (restore["is_in_place"] and finding and finding.stalled):
        return finding
    details = finding if finding and not finding.stalled else Finding("", "")
    message = f"{restore['message']} {details.message}".strip()
    return Finding(restore["reason"], message, restore["stalled"], details.requeue_after or restore["requeue_after"])


def _healthy(group: Group) -> Finding:
    primary = group.primary["pod"] if group.primary else ""
    message = f"{primary} is the primary, with {counted(len(group.others), 'replica')} in sync."
    if group.is_importing:
        message += (
            f" It follows {group.record['importing']['host']}, and is read-only until spec.importFrom is removed."
        )
    return Finding("Healthy", message)


def _too_many_kept_volumes(problem: Finding, kept: list[Object], context: MessageContext) -> Finding:
    message = (
        f"{problem.message} That waits, because {len(kept)} volumes of replaced instances are already kept: see "
        f"status.keptVolumes. Find out why so many fail. To go on, run `kubectl delete pvc {kept[0]['name']} -n "
        f"{context.namespace}`."
    )
    return Finding("TooManyKeptVolumes", message, stalled=True, requeue_after=LATER)


def _work_left(group: Group, mysql: Object, steps: list[Object]) -> Iterator[Finding]:
    """Yield what a cluster with no problem still lacks to match its spec."""

    def due(reason: str, message: str, *, goes_on: bool = False) -> Finding:
        finding = Finding(reason, message, requeue_after=SOON)
        return finding if goes_on or has_acted(steps) else skipped(finding)

    if mysql["surplus_pods"]:
        yield due("ScalingIn", f"Pods still to remove: {name_list(mysql['surplus_pods'])}.")
    if (outdated := mysql["outdated_pods"]) and len(group.nodes) == 1 and group.nodes[0]["pinned"]:
        message = f"The restart of {outdated[0]} waits for `kubectl uncordon {group.nodes[0]['cordoned']}`."
        yield Finding(cordons.NEEDS_PERSON, message, stalled=True, requeue_after=LATER)
    if outdated:
        yield due("RollingUpdate", f"Pods still to restart: {name_list(outdated)}.", goes_on=not mysql["may_restart"])
    if mysql["root_password_is_due"]:
        yield due("Configuring", "Root's password is still to be set.", goes_on=bool(steps))
    if old := mysql["pods_with_old_certificate"]:
        yield due("Configuring", f"Pods that still lack the new certificate: {name_list(old)}.", goes_on=bool(steps))
    if old := [node["pod"] for node in mysql["unconfigured_nodes"]]:
        yield due("Configuring", f"Pods that still lack the settings: {name_list(old)}.", goes_on=bool(steps))
    if old := [node["pod"] for node in mysql["mislabelled_pods"]]:
        yield due("Configuring", f"Pods that still lack their label: {name_list(old)}.", goes_on=bool(steps))


def _upcoming_steps(group: Group, mysql: Object) -> list[str]:
    absent, leaving = [node["pod"] for node in group.nodes if not node["uid"]], mysql["surplus_pods"]
    restarting = [pod for pod in mysql["outdated_pods"] if pod not in leaving]
    how = "with a switchover before the primary" if len(group.nodes) > 1 else "while clients are not served"
    upgrade = (mysql["upgrade"] or {}).get("status", {})
    steps = {
        f"Upgrade from {upgrade.get('from')} to {upgrade.get('to')}, one pod at a time, {how}": upgrade,
        f"Start {counted(len(absent), 'pod')}: {name_list(absent)}": absent,
        f"Remove {counted(len(leaving), 'pod')} with their volumes: {name_list(leaving)}": leaving,
        f"Restart {counted(len(restarting), 'pod')}, one at a time, {how}": restarting,
    }
    return [text for text, is_due in steps.items() if is_due]


def _status(group: Group, mysql: Object, max_lag: int, kept_volumes: list[Object]) -> Object:
    primary, pods = group.primary, []
    for node in group.nodes:
        facts = {"id": node.get("id"), "host": node["host"], "zone": node["zone"]}
        facts["lagSeconds"] = node["source"]["lag"] if node.get("source") else None
        known = {key: value for key, value in facts.items() if value is not None}
        pods.append({"pod": node["pod"], "role": role_of(group, node, max_lag)} | known)
    ready = {node["pod"] for node in group.nodes if node["ready"]}
    return {
        "formed": bool(group.record.get("formed") or group.is_writable),
        "version": ", ".join(sorted({node["version"] for node in group.answered})) or None,
        "primary": mysql["failover_groups"][0]["leader"],
        "instances": sum(bool(node["uid"]) for node in group.nodes),
        "readyInstances": sum(each["pod"] in ready and each["role"] in ("primary", "replica") for each in pods),
        "acknowledgements": primary["acks"] if primary and group.is_writable else None,
        "pods": pods,
        "import": mysql["import_status"],
        "keptVolumes": [{key: each[key] for key in each.keys() - {"pod"}} for each in kept_volumes] or None,
    } | ({"dataVersion": primary["version"]} if primary else {})


def _upgrade_status(mysql: Object, cr: Object) -> Object:
    """What was last shown stays after the upgrade, since it names the backup."""
    shown = plain(cr.get("status", {}).get("upgrade"))
    if mysql["upgrade"] and "status" in mysql["upgrade"]:
        return {"upgrade": mysql["upgrade"]["status"]}
    if shown and mysql["healthy"] and mysql["spec_valid"] and not (mysql["upgrade"] or mysql["outdated_pods"]):
        shown["phase"] = "Completed" if shown.get("to") == cr["spec"]["version"] else "Undone"
    return {"upgrade": shown}


def _availability(group: Group, mysql: Object) -> dict[str, str]:
    if (primary := group.primary) and group.can_commit and not mysql["service_is_wrong"]:
        status, reason, message = "True", "Serving", f"{primary['pod']} is the primary."
    elif group.is_importing:
        status, reason, message = "False", "Importing", "No server takes writes before the cut-over."
    elif not (primary or mysql["down"]):
        status, reason, message = "Unknown", "NodeUnreachable", "The operator cannot tell whether clients are served."
    elif not group.record.get("formed"):
        status, reason, message = "False", "NotFormed", "The cluster has had no primary yet."
    elif primary and group.is_writable:
        status, reason, message = "False", "WaitingForReplicas", "Commits wait for replicas."
    else:
        status, reason, message = "False", "NoPrimary", "No server takes writes."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


def _scheduled_events(group: Group) -> dict[str, str]:
    """A replica cannot tell which events were enabled on its primary, and one that was not may delete data."""
    if not (count := group.primary["dormant_events"] if group.primary else 0):
        return {"type": "EventsScheduled", "status": "Absent", "reason": "None"}
    message = (
        f"The primary has changed, and MySQL has disabled {counted(count, 'scheduled event')} on it. Find them with "
        "the status REPLICA_SIDE_DISABLED in information_schema.events, and enable or disable each with ALTER EVENT."
    )
    return {"type": "EventsScheduled", "status": "False", "reason": "PrimaryChanged", "message": message}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (mysql_checks, mysql_health, mysql_timers, mysql_topology)
        return {function.__name__: function for function in functions}
