"""The operator's HTTP endpoints: metrics and health probes."""

import contextlib
import logging
import os
from collections.abc import AsyncIterator, Callable

import prometheus_client
from aiohttp import web

from rolecall.errors import UsageError

log = logging.getLogger(__name__)


def metrics_app() -> web.Application:
    async def metrics(_: web.Request) -> web.Response:
        headers = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus_client.generate_latest(), headers=headers)

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    return app


def health_app(is_ready: Callable[[], bool]) -> web.Application:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        return web.Response(text="ok") if is_ready() else web.Response(status=503, text="not working")

    app = web.Application()
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", ready)])
    return app


@contextlib.asynccontextmanager
async def serving(app: web.Application, flag: str, address: str | None, default_port: int) -> AsyncIterator[None]:
    """`address` is `[HOST]:PORT`, or `0` for none. Outside a pod the default stays on loopback, and may be taken."""
    default_host = "" if "KUBERNETES_SERVICE_HOST" in os.environ else "127.0.0.1"
    host, colon, port = (address or f"{default_host}:{default_port}").rpartition(":")
    if address != "0" and not (colon and port.isdecimal() and int(port) < 2**16):
        raise UsageError(f"{flag}: {address!r} is not an address; write :8080, 127.0.0.1:8080, or 0 for none.")
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            if address != "0":
                await web.TCPSite(runner, host.strip("[]") or None, int(port)).start()
        except OSError as error:
            problem = f"Cannot listen on {host}:{port} ({error.strerror}); choose another address with {flag}."
            if address:
                raise UsageError(problem) from None
            log.warning(problem)
        yield
    finally:
        await runner.cleanup()
