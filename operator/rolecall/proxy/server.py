"""The HTTP side of the proxy: checks the run's token, and passes each request on with the operator's credentials."""

import asyncio
import base64
import contextlib
import logging
import re
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass

import aiohttp
import multidict
import yarl
from aiohttp import web

from rolecall.engine.checks import check
from rolecall.engine.job import DataUsage
from rolecall.errors import UsageError
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Object
from rolecall.proxy import allowed_writes, calls, checks, namespace_scope, tunnel
from rolecall.proxy.calls import Call
from rolecall.proxy.session import Session
from rolecall.util import tls

log = logging.getLogger(__name__)

_BY_POLICY = re.compile(rb"(exceeded|failed) quota|denied (the )?request|violates PodSecurity|must support resize")

_LARGEST_REQUEST = 8 * 2**20  # above the API server's own limit, so that it is the one to refuse
_TOO_LARGE = (
    "The answer for {} is too large for the operator's memory. "
    "Ask for fewer objects, with a namespace or a selector, or raise the operator's memory limit."
)
_PER_CONNECTION = {"connection", "content-length", "host", "keep-alive", "transfer-encoding", "upgrade"}
_NOT_PASSED = {"accept-encoding", "authorization", "content-encoding", *_PER_CONNECTION}
_OF_A_SUCCESS = {"content-type", "warning"}
_NO_TIME_LIMIT = aiohttp.ClientTimeout(sock_connect=10)  # watches and logs stream until the run ends


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Exchange:
    """A request as it goes on to the API server."""

    client: Client
    request: web.BaseRequest
    headers: Mapping[str, str]
    url: yarl.URL
    body: bytes
    call: Call | None  # None if it is not about stored objects, or its answer is a stream
    data_usage: DataUsage

    async def reply(self, body: bytes) -> Reply:
        async with self.send(body) as upstream:
            chunks, cost = [], 0
            async for chunk in upstream.content.iter_any():
                chunks.append(chunk)
                if (cost := cost + self.data_usage.add(chunk)) > self.data_usage.max_reply_bytes:
                    raise ApiError(413, _TOO_LARGE.format(self.request.path))
            return Reply(upstream.status, _passed(upstream.headers), b"".join(chunks))

    async def try_write(self, body: bytes) -> Object | None:
        """Sends the request as a dry run. Returns the resulting object, or None if it is refused."""
        headers = {**self.headers, "Accept": "application/json"}
        url = self.url.update_query(dryRun="All")
        async with self.client.session.request(self.request.method, url, headers=headers, data=body) as upstream:
            if upstream.status == 429 or upstream.status >= 500:  # the real write might pass, unchecked
                raise ApiError(upstream.status, await upstream.text(errors="replace"))
            return dict(await upstream.json()) if upstream.ok else None

    def send(self, body: bytes) -> contextlib.AbstractAsyncContextManager[aiohttp.ClientResponse]:
        headers = multidict.CIMultiDict(self.headers)
        if self.call and "protobuf" in headers.get("Accept", ""):  # which we cannot read; such clients take JSON too
            headers["Accept"] = ",".join(each for each in headers["Accept"].split(",") if "protobuf" not in each)
        return self.client.session.request(
            self.request.method,
            self.url,
            headers=headers,
            data=body or None,
            allow_redirects=False,
            timeout=_NO_TIME_LIMIT,
            skip_auto_headers=["Content-Type"],  # the Python client may send none, which means JSON
        )


