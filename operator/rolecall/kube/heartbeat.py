"""An operator says what it serves in a Lease of its own, which it renews while it works."""

import asyncio
import contextlib
import dataclasses
import datetime
import hashlib
import json
import logging
import socket
from dataclasses import dataclass

from rolecall.kube import leases
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Object, annotations

log = logging.getLogger(__name__)

_LABEL, _NOTE = "rolecall.dev/announcement", "rolecall.dev/serves"
_RENEW_EVERY, _LASTS = 20.0, 60


@dataclass(frozen=True)
class Announcement:
    name: str
    namespace: str
    kinds: list[str]  # as in Widget.example.com
    namespaces: list[str]  # none for all
    selector: str = ""
    overlay: str = ""
    host: str = ""  # empty once it has stopped, or has fallen silent


async def keep_up(client: Client, announcement: Announcement) -> None:
    """Until it is cancelled. Only the commands rely on it, so an operator that may not write it goes on."""
    try:
        while True:
            try:
                await _write(client, announcement, socket.gethostname())
            except ApiError as error:
                log.debug("`rolecall catalog` will not show this operator, as the API server answers %s", error.status)
                await asyncio.sleep(10 * _RENEW_EVERY if error.status == 403 else 0)
            await asyncio.sleep(_RENEW_EVERY)
    finally:
        with contextlib.suppress(ApiError, TimeoutError):
            async with asyncio.timeout(1):
                await _write(client, announcement, "")


async def find(client: Client) -> list[Announcement] | None:
    """None if the caller may not see them all."""
    try:
        items = (await client.request("GET", leases.LEASE.path(), params={"labelSelector": _LABEL}))["items"]
    except ApiError as error:
        if error.status != 403:
            raise
        return None
    found = []
    for lease in items:
        with contextlib.suppress(ValueError, KeyError, TypeError):
            found.append(_read(lease))
    return found


def _read(lease: Object) -> Announcement:
    said, spec = json.loads(annotations(lease["metadata"])[_NOTE]), lease["spec"]
    silence = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(spec["renewTime"])
    host = spec.get("holderIdentity", "") if silence.total_seconds() < spec["leaseDurationSeconds"] else ""
    known: Object = {name: said[name] for name in Announcement.__dataclass_fields__ if name in said}
    known |= {"namespace": lease["metadata"]["namespace"], "host": host}
    return Announcement(**known)


async def _write(client: Client, announcement: Announcement, host: str) -> None:
    scope = repr((announcement.name, announcement.kinds, announcement.namespaces, announcement.selector))
    name = f"rolecall-serves-{hashlib.sha256(scope.encode()).hexdigest()[:10]}"
    key = Key(leases.LEASE, announcement.namespace, name)
    found = await client.get(key.path)
    if not host and (found or {}).get("spec", {}).get("holderIdentity") != socket.gethostname():
        return  # the next leader has spoken
    notes = {"labels": {_LABEL: "true"}, "annotations": {_NOTE: json.dumps(dataclasses.asdict(announcement))}}
    lease = {
        "metadata": (found["metadata"] if found else {"name": name}) | notes,
        "spec": {"holderIdentity": host, "renewTime": leases.now(), "leaseDurationSeconds": _LASTS},
    }
    await client.save(key, lease, exists=bool(found))
