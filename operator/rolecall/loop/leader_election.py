"""Elects one leader with a Lease. It follows client-go's rules, so it also excludes a Go operator."""

import asyncio
import contextlib
import logging
import math
import secrets
import socket
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from rolecall.kube import leases
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Object
from rolecall.telemetry import metrics
from rolecall.util import aio

log = logging.getLogger(__name__)

_RENEW_EVERY, _RETRY_EVERY = 2.0, 1.0


@dataclass(frozen=True)
class Rules:
    name: str
    namespace: str
    duration: float = 15.0
    renew_deadline: float = 10.0


class Election:
    def __init__(self, client: Client, rules: Rules) -> None:
        self._client, self._rules = client, rules
        self._key = Key(leases.LEASE, rules.namespace, rules.name)
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(8)}"
        self._seen: Object | None = None
        self._seen_at = self._renewed_at = 0.0
        self._last_logged = ""
        metrics.LEADER.labels(rules.name).set(0)

    async def lead(self, work: Callable[[], Coroutine[Any, Any, None]], stop: asyncio.Event) -> None:
        """Waits for the Lease or for `stop`. Runs `work` while it holds the Lease, and cancels it if that is lost."""
        while not await self._try_to_hold(self._rules.renew_deadline):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), _RETRY_EVERY)
                return
        self._log_once(logging.INFO, f"Leading, with the Lease {self._rules.namespace}/{self._rules.name}")
        metrics.LEADER.labels(self._rules.name).set(1)
        task = asyncio.create_task(work())
        try:
            await self._hold_during(task)
        finally:
            metrics.LEADER.labels(self._rules.name).set(0)
            await aio.cancel(task)
            await self._release()
        if not task.cancelled():
            task.result()

    async def _hold_during(self, task: asyncio.Task[None]) -> None:
        while not (await asyncio.wait([task], timeout=min(_RENEW_EVERY, max(self._time_left(), 0))))[0]:
            if self._time_left() <= 0 or await self._try_to_hold(self._time_left()) is False:
                self._log_once(logging.WARNING, "The Lease is lost: killing the runs under way")
                return

    def _time_left(self) -> float:
        return self._renewed_at + self._rules.renew_deadline - time.monotonic()

    async def _try_to_hold(self, timeout: float) -> bool | None:
        """Takes or renews the Lease. Returns whether we hold it, or None if the API server did not say."""
        started = time.monotonic()
        try:
            async with asyncio.timeout(timeout):
                held = await self._take_or_renew()
        except (ApiError, TimeoutError) as error:
            if getattr(error, "status", 0) != 409:
                self._log_once(logging.WARNING, f"Cannot use the Lease {self._rules.name}: {str(error) or 'no answer'}")
            return None
        except Exception:  # the next attempt may work, and the renew deadline still applies
            log.exception("Cannot use the Lease %s", self._rules.name)
            return None
        self._renewed_at = started if held else self._renewed_at
        return held

    async def _take_or_renew(self) -> bool:
        lease = await self._client.get(self._key.path)
        spec = lease.get("spec", {}) if lease else {}
        # Expiry is measured on our own clock, since the holder's may differ. A deleted Lease must still expire.
        if lease and spec != self._seen:
            self._seen, self._seen_at = spec, time.monotonic()
        last = self._seen or {}
        holder = last.get("holderIdentity")
        if holder not in (None, "", self._identity) and time.monotonic() < self._seen_at + last.get(
            "leaseDurationSeconds", 0
        ):
            self._log_once(logging.INFO, f"Standing by, as {holder} leads")
            return False
        now = leases.now()
        if spec.get("holderIdentity") != self._identity:
            spec = spec | {"acquireTime": now, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        ours = {
            "holderIdentity": self._identity,
            "renewTime": now,
            "leaseDurationSeconds": math.ceil(self._rules.duration),
        }
        wanted = (lease or {"metadata": {"name": self._rules.name}}) | {"spec": spec | ours}
        self._seen = (await self._client.save(self._key, wanted, exists=bool(lease)))["spec"]
        return True

    async def _release(self) -> None:
        """Gives the Lease up, so that a standby need not wait for it to expire. Call it only when no run is left."""
        path = self._key.path
        with contextlib.suppress(ApiError, TimeoutError):
            async with asyncio.timeout(2):
                lease = await self._client.get(path)
                if lease and lease["spec"].get("holderIdentity") == self._identity:
                    await self._client.request("PUT", path, lease | {"spec": lease["spec"] | {"holderIdentity": ""}})

    def _log_once(self, level: int, text: str) -> None:
        if text != self._last_logged:
            self._last_logged = text
            log.log(level, text)
