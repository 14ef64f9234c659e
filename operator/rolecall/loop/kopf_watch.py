"""Watches kinds with kopf, and passes each event on. This is the only module that imports kopf.

kopf's handlers, storage, finalizers and retries are not used: every change goes through our own queue.
"""

import asyncio
import concurrent.futures
import json
import logging
import sys
import threading
import types
from collections.abc import Callable, Collection
from typing import Any

import kopf
from kopf._cogs.clients import api as kopf_api

from rolecall.config.watch import Watch
from rolecall.kube import deep_json
from rolecall.kube.client import open_session
from rolecall.kube.credentials import Credentials
from rolecall.kube.objects import Object
from rolecall.util import aio

Handler = Callable[[Watch, Object, bool], None]  # the watch, the resource, whether it was deleted

# The one use of kopf's internals, for which pyproject.toml bounds its version. kopf has no setting for its JSON
# parser, and one deeply nested resource would end the watch of its whole kind.
kopf_api.json = types.SimpleNamespace(**vars(json) | {"loads": deep_json.loads})  # type: ignore[attr-defined,assignment]


class Broken(Exception):
    """The watch of some kind has ended."""


async def follow(
    credentials: Credentials, watches: Collection[Watch], namespaces: Collection[str], handler: Handler
) -> None:
    """Runs until it is cancelled or Broken, and calls `handler` on the caller's event loop."""
    loop = asyncio.get_running_loop()
    registry = kopf.OperatorRegistry()

    @kopf.on.login(registry=registry)
    async def login(**_: Any) -> kopf.AiohttpSession:
        return kopf.AiohttpSession(server=credentials.access.server, aiohttp_session=open_session(credentials))

    async def forward(event: kopf.RawEvent, param: Watch, **_: Any) -> None:
        loop.call_soon_threadsafe(handler, param, dict(event["object"]), event["type"] == "DELETED")

    for number, watch in enumerate(watches):
        selector: dict[str, Any] = {"group": watch.group, "version": watch.version, "kind": watch.kind}
        kopf.on.event(**selector, id=f"watch-{number}", param=watch, registry=registry)(forward)  # type: ignore[arg-type]

    stop = threading.Event()
    errors = _StopOnError(stop)
    logger = logging.getLogger("kopf")
    logger.addHandler(errors)
    logger.propagate = False
    logger.setLevel(logging.ERROR)
    operator = kopf.operator(
        registry=registry,
        settings=_settings(),
        standalone=True,
        clusterwide=not namespaces,
        namespaces=namespaces,
        stop_flag=stop,
    )

    async def operate() -> None:
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)  # it would repeat what kopf has logged
        errors.thread = threading.get_ident()
        repeating = asyncio.create_task(_repeat_cancellations(stop))
        try:
            await operator
        finally:
            stop.set()
            repeating.cancel()

    # On a loop of its own, because kopf takes over the signals of the main thread and cancels every task it finds.
    thread = concurrent.futures.ThreadPoolExecutor(1, "kopf")
    ended = loop.run_in_executor(thread, asyncio.run, operate())
    try:
        await asyncio.wait([ended])
    finally:
        stop.set()
        await aio.wait_ignoring_errors(ended)
        logger.removeHandler(errors)
        thread.shutdown()
    error = ended.exception()
    raise Broken(_api_message(error) or error or errors.first)


def _api_message(error: BaseException | None) -> str | None:
    """Returns the sentence alone of one of kopf's API errors, whose text holds the whole Status object."""
    return getattr(error, "message", None)


async def _repeat_cancellations(stop: threading.Event) -> None:
    """Once kopf is stopping, cancels again each task that has outlasted its cancellation by a second.

    When one watcher has failed, kopf cancels the others together with their helper tasks. A watcher can take that for a
    pause and go on, and kopf would wait for it forever, with some kinds no longer watched.
    """
    await asyncio.to_thread(stop.wait)
    while True:
        cancelled = [task for task in asyncio.all_tasks() if task.cancelling()]
        await asyncio.sleep(1)
        for task in cancelled:
            task.cancel()


class _StopOnError(logging.Handler):
    """Stops kopf when it logs an error, so that it is restarted. kopf itself runs on without a watcher that died."""

    def __init__(self, stop: threading.Event) -> None:
        super().__init__()
        self._stop = stop
        self.thread: int | None = None  # several kopfs may run at once, and they share their logger
        self.first = ""

    def emit(self, record: logging.LogRecord) -> None:
        # One resource must not stop the others from being seen.
        if record.thread == self.thread and record.name != "kopf.objects":
            self.first = self.first or _api_message(sys.exception()) or record.getMessage()[:500]
            self._stop.set()


class _NoStorage(kopf.DiffBaseStorage):
    """Stores nothing. kopf's default parses an annotation and copies the resource at each event, which can fail."""

    def build(self, **_: Any) -> Any:
        return {}

    def fetch(self, **_: Any) -> None:
        return None

    def store(self, **_: Any) -> None:
        return None


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True  # which would need the right to watch CRDs and namespaces
    settings.persistence.finalizer = "rolecall.dev/unused"  # kopf strips the one named here
    settings.persistence.diffbase_storage = _NoStorage()
    settings.networking.error_backoffs = ()
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    settings.watching.connect_timeout = 10
    return settings
