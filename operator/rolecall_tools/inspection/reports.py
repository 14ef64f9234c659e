"""The data of `status`, `logs` and `catalog`, as `-o json` prints it."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from rolecall.errors import UsageError
from rolecall.kube import heartbeat
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Kind, Object, annotations
from rolecall.status import run_log, writer
from rolecall_tools.inspection import kinds, states

ABILITIES = "rolecall.dev/abilities"
_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_MAX_EVENTS = 5


async def details(client: Client, key: Key) -> Object:
    """All that `rolecall status KIND/NAME` shows."""
    resource = await kinds.require(client, key)
    uid, found = resource["metadata"]["uid"], writer.status_of(resource)
    events_path = f"/api/v1/namespaces/{key.namespace or 'default'}/events?fieldSelector=involvedObject.uid%3D{uid}"
    operators, log, events = await asyncio.gather(
        heartbeat.find(client),
        _get_if_allowed(client, run_log.key_for(key, uid).path),
        _get_if_allowed(client, events_path),
    )
    if "." not in key.kind.group and not any(key.kind.with_group in each.kinds for each in operators or []) and not log:
        raise UsageError(f"{key.kind.name} is not a kind that rolecall operates here. Use kubectl describe.")
    summary, runs = states.summary(key.kind, resource, operators), log.get("runs") or []
    sorted_events = sorted(events.get("items", []), key=lambda event: event.get("lastTimestamp") or "")
    running = runs[-1] if runs and runs[-1]["result"] == run_log.RUNNING else None
    return summary | {
        "generation": resource["metadata"].get("generation"),
        "conditions": found.get("conditions") if isinstance(found.get("conditions"), list) else [],
        "step": _step(summary, running, runs),
        "status": {name: value for name, value in found.items() if name not in ("conditions", "observedGeneration")},
        "lastFailure": log.get("lastFailure") or _failure_in(sorted_events),
        "events": [
            {"time": event.get("lastTimestamp"), **{name: event.get(name) for name in ("type", "reason", "message")}}
            for event in sorted_events[-_MAX_EVENTS:]
        ],
    }


async def overview(client: Client, only: Kind | None, namespace: str) -> Object:
    """A summary of each resource in the namespace, or in all namespaces if it is empty."""
    operators = await heartbeat.find(client)
    wanted = [only] if only else kinds.operated(await kinds.served(client), operators or [])
    lists = dict(
        zip(wanted, await asyncio.gather(*(list_if_allowed(client, kind, namespace) for kind in wanted)), strict=True)
    )
    forbidden = [kind.name for kind, found in lists.items() if found is None]
    if forbidden and not any(lists.values()):
        raise UsageError(
            f"You have no RBAC permission to list {', '.join(forbidden)} in {namespace or 'all namespaces'}, "
            "and no resource of another kind was found."
        )
    items = [states.summary(kind, each, operators) for kind, found in lists.items() for each in found or []]
    return {
        "items": sorted(items, key=lambda item: (item["namespace"], item["kind"], item["name"])),
        "forbidden": forbidden,
    }


async def runs(client: Client, key: Key) -> list[Object]:
    resource = await kinds.require(client, key)
    return list((await client.get(run_log.key_for(key, resource["metadata"]["uid"]).path) or {}).get("runs") or [])


async def catalog(client: Client, namespace: str) -> Object:
    operators = await heartbeat.find(client)
    operated = kinds.operated(await kinds.served(client), operators or [])
    entries = await asyncio.gather(*(_catalog_entry(client, kind, namespace, operators) for kind in operated))
    return {"kinds": sorted(entries, key=lambda entry: (entry["apiVersion"], entry["kind"]))}


async def _catalog_entry(
    client: Client, kind: Kind, namespace: str, operators: Sequence[heartbeat.Heartbeat] | None
) -> Object:
    """The entry for one kind. A field is null if the caller lacks the RBAC permission to read it."""
    crd, found = await asyncio.gather(
        _get_if_allowed(client, f"{_CRDS}/{kind.plural}.{kind.group}"), list_if_allowed(client, kind, namespace)
    )
    has_scale = any("scale" in each.get("subresources", {}) for each in crd.get("spec", {}).get("versions", []))
    counts = Counter(states.summary(kind, each, None)["state"] for each in found or [])
    serving = [
        {"name": each.name, "namespace": each.namespace, "host": each.host, "namespaces": each.namespaces}
        for each in operators or []
        if kind.with_group in each.kinds
        and each.host
        and (not namespace or namespace in (each.namespaces or [namespace]))
    ]
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "operators": None if operators is None else serving,
        "abilities": list(dict.fromkeys(["scale"] * has_scale + _declared(crd))) if crd else None,
        "resources": None if found is None else {state: counts[state] for state in states.STATES if counts[state]},
    }


async def abilities(client: Client, kind: Kind) -> list[str] | None:
    """What the kind's CRD declares, or None if the caller may not read it."""
    crd = await _get_if_allowed(client, f"{_CRDS}/{kind.plural}.{kind.group}")
    return _declared(crd) if crd else None


def _declared(crd: Object) -> list[str]:
    words = annotations(crd["metadata"]).get(ABILITIES, "").split(",")
    return [word.strip().lower() for word in words if word.strip()]


async def list_if_allowed(client: Client, kind: Kind, namespace: str) -> list[Object] | None:
    """All resources of the kind, or None if the caller may not list them."""
    items: list[Object] = []
    params = {"limit": "500"}
    try:
        while True:
            page = await client.request("GET", kind.path(namespace), params=params)
            items += page["items"]
            if not page["metadata"].get("continue"):
                return items
            params["continue"] = page["metadata"]["continue"]
    except ApiError as error:
        if error.status != 403:
            raise
        return None


async def _get_if_allowed(client: Client, path: str) -> Object:
    try:
        return await client.get(path) or {}
    except ApiError as error:
        if error.status != 403:
            raise
        return {}


def _step(summary: Object, running: Object | None, runs: Sequence[Object]) -> Object | None:
    """The task that runs now, or else the last one that changed something on the way to Ready."""
    if running and running["tasks"]:
        task = running["tasks"][-1]
        return {"task": task["name"], "place": task["place"], "running": True, "since": running["started"]}
    if summary["state"] not in ("Progressing", "Deleting"):
        return None
    for run in reversed(runs):
        if run["result"] == "ready":
            break
        if task := next((task for task in reversed(run["tasks"]) if task["result"] == "changed"), None):
            return {"task": task["name"], "place": task["place"], "running": False, "since": run["started"]}
    return None


def _failure_in(events: Sequence[Object]) -> Object | None:
    """The last failure according to the Events. This is the fallback if the operator keeps no RunLog."""
    for event in reversed(events):
        if event.get("reason") in ("TaskFailed", "PlaybookError", "DeadlineExceeded", "RunCrashed"):
            return {"time": event.get("lastTimestamp"), "reason": event["reason"], "message": event.get("message", "")}
    return None
