"""`rolecall run` as a process: signals, HTTP endpoints and leader election around the loop in manager.py."""

import asyncio
import contextlib
import functools
import json
import logging
import os
import signal
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from rolecall.config.watch import Watch
from rolecall.kube import heartbeat
from rolecall.kube.client import ApiError, Client
from rolecall.kube.credentials import Credentials
from rolecall.loop import leader_election
from rolecall.loop.manager import Manager
from rolecall.loop.options import Options
from rolecall.sdk import role_metrics
from rolecall.telemetry import endpoints
from rolecall.util import aio

log = logging.getLogger(__name__)

_NAME_LABEL = "app.kubernetes.io/name"


@dataclass(frozen=True)
class Serving:
    heartbeat_info: heartbeat.Heartbeat
    metrics_address: str | None = None
    health_address: str | None = None
    secure_metrics: bool = False
    metrics_need_rbac: bool = False
    lease: leader_election.Rules | None = None
    grace: float = 20.0


async def serve(credentials: Credentials, watches: Sequence[Watch], options: Options, serving: Serving) -> None:
    """Runs until SIGTERM or SIGINT. The first signal lets active runs finish, and a second kills them."""
    stop, main = asyncio.Event(), asyncio.current_task()
    assert main
    operator: _Operator | None = None

    def on_signal() -> None:
        if stop.is_set() or not (operator and operator.has_started):  # a start may wait for the API server for ever
            main.cancel()
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, on_signal)

    with contextlib.suppress(asyncio.CancelledError):
        async with contextlib.aclosing(Client(credentials)) as client, contextlib.AsyncExitStack() as stack:
            operator = _Operator(client, watches, options, stop, serving)
            metrics = endpoints.metrics_app(client if serving.metrics_need_rbac else None)
            health = endpoints.health_app(operator.why_not_alive, operator.why_not_ready)
            listeners = [
                endpoints.serving(
                    metrics, "--metrics-bind-address", serving.metrics_address, 8443, serving.secure_metrics
                ),
                endpoints.serving(health, "--health-probe-bind-address", serving.health_address, 6789),
            ]
            if any(watch.profile.sdk_metrics for watch in watches):
                listeners.append(role_metrics.serving())
            for listener in listeners:
                await stack.enter_async_context(listener)
            await _export_own_pod(client)
            if not serving.lease:
                await operator.work()
                return
            election = leader_election.Election(client, serving.lease)
            while not stop.is_set():
                await election.lead(operator.work, stop)


class _Operator:
    def __init__(
        self, client: Client, watches: Sequence[Watch], options: Options, stop: asyncio.Event, serving: Serving
    ):
        self._client, self._watches, self._options, self._stop = client, watches, options, stop
        self._serving = serving
        self._manager: Manager | None = None
        self.has_started = False

    async def work(self) -> None:
        """Runs the loop until `stop` is set, and then lets active runs finish. Cancelling it kills them."""
        self.has_started = False
        manager = self._manager = Manager(self._client, self._watches, self._options)
        namespaces = list(self._options.namespaces)
        async with self._heartbeat(), manager.running(self._serving.grace):
            self.has_started = True
            informer = asyncio.create_task(manager.watch())
            stopped = asyncio.create_task(self._stop.wait())
            kinds = ", ".join(watch.kind for watch in self._watches)
            log.info("Watching %s in %s", kinds, ", ".join(namespaces) or "all namespaces")
            try:
                ended, _ = await asyncio.wait([informer, stopped], return_when=asyncio.FIRST_COMPLETED)
            except asyncio.CancelledError:
                manager.controller.halt()
                raise
            finally:
                await aio.cancel(informer, stopped)
            ended.pop().result()

    @contextlib.asynccontextmanager
    async def _heartbeat(self) -> AsyncIterator[None]:
        renew = functools.partial(heartbeat.renew, self._client, self._serving.heartbeat_info)
        task = asyncio.create_task(aio.supervised("Renewing the heartbeat", renew))
        try:
            yield
        finally:
            await aio.cancel(task)

    async def why_not_alive(self) -> str | None:
        """The liveness probe. It ignores the API server, since restarting the operator would not bring that back."""
        stuck = self._manager and self._manager.controller.stuck_run()
        return f"the run of {stuck} has outlived its deadline, and cannot be killed" if stuck else None

    async def why_not_ready(self) -> str | None:
        """The readiness probe. A standby is ready too, since a rollout of the operator waits for all its pods."""
        if self._stop.is_set():
            return "it is shutting down"
        try:
            await self._client.request("GET", "/api")
        except ApiError as error:
            return str(error)
        return None


async def _export_own_pod(client: Client) -> None:
    """Puts this pod's image and labels in the environment, where roles read them for Jobs and NetworkPolicies."""
    name, namespace = os.environ.get("ROLECALL_POD"), client.credentials.default_namespace()
    while name:
        try:
            pod = await client.request("GET", f"/api/v1/namespaces/{namespace}/pods/{name}")
        except ApiError as error:
            log.warning("Cannot read the operator's own pod for its image and labels. Allow it to get pods. %s", error)
            if error.status == 403 and os.environ.get("ROLECALL_IMAGE"):
                return
            await asyncio.sleep(3)
            continue
        containers = pod["spec"]["containers"]  # a service mesh may put its sidecar first
        ours = (each for each in containers if any(entry["name"] == "ROLECALL_POD" for entry in each.get("env", [])))
        os.environ["ROLECALL_IMAGE"] = os.environ.get("ROLECALL_IMAGE") or next(ours, containers[0])["image"]
        labels = {key: value for key, value in pod["metadata"].get("labels", {}).items() if key == _NAME_LABEL}
        peer = {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "podSelector": {"matchLabels": labels},
        }
        os.environ["ROLECALL_OPERATOR_PODS"] = json.dumps(peer)
        return
