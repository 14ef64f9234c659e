"""A Lease in which each operator publishes the kinds that it serves. The commands read it to find a live operator."""

import asyncio
import contextlib
import dataclasses
import datetime
import hashlib
import json
import logging
import socket
from collections.abc import Mapping
from dataclasses import dataclass

from rolecall.kube import leases, selectors
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Object, annotations

log = logging.getLogger(__name__)

_LABEL, _ANNOTATION = "rolecall.dev/announcement", "rolecall.dev/serves"
_RENEW_EVERY, _LEASE_SECONDS = 20.0, 60


@dataclass(frozen=True)
class Heartbeat:
    name: str
    namespace: str
    kinds: list[str]  # as in Widget.example.com
    namespaces: list[str]  # none for all
    selector: str = ""
    overlay: str = ""
    cluster: Object = dataclasses.field(default_factory=dict)  # its ClusterSettings, which `rolecall plan` takes over
    version: str = ""  # of rolecall. Empty for 0.1.0
    host: str = ""  # empty if the operator has stopped, or its Lease has expired

    def serves(self, key: Key, labels: Mapping[str, str] | None) -> bool:
        """Whether this operator is running, and would reconcile the resource."""
        in_scope = not self.namespaces or not key.kind.namespaced or key.namespace in self.namespaces
        is_selected = selectors.matches(selectors.parse(self.selector), labels)
        return bool(self.host) and key.kind.with_group in self.kinds and in_scope and is_selected


async def renew(client: Client, heartbeat: Heartbeat) -> None:
    """Renews the Lease until it is cancelled. Only the commands need it, so a refusal is not an error."""
    try:
        while True:
            try:
                await _write(client, heartbeat, socket.gethostname())
            except ApiError as error:
                log.debug("`rolecall catalog` will not show this operator, as the API server answers %s", error.status)
                await asyncio.sleep(10 * _RENEW_EVERY if error.status == 403 else 0)
            await asyncio.sleep(_RENEW_EVERY)
    finally:
        with contextlib.suppress(ApiError, TimeoutError):
            async with asyncio.timeout(1):
                await _write(client, heartbeat, "")


async def find(client: Client, namespace: str = "") -> list[Heartbeat] | None:
    """The heartbeats in one namespace or in all, or None if the caller may not list those Leases."""
    try:
        items = (await client.request("GET", leases.LEASE.path(namespace), params={"labelSelector": _LABEL}))["items"]
    except ApiError as error:
        if error.status != 403:
            raise
        return None
    found = []
    for lease in items:
        with contextlib.suppress(ValueError, KeyError, TypeError):
            found.append(_read(lease))
    return found


def _read(lease: Object) -> Heartbeat:
    serves, spec = json.loads(annotations(lease["metadata"])[_ANNOTATION]), lease["spec"]
    age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(spec["renewTime"])
    host = spec.get("holderIdentity", "") if age.total_seconds() < spec["leaseDurationSeconds"] else ""
    known: Object = {name: serves[name] for name in Heartbeat.__dataclass_fields__ if name in serves}
    known |= {"namespace": lease["metadata"]["namespace"], "host": host}
    return Heartbeat(**known)


async def _write(client: Client, heartbeat: Heartbeat, host: str) -> None:
    scope = repr((heartbeat.name, heartbeat.kinds, heartbeat.namespaces, heartbeat.selector))
    name = f"rolecall-serves-{hashlib.sha256(scope.encode()).hexdigest()[:10]}"
    key = Key(leases.LEASE, heartbeat.namespace, name)
    found = await client.get(key.path)
    if not host and (found or {}).get("spec", {}).get("holderIdentity") != socket.gethostname():
        return  # the next leader has already taken it over
    metadata = {"labels": {_LABEL: "true"}, "annotations": {_ANNOTATION: json.dumps(dataclasses.asdict(heartbeat))}}
    lease = {
        "metadata": (found["metadata"] if found else {"name": name}) | metadata,
        "spec": {"holderIdentity": host, "renewTime": leases.now(), "leaseDurationSeconds": _LEASE_SECONDS},
    }
    await client.save(key, lease, exists=bool(found))
