"""Follows the watched kinds with kopf, and only tells what it sees: kopf stores nothing and retries nothing."""

import asyncio
import concurrent.futures
import logging
import threading
from collections.abc import Callable, Collection
from typing import Any

import kopf

from rolecall.kube.client import open_session
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Object
from rolecall.watches.schema import Watch

Handler = Callable[[Watch, Object, bool], None]  # the watch, the resource, whether it was deleted


async def follow(
    credentials: Credentials, watches: Collection[Watch], namespaces: Collection[str], handler: Handler
) -> None:
    """Runs until cancelled, and calls `handler` on the caller's event loop."""
    loop = asyncio.get_running_loop()
    registry = kopf.OperatorRegistry()

    @kopf.on.login(registry=registry)
    async def login(**_: Any) -> kopf.AiohttpSession:
        return kopf.AiohttpSession(server=credentials.access.server, aiohttp_session=open_session(credentials))

    async def tell(event: kopf.RawEvent, param: Watch, **_: Any) -> None:
        loop.call_soon_threadsafe(handler, param, dict(event["object"]), event["type"] == "DELETED")

    for number, watch in enumerate(watches):
        selector: dict[str, Any] = {"group": watch.group, "version": watch.version, "kind": watch.kind}
        kopf.on.event(**selector, id=f"watch-{number}", param=watch, registry=registry)(tell)  # type: ignore[arg-type]

    logging.getLogger("kopf").setLevel(logging.WARNING)
    logging.getLogger("kopf._core.reactor.running").setLevel(logging.ERROR)  # warns that it gets no signals here
    stop = threading.Event()
    operator = kopf.operator(
        registry=registry,
        settings=_settings(),
        standalone=True,
        clusterwide=not namespaces,
        namespaces=namespaces,
        stop_flag=stop,
    )
    # On a loop of its own, because kopf takes over the signals of the main thread and cancels every task it finds.
    with concurrent.futures.ThreadPoolExecutor(1, "kopf") as thread:
        try:
            await loop.run_in_executor(thread, asyncio.run, operator)
        finally:
            stop.set()


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.persistence.finalizer = "rolecall.dev/unused"  # kopf strips the one named here
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 10
    return settings
