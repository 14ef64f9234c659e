"""The operator's HTTP endpoints: metrics and health probes."""

import contextlib
import functools
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable

import prometheus_client
from aiohttp import web

from rolecall.errors import UsageError
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Object
from rolecall.util import tls

log = logging.getLogger(__name__)

Probe = Callable[[], Awaitable[str | None]]  # what is wrong, if anything


def metrics_app(reviewer: Client | None) -> web.Application:
    """With a `reviewer`, only for tokens that Kubernetes allows to get /metrics."""

    async def metrics(request: web.Request) -> web.Response:
        if reviewer:
            await _authorize(reviewer, request.headers.get("Authorization", "").removeprefix("Bearer "))
        headers = {"Content-Type": prometheus_client.CONTENT_TYPE_LATEST}
        return web.Response(body=prometheus_client.generate_latest(), headers=headers)

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    return app


async def _authorize(client: Client, token: str) -> None:
    async def review(group: str, plural: str, spec: Object) -> Object:
        try:
            return dict((await client.request("POST", f"/apis/{group}.k8s.io/v1/{plural}", {"spec": spec}))["status"])
        except ApiError as error:
            log.warning("Cannot tell who may read the metrics: %s", error)
            raise web.HTTPInternalServerError from None

    who = await review("authentication", "tokenreviews", {"token": token}) if token else {}
    if not who.get("authenticated"):
        raise web.HTTPUnauthorized
    user = who["user"]
    subject = {"user": user["username"], **{name: user.get(name) for name in ("groups", "uid", "extra")}}
    action = {"nonResourceAttributes": {"path": "/metrics", "verb": "get"}}
    if not (await review("authorization", "subjectaccessreviews", subject | action)).get("allowed"):
        raise web.HTTPForbidden


def health_app(why_not_alive: Probe, why_not_ready: Probe) -> web.Application:
    async def answer(probe: Probe, _: web.Request) -> web.Response:
        problem = await probe()
        return web.Response(status=503 if problem else 200, text=problem or "ok")

    app = web.Application()
    for path, probe in (("/healthz", why_not_alive), ("/readyz", why_not_ready)):
        app.router.add_get(path, functools.partial(answer, probe))
    return app


@contextlib.asynccontextmanager
async def serving(
    app: web.Application, flag: str, address: str | None, default_port: int, secure: bool = False
) -> AsyncIterator[None]:
    """`address` is `[HOST]:PORT`, or `0` for none. Outside a pod the default stays on loopback, and may be taken."""
    default_host = "" if "KUBERNETES_SERVICE_HOST" in os.environ else "127.0.0.1"
    host, colon, port = (address or f"{default_host}:{default_port}").rpartition(":")
    if address != "0" and not (colon and port.isdecimal() and int(port) < 2**16):
        raise UsageError(f"{flag}: {address!r} is not an address; write :8080, 127.0.0.1:8080, or 0 for none.")
    context = tls.self_signed()[0] if secure else None
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            if address != "0":
                await web.TCPSite(runner, host.strip("[]") or None, int(port), ssl_context=context).start()
        except OSError as error:
            problem = f"Cannot listen on {host}:{port} ({error.strerror}); choose another address with {flag}."
            if address:
                raise UsageError(problem) from None
            log.warning(problem)
        yield
    finally:
        await runner.cleanup()
