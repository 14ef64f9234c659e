"""The operator as a long-running process."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Sequence

from rolecall import endpoints, triggers, watching
from rolecall.controller import Controller, Options
from rolecall.kube.client import ApiError, Client
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Key, Object
from rolecall.watches.schema import Watch

log = logging.getLogger(__name__)

_GRACE = 20.0  # within the 30 s that Kubernetes gives a pod


async def serve(
    credentials: Credentials,
    watches: Sequence[Watch],
    options: Options,
    metrics_address: str | None,
    health_address: str | None,
) -> None:
    """Until SIGTERM or SIGINT. A second signal kills the runs that the first left to finish."""
    stop, main = asyncio.Event(), asyncio.current_task()
    assert main
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, lambda: main.cancel() if stop.is_set() else stop.set())
    working = False
    health = endpoints.health_app(lambda: working and not stop.is_set())

    with contextlib.suppress(asyncio.CancelledError):
        async with (
            contextlib.aclosing(Client(credentials)) as client,
            endpoints.serving(endpoints.metrics_app(), "--metrics-bind-address", metrics_address, 8443),
            endpoints.serving(health, "--health-probe-bind-address", health_address, 6789),
        ):
            await _check_kinds(client, watches)
            controller = Controller(client, watches, options)
            async with controller.working(_GRACE):
                seen: asyncio.Queue[tuple[Watch, Object, bool]] = asyncio.Queue()
                tasks = [
                    asyncio.create_task(
                        watching.follow(credentials, watches, options.namespaces, lambda *event: seen.put_nowait(event))
                    ),
                    asyncio.create_task(_enqueue(client, controller, seen)),
                    asyncio.create_task(stop.wait()),
                ]
                where = ", ".join(options.namespaces) or "all namespaces"
                log.info("Watching %s in %s", ", ".join(watch.kind for watch in watches), where)
                working = True
                try:
                    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for task in tasks:
                        task.cancel()
                    await asyncio.wait(tasks)
                ended.pop().result()


async def _check_kinds(client: Client, watches: Sequence[Watch]) -> None:
    for watch in watches:
        kind = await client.find_kind(watch.group, watch.version, watch.kind)
        if not kind or kind.name != watch.kind:
            log.warning("The cluster does not know %s yet: check the spelling, or run `rolecall install`", watch.kind)
        elif watch.manage_status and not kind.has_status and watch.group:
            log.warning("%s will have no status: add `subresources: {status: {}}` to its CRD", watch.kind)


async def _enqueue(client: Client, controller: Controller, seen: asyncio.Queue[tuple[Watch, Object, bool]]) -> None:
    history = triggers.Triggers()
    while True:
        watch, resource, deleted = await seen.get()
        kind = None
        while not kind:  # asks the server only for the first resource of a kind
            with contextlib.suppress(ApiError):
                kind = await client.find_kind(watch.group, watch.version, watch.kind)
            if not kind:
                await asyncio.sleep(1)
        controller.watches[kind] = watch
        key = Key(kind, resource["metadata"].get("namespace", ""), resource["metadata"]["name"])
        if trigger := history.judge(watch, key, resource, deleted):
            if watch.native and trigger[1] in (triggers.DELETION, triggers.REPLACEMENT):
                controller.abandon(key)
            controller.queue.add(key, *trigger)
