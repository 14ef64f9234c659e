"""Turns the observed servers and the steps taken into the status, the conditions and the check of a Redis."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.findings import LATER, SOON, Finding, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..module_utils.redis.topology import Node
from ..plugin_utils import cordons
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.progress import has_acted, join_errors, skipped, with_retries
from ..plugin_utils.redis import progress
from ..plugin_utils.redis_replication import importing
from ..plugin_utils.redis_replication.diagnosis import diagnose, replica_advice
from ..plugin_utils.redis_replication.group import Group
from ..plugin_utils.topology import Topology
from ..plugin_utils.wording import counted

_NEEDS_PERSON_FIRST = ("DataLost", "VolumeDamaged", "PrimaryUnreachable")
_IMPORT_IGNORED = (
    "spec.importFrom is ignored, because an import would replace the data that this store already has. Remove the "
    "field, or import into a Redis of another name."
)


def redis_replication_health(nodes: list[Node], redis: Object, cr: Object, inputs: Object) -> Object:
    """Return the input of the filter store_report. Of all findings, only the most urgent one is shown.

    Args:
        nodes: The result of the module redis_server_info.
        redis: The result of the filter redis_replication_view for those servers.
        inputs: The store's `record`, the `problems` and `warnings` of the spec, the `steps` taken, the `failures` of
            healing steps, the state of the `restore_job` if this run has looked at it, the `source_state` of an
            import, `now`, and whether this is a `dry_run`.
    """
    redis, inputs = plain(redis), plain(inputs)
    group = Group(plain(nodes), inputs["record"], plain(cr["spec"].get("importFrom")))
    steps, source, context = (
        inputs["steps"],
        inputs["source_state"],
        MessageContext.of(cr, inputs["now"], "redisbackups"),
    )
    could_roll = redis["healthy"] and redis["spec_valid"] and redis["outdated_pods"]
    # A restart may correct an import. So its problem is not reported yet, because a Stalled store is not restarted.
    problem = None if redis["successors"] or could_roll else importing.problem(group, source, context)
    problem = problem or next(diagnose(group, context, bool(redis["successors"])), None)
    if not (problem or redis["healthy"]):
        problem = Finding("Syncing", "Not every server follows the right one yet.", requeue_after=SOON)
    if problem and (redis["needs_healing"] or redis["movable_pods"]) and not has_acted(steps):
        problem = skipped(problem)
    is_pinned = len(nodes) == 1 and nodes[0]["pinned"]
    finding = problem or next(_work_left(group, redis, steps), None)
    if inputs["problems"] and not (problem and problem.reason in _NEEDS_PERSON_FIRST):
        # Healing continues while the spec is invalid, so keep its requeue interval.
        finding = Finding("InvalidSpec", join_errors(inputs["problems"]), True, problem and problem.requeue_after)
    finding = progress.restore_finding(redis, inputs) or finding
    warnings = inputs["warnings"] + ([_IMPORT_IGNORED] if group.source and group.import_stage == "none" else [])
    if warnings and not finding:
        finding = Finding("PartlyApplied", join_errors(warnings), stalled=True)
    shown = with_retries(finding or _healthy(group, source), steps, inputs["failures"])
    advice = f"{nodes[0]['pod']} has the only copy of the data. {replica_advice(context)}" if is_pinned else ""
    is_busy = has_acted(steps) or progress.is_configuring(redis, steps)
    return {
        "ready": shown.reason == "Healthy",
        **shown._replace(message=f"{shown.message} {advice}".strip())._asdict(),
        "conditions": [
            _availability(group, redis),
            cordons.condition({node["pod"]: node["cordoned"] for node in nodes}, advice),
        ],
        "status": _status(group) | {"import": importing.status(group, source)} | progress.restore_status(redis, inputs),
        "ahead": _upcoming_steps(group, redis) if inputs["dry_run"] and redis["spec_valid"] else None,
        "rollout": {
            "waits": bool(could_roll and not redis["may_restart"] and not is_busy),
            "outdated": bool(redis["outdated_pods"]),
            "restarting": not all(node["ready"] for node in nodes),
        },
    }


def redis_replication_check(nodes: list[Node], login: Object) -> Object:
    """Return an entry for `checks` of rolecall.ops.report, which repeats redis_server_summary_info.

    It leaves out the silent servers. The store is then not Ready, and its runs poll for them.

    Args:
        nodes: The result of the module redis_server_info.
        login: The options that the redis_* modules share.
    """
    answered = [node for node in plain(nodes) if node["reachable"]]
    asked = [
        {key: node[key] for key in ("pod", "ip", "in_service")} | {"settings": list(node["wanted_settings"])}
        for node in answered
    ]
    return {
        "name": "redis",
        "module": "rolecall.ops.redis_server_summary_info",
        "args": {**login, "nodes": asked, "timeout": 2},
        "returned": {"nodes": {node["pod"]: node["summary"] for node in answered}},
        "every": "2s",
    }


def redis_replication_topology(status: Object, spec: Object) -> Topology:
    """Returns the primary and the pods that a status shows, for the filter topology_changes.

    Args:
        status: The status of a Redis.
    """
    pods = status.get("pods") or []
    return {
        "cluster": None,
        "title": "primary",
        "leaders": {"redis": status.get("primary")},
        "members": {"redis": {each["pod"]: each.get("id") for each in pods}},
        "healthy": bool(pods) and status.get("readyInstances") == len(pods),
        "size": spec["instances"],
    }


def _healthy(group: Group, source: Object) -> Finding:
    if group.import_stage == "following" and "import" in group.record:
        return Finding("Healthy", importing.progress(group, source), requeue_after=importing.POLL)
    primary = group.primary["pod"] if group.primary else ""
    return Finding("Healthy", f"{primary} is the primary, with {counted(len(group.others), 'replica')} in sync.")


def _work_left(group: Group, redis: Object, steps: list[Object]) -> Iterator[Finding]:
    """Yield what a store with no problem still lacks to match its spec."""

    def due(reason: str, message: str, *, goes_on: bool = False) -> Finding:
        finding = Finding(reason, message, requeue_after=SOON)
        return finding if goes_on or has_acted(steps) else skipped(finding)

    if redis["leaving_pods"]:
        yield due("ScalingIn", f"Pods still to remove: {name_list(redis['leaving_pods'])}.")
    if (outdated := redis["outdated_pods"]) and len(group.nodes) == 1 and group.nodes[0]["pinned"]:
        message = f"The restart of {outdated[0]} waits for `kubectl uncordon {group.nodes[0]['cordoned']}`."
        yield Finding(cordons.NEEDS_PERSON, message, stalled=True, requeue_after=LATER)
    if outdated:
        goes_on = not redis["may_restart"] or progress.is_configuring(redis, steps)
        yield due("RollingUpdate", f"Pods still to restart: {name_list(outdated)}.", goes_on=goes_on)
    if old := redis["nodes_with_old_settings"] + redis["nodes_with_old_users"] + redis["mislabelled_pods"]:
        behind = name_list(dict.fromkeys(node["pod"] for node in old))
        yield due("Configuring", f"Pods that still lack new settings, users or labels: {behind}.", goes_on=bool(steps))


def _upcoming_steps(group: Group, redis: Object) -> list[str]:
    absent = [node["pod"] for node in group.nodes if not node["uid"] and not node["leaving"]]
    leaving = [node["pod"] for node in group.nodes if node["leaving"] and not node["gone"]]
    restarting = [pod for pod in redis["outdated_pods"] if pod not in leaving]
    how = "with a failover before the primary" if len(group.nodes) > 1 else "while clients are not served"
    steps = {
        f"Start {counted(len(absent), 'pod')}: {name_list(absent)}": absent,
        f"Remove {counted(len(leaving), 'pod')} with their volumes: {name_list(leaving)}": leaving,
        f"Restart {counted(len(restarting), 'pod')}, one at a time, {how}": restarting,
    }
    return [text for text, is_due in steps.items() if is_due]


def _status(group: Group) -> Object:
    primary = group.primary
    serving = [node for node in group.nodes if node["ready"] and (node is primary or group.is_in_sync(node))]
    status = {
        "formed": bool(group.record.get("formed") or (primary and group.import_stage != "following")),
        "version": ", ".join(sorted({node["version"] for node in group.answered})) or None,
        "primary": primary["pod"] if primary and primary["in_service"] else None,
        "instances": sum(bool(node["uid"]) for node in group.nodes),
        "readyInstances": len(serving),
        "pods": [
            {"pod": node["pod"], "role": _role(group, node)}
            | {
                key: value
                for key, value in (("id", node["volume_id"]), ("host", node["host"]), ("zone", node["zone"]))
                if value
            }
            for node in group.nodes
        ],
    }
    if primary and primary["role"] == "primary":
        status["dataVersion"] = f"{primary['engine']} {primary['version']}"
    return status


def _role(group: Group, node: Node) -> str:
    if node is group.primary:
        return "primary"
    return "replica" if group.is_in_sync(node) else "behind" if node["reachable"] else "unknown"


def _availability(group: Group, redis: Object) -> dict[str, str]:
    primary = group.primary
    if redis["restore"] in ("loading", "loaded"):
        status, reason, message = "False", "Restoring", progress.NOT_RESTORED
    elif group.import_stage != "none":
        status, reason, message = "False", "Importing", "Clients cannot write until the import has been cut over."
    elif primary and primary["in_service"]:
        status, reason, message = "True", "Serving", f"{primary['pod']} is the primary."
    elif not redis["down"]:
        status, reason, message = "Unknown", "NodeUnreachable", "The operator cannot tell whether clients are served."
    elif not group.record.get("formed"):
        status, reason, message = "False", "NotFormed", "The store has had no primary yet."
    else:
        status, reason, message = "False", "NoPrimary", "No server is the primary."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_replication_check, redis_replication_health, redis_replication_topology)
        return {function.__name__: function for function in functions}
