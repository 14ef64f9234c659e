"""A proxy in front of the real API server that injects the errors that a test asks for."""

import asyncio
import collections
import contextlib
import json
import threading

from aiohttp import web

from rolecall.kube.client import Client
from rolecall.kube.credentials import Credentials


class FaultyApi:
    def __init__(self, cluster, folder):
        self.kubeconfig, self._token = folder / "faulty.kubeconfig", folder / "token"
        self._credentials = Credentials(str(cluster.folder / "kubeconfig"))
        self.fault = lambda request: None  # may return an HTTP status to answer with, instead of forwarding
        self.given = collections.Counter()  # the injected errors, by HTTP status
        self._watches = set()
        self.rotate("first")

    def rotate(self, token):
        """Replaces the token. Requests with the old one get 401."""
        self._token.write_text(token)

    def expire_watches(self):
        """Ends every open watch with 410 Gone."""
        self._loop.call_soon_threadsafe(lambda: [task.cancel() for task in self._watches])

    @contextlib.contextmanager
    def serving(self):
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        runner = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        config = {
            "current-context": "faulty",
            "clusters": [{"name": "faulty", "cluster": {"server": f"http://127.0.0.1:{runner.addresses[0][1]}"}}],
            "users": [{"name": "faulty", "user": {"tokenFile": str(self._token)}}],
            "contexts": [{"name": "faulty", "context": {"cluster": "faulty", "user": "faulty"}}],
        }
        self.kubeconfig.write_text(json.dumps(config))
        yield self
        for closing in (runner.cleanup(), self._client.aclose()):
            asyncio.run_coroutine_threadsafe(closing, self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _start(self):
        self._client = Client(self._credentials)
        runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    async def _handle(self, request):
        stale = request.headers.get("Authorization") != f"Bearer {self._token.read_text()}"
        if code := 401 if stale else self.fault(request):
            self.given[code] += 1
            return web.json_response(_status(code), status=code, headers={"Retry-After": "1"})
        headers = {name: request.headers[name] for name in ("Accept", "Content-Type") if name in request.headers}
        options = {
            "headers": headers,
            "data": await request.read() or None,
            "timeout": None,
            "skip_auto_headers": ["Content-Type"],
        }
        async with self._client.session.request(request.method, self._client.url(request.raw_path), **options) as real:
            response = web.StreamResponse(status=real.status, headers={"Content-Type": real.content_type})
            await response.prepare(request)
            copying = asyncio.create_task(_copy(real, response))
            self._watches |= {copying} if "watch" in request.query else set()
            try:
                await asyncio.wait([copying])
            finally:
                self._watches.discard(copying)
                copying.cancel()
            if copying.cancelled():
                self.given[410] += 1
                await response.write(json.dumps({"type": "ERROR", "object": _status(410)}).encode() + b"\n")
            return response


async def _copy(source, response):
    with contextlib.suppress(ConnectionError):
        async for chunk in source.content.iter_any():
            await response.write(chunk)


def _status(code):
    return {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": f"a planted {code}"}
