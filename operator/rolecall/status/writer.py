"""Writes a resource's status, finalizers and Events."""

import collections
import datetime
import hashlib
import logging
from collections.abc import Awaitable, Callable

from rolecall.kube.client import MERGE_PATCH, ApiError, Client
from rolecall.kube.objects import Key, Object
from rolecall.run.outcome import KubeEvent
from rolecall.status import conditions

log = logging.getLogger(__name__)

_ATTEMPTS = 5
_LONGEST_EVENT, _MOST_COUNTS = 1000, 2000
_recent: collections.deque[tuple[str, ...]] = collections.deque(maxlen=200)  # UID, version before, version after
_counts: dict[tuple[str, str], int] = {}  # of the Events that have been repeated, oldest first
_refused: set[str] = set()  # namespaces in which Events cannot be posted


def now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def status_of(resource: Object) -> Object:
    found = resource.get("status")
    return found if isinstance(found, dict) else {}


async def update_status(
    client: Client, key: Key, resource: Object, change: Callable[[Object], Object]
) -> Object | None:
    """Writes `change(status)` if that differs. Returns the resource, or None if it is gone."""

    async def write(current: Object) -> Object:
        wanted = change(status_of(current))
        if wanted == status_of(current):
            return current
        written = await client.request("PUT", f"{key.path}/status", {**current, "status": wanted})
        _recent.append(
            (written["metadata"]["uid"], *(each["metadata"]["resourceVersion"] for each in (current, written)))
        )
        return written

    return await _retrying_conflicts(client, key, resource, write)


def only_our_writes_since(since: str | None, metadata: Object) -> bool:
    """Whether the loop's status writes are all that has happened to an object since that version."""
    reached = since
    for uid, before, after in _recent:
        if (uid, before) == (metadata["uid"], reached):
            reached = after
    return since != reached == metadata["resourceVersion"]


async def set_finalizer(client: Client, key: Key, resource: Object, name: str, present: bool) -> Object | None:
    async def write(current: Object) -> Object:
        metadata = current["metadata"]
        finalizers = metadata.get("finalizers") or []
        if (name in finalizers) == present or (present and metadata.get("deletionTimestamp")):
            return current
        wanted = [*finalizers, name] if present else [other for other in finalizers if other != name]
        patch = {"metadata": {"finalizers": wanted, "resourceVersion": metadata["resourceVersion"]}}
        return await client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)

    return await _retrying_conflicts(client, key, resource, write)


async def _retrying_conflicts(
    client: Client, key: Key, resource: Object, write: Callable[[Object], Awaitable[Object]]
) -> Object | None:
    """Tries again on a fresh copy when someone else wrote first. None if the resource is gone, or is a new one."""
    current: Object | None = resource
    attempts = 0
    while current and current["metadata"]["uid"] == resource["metadata"]["uid"]:
        try:
            return await write(current)
        except ApiError as error:
            attempts += 1
            if error.status not in (404, 409) or attempts == _ATTEMPTS:
                raise
        current = await client.get(key.path)
    return None


async def post_event(client: Client, key: Key, uid: str, kube_event: KubeEvent) -> None:
    """Posts an Event, or raises the count of an equal one. A failure is logged, and does not fail the run."""
    digest = hashlib.sha256(repr((uid, kube_event)).encode(errors="replace")).hexdigest()[:16]
    name = f"{key.name[:200].rstrip('.-')}.{digest}"
    path = f"/api/v1/namespaces/{key.namespace or 'default'}/events"
    event = {
        "metadata": {"name": name},
        "involvedObject": key.reference(uid) | {"namespace": key.namespace},
        "type": kube_event.type,
        "reason": kube_event.reason,
        "message": conditions.shortened(kube_event.message, _LONGEST_EVENT),
        "source": {"component": "rolecall"},
        "reportingComponent": "rolecall",
        "firstTimestamp": now(),
        "lastTimestamp": now(),
        "count": 1,
    }
    try:
        await _post_or_count(client, path, name, event)
    except ApiError as error:
        if key.namespace not in _refused:
            log.warning("%s: cannot post the Event %s: %s", key, kube_event.reason, error)
        if error.status == 403:
            _refused.add(key.namespace)


async def _post_or_count(client: Client, path: str, name: str, event: Object) -> None:
    """Tries to create it first, since the RBAC of Operator SDK's projects allows creating Events but not reading."""
    if posted := _counts.pop((path, name), 0):
        try:
            return await _raise_count(client, path, name, posted)
        except ApiError as error:
            if error.status != 404:  # Events expire
                raise
    try:
        await client.request("POST", path, event)
    except ApiError as error:
        if error.status != 409:
            raise
        earlier = await client.get(f"{path}/{name}") or {}
        await _raise_count(client, path, name, earlier.get("count", 1))


async def _raise_count(client: Client, path: str, name: str, earlier: int) -> None:
    """Remembers the count, so that the next repeat takes one call and not three."""
    patch = {"count": earlier + 1, "lastTimestamp": now()}
    await client.request("PATCH", f"{path}/{name}", patch, content_type=MERGE_PATCH, metadata_only=True)
    _counts[path, name] = earlier + 1
    if len(_counts) > _MOST_COUNTS:
        del _counts[next(iter(_counts))]
