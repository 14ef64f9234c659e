"""Words the progress of spec.importFrom for the status."""

from __future__ import annotations

from ...module_utils.findings import SOON, Finding
from ...module_utils.kube.pods import Object
from ..messages import MessageContext
from .diagnosis import last_resort
from .group import Group

POLL = "10s"  # the lag is in no check


def status(group: Group, source: Object) -> Object | None:
    """Returns status.import. `source` is the result of the module redis_import_info, or {}."""
    if not (known := group.record.get("import")):
        return None
    node, found = group.last_primary, {"source": known["source"], "lagBytes": None, "lastContactSeconds": None}
    if known["done"] or not (node and node["reachable"]):
        return found | {"phase": "Completed" if known["done"] else "Disconnected"}
    phase = "Following" if node["link_up"] else "Copying" if node["syncing"] or node["loading"] else "Disconnected"
    contact = None if node["link_up"] else node["silent_seconds"]
    return found | {"phase": phase, "lagBytes": source.get("lag_bytes"), "lastContactSeconds": contact}


def problem(group: Group, source: Object, context: MessageContext) -> Finding | None:
    """Returns what keeps the copy from being current, or the cut-over from happening."""
    node = group.last_primary
    if group.import_stage == "none" or not (node and node["reachable"] and "import" in group.record):
        return None
    is_ending, address = group.import_stage == "ending", group.record["import"]["source"]
    if is_ending and group.primary:
        return None
    if is_ending and not node["follows"]:
        message = (
            f"{node['pod']} has restarted, and may lack later writes at {address}. The cut-over waits. "
            f"{last_resort(group, context)}"
        )
        return Finding("ImportFailed", message.rstrip(), stalled=True, requeue_after="5s")
    resort = f" The cut-over waits for that. {last_resort(group, context)}" if is_ending else ""
    if source.get("is_cluster"):
        message = (
            f"spec.importFrom: {address} is a node of a Redis Cluster, and has only some of its keys. Import a server "
            "without Cluster."
        )
        return Finding("ImportFailed", message + resort, stalled=True, requeue_after=POLL)
    if last := source.get("lacks_database"):
        message = (
            f"spec.importFrom: {address} has keys in database {last}, so the copy is wrong. Set spec.config.databases "
            f"to {last + 1} or more, and it is copied again."
        )
        return Finding("ImportFailed", message + resort, stalled=True, requeue_after=POLL)
    if source.get("missed_commands"):
        message = (
            f"spec.importFrom: {node['pod']} could not run some commands of {address}, so the copy is wrong. Its log "
            "names them. Match the source's version, modules and databases, and delete the pods."
        )
        return Finding("ImportFailed", message + resort, stalled=True, requeue_after=POLL)
    if not node["link_up"] and source.get("error"):
        message = (
            f"spec.importFrom: {node['pod']} cannot follow {address} ({source['error']}). Check host, port and "
            "secretName, and the source's NetworkPolicies."
        )
        return Finding("ImportFailed", message + resort, stalled=True, requeue_after="5s")
    if not node["link_up"]:
        advice = (
            f" The source runs {source['server']}. If this lasts, see the pod's log: the login must allow PSYNC, and "
            f"{node['engine']} {node['version']} must be able to load the source's data."
            if source.get("server")
            else ""
        )
        return Finding("Importing", f"Copying the data of {address}.{advice}{resort}", requeue_after="2s")
    if is_ending:
        return Finding("Importing", f"Catching up with {address}.{resort}", requeue_after=SOON)
    return None


def progress(group: Group, source: Object) -> str:
    lag = source.get("lag_bytes")
    return (
        f"Following {group.record['import']['source']}{'' if lag is None else f', {lag} bytes behind'}. Clients can "
        "only read. To cut over, stop the writes at the source, and remove spec.importFrom."
    )