class Proxy:
    def __init__(self, client: Client, port: int = 0) -> None:
        self._client, self._port = client, port
        self._sessions: dict[str, Session | checks.CheckSession] = {}
        self._cluster: Object = {}

    @contextlib.asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        context, certificate = tls.self_signed()
        try:
            listener = socket.create_server((tls.ADDRESS, self._port))
        except OSError as error:
            raise UsageError(f"Cannot listen on port {self._port} ({error.strerror}); change --proxy-port.") from None
        self._cluster = {
            "server": f"https://{tls.ADDRESS}:{listener.getsockname()[1]}",
            "certificate-authority-data": base64.b64encode(certificate).decode(),
            "proxy-url": "",  # or the Python client would go through the HTTPS_PROXY of a task's `environment`
        }
        runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener, ssl_context=context).start()
        if sys.platform == "linux":  # for the warm engine, which saves the cost of TLS
            name = f"rolecall-{secrets.token_hex(16)}"
            self._cluster["extensions"] = [{"name": "rolecall", "extension": {"socket": name}}]
            await web.UnixSite(runner, f"\0{name}").start()
        try:
            yield
        finally:
            await runner.cleanup()

    @contextlib.contextmanager
    def admitting(self, session: Session) -> Iterator[Object]:
        """Registers a run's session. Yields a kubeconfig whose token works until the block ends."""
        with self._registered(session) as kubeconfig:
            yield kubeconfig

    def admitting_check(self, session: checks.CheckSession) -> contextlib.AbstractContextManager[Object]:
        return self._registered(session)

    @contextlib.contextmanager
    def _registered(self, session: Session | checks.CheckSession) -> Iterator[Object]:
        token = secrets.token_urlsafe(32)
        self._sessions[token] = session
        try:
            yield {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": check.PROXY_CONTEXT,
                "clusters": [{"name": "proxy", "cluster": self._cluster}],
                "users": [{"name": "run", "user": {"token": token}}],
                "contexts": [{"name": check.PROXY_CONTEXT, "context": {"cluster": "proxy", "user": "run"}}],
            }
        finally:
            del self._sessions[token]

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        session = self._sessions.get(request.headers.get("Authorization", "").rpartition(" ")[2])
        if not session:
            return _refusal(401, "This token belongs to no run under way.")
        headers = _passed(request.headers)
        if session.client.impersonation:
            headers = multidict.CIMultiDict(
                [
                    *(each for each in headers.items() if not namespace_scope.is_impersonation(each[0])),
                    *session.client.impersonation.items(),
                ]
            )
        try:
            if isinstance(session, checks.CheckSession):
                return await self._handle_for_check(request, headers, session)
            return await self._handle_for_run(request, headers, session)
        except ApiError as error:
            return _refusal(error.status or 502, str(error))
        except (aiohttp.ClientError, OSError, asyncio.IncompleteReadError) as error:
            return _refusal(502, f"No answer from the API server: {error}")

    async def _handle_for_run(
        self, request: web.BaseRequest, headers: Mapping[str, str], session: Session
    ) -> web.StreamResponse:
        if (request.method, request.path) == ("POST", check.PATH):
            checks.take(await _body(request), session.checks)
            return web.Response()
        _refuse_outside(session.owner.key.namespace if session.owner.confined else None, request)
        exchange = await self._admit(request, headers, session)
        if "Upgrade" in request.headers and not (session.dry_run and "dryRun" in exchange.url.query):
            await tunnel.relay(request, headers, self._client.credentials)
            return web.Response()
        return await self._forward(exchange, session)

    async def _handle_for_check(
        self, request: web.BaseRequest, headers: Mapping[str, str], session: checks.CheckSession
    ) -> web.StreamResponse:
        _refuse_outside(session.confined_to, request)
        if not session.allows(request.method, calls.target(request.path), "Upgrade" in request.headers):
            raise ApiError(403, f"A check may only read, and {request.method} {request.path} could write.")
        if "Upgrade" in request.headers:
            await tunnel.relay(request, headers, self._client.credentials)
            return web.Response()
        url = self._client.url(request.raw_path)
        return await _streamed(Exchange(self._client, request, headers, url, await _body(request), None, DataUsage()))

    async def _admit(self, request: web.BaseRequest, headers: Mapping[str, str], session: Session) -> Exchange:
        """Raises ApiError for a write that this run may not make."""
        body = await _body(request)
        if session.data_usage.add(body) > session.data_usage.max_reply_bytes:
            raise ApiError(413, "This request has too many values for the operator's memory. Make the object smaller.")
        url, target = self._client.url(request.raw_path), calls.target(request.path)
        kind = await self._client.find_kind(target.group, target.version, target.plural) if target else None
        if allowed_writes.is_write(request.method, target, "Upgrade" in request.headers):
            if session.writes is not None and (
                why := allowed_writes.refusal(session.writes, session.owner.key, kind, target)
            ):
                raise ApiError(403, why)
            is_own = target and (kind, target.name) == (session.owner.key.kind, session.owner.key.name)
            if target and not is_own and target.subresource != "status" and target.plural != "events":
                session.status_masks.refuse_copy(body, request.query.getall("command", ()))
            if session.dry_run:
                url, body = session.dry_run.enforce(request.method, request.path, url, body)
        if session.recorder and "Impersonate-User" in headers:
            session.recorder.record(
                "impersonate", calls.Target("", "v1", session.owner.key.namespace, "serviceaccounts", "", "")
            )
        elif session.recorder and target:
            session.recorder.record_request(request.method, target, request.query, request.content_type)
        streams = request.query.get("watch", "false").lower() not in ("false", "0")
        stored = target and kind and kind.watchable and not streams and target.subresource in ("", "status", "scale")
        call = (
            Call(request.method, kind, target, url.query, request.content_type) if stored and kind and target else None
        )
        return Exchange(self._client, request, headers, url, body, call, session.data_usage)

    async def _pass_on(self, exchange: Exchange, session: Session, body: bytes) -> Reply:
        """Sends a call about stored objects to the API server. A drill overrides this to inject faults."""
        return await exchange.reply(body)

    async def _forward(self, exchange: Exchange, session: Session) -> web.StreamResponse:
        request, call = exchange.request, exchange.call
        if call:
            body = await session.before(call, exchange.body, exchange.try_write)
            reply = await self._pass_on(exchange, session, body)
            if reply.status == 409 and (rebased := await session.rebased(call, body)):
                reply = await exchange.reply(rebased)
            # no_log would hide a refusal. One by a namespace that is being deleted is no fault of the RBAC rules.
            is_refused = reply.status == 403 and b"NamespaceTerminating" not in reply.body
            if is_refused and "Impersonate-User" not in exchange.headers:
                who = "a quota or policy refuses" if _BY_POLICY.search(reply.body) else "the API server forbids"
                log.warning("%s: %s %s %s", session.owner.key, who, request.method, request.path)
            session.after(call, reply.status, reply.body)
            await session.adopt_orphans()
            if reply.status == 201 and "protobuf" in call.content_type and not call.is_dry_run:
                await session.own_afterwards(call, reply.body)
            # The other headers are for debugging the API server, and a client takes long to parse them.
            kept = [each for each in reply.headers.items() if reply.status >= 300 or each[0].lower() in _OF_A_SUCCESS]
            return web.Response(status=reply.status, headers=kept, body=reply.body)
        return await _streamed(exchange)


async def _streamed(exchange: Exchange) -> web.StreamResponse:
    request = exchange.request
    async with exchange.send(exchange.body) as upstream:
        response = web.StreamResponse(status=upstream.status, headers=_passed(upstream.headers))
        await response.prepare(request)
        try:
            async for chunk in upstream.content.iter_any():
                await response.write(chunk)
        except aiohttp.ClientError:
            if request.transport:
                request.transport.abort()  # or the client would take half an answer for a whole one
        return response


async def _body(request: web.BaseRequest) -> bytes:
    return await request.clone(client_max_size=_LARGEST_REQUEST).read() if request.can_read_body else b""


def _refuse_outside(home: str | None, request: web.BaseRequest) -> None:
    """`home` is the namespace of a confined watch's resource."""
    if home is not None and not namespace_scope.allows(home, request.method, request.path, request.headers):
        raise ApiError(403, f"This watch is confined to the namespace {home}, and {request.path} is outside it.")


def _passed(headers: Mapping[str, str]) -> Mapping[str, str]:
    # Impersonate-Group and Warning come more than once.
    return multidict.CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED)


def _refusal(code: int, message: str) -> web.Response:
    status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": message, "code": code}
    return web.json_response(status, status=code)
