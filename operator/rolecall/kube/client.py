"""A small asynchronous client for the API server."""

import asyncio
import copy
import json
import re
from collections.abc import AsyncIterator, Mapping
from typing import Any

import aiohttp
import yarl
from prometheus_client import Counter

from rolecall.kube import deep_json
from rolecall.kube.credentials import Access, Credentials
from rolecall.kube.objects import Key, Kind, Object, group_path

FIELD_MANAGER = "rolecall"
MERGE_PATCH = "application/merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1,application/json"
_WATCH_SECONDS = 300
_ATTEMPTS, _LONGEST_WAIT = 4, 5
_REQUESTS = Counter("rest_client_requests", "Requests to the API server.", ["code", "host", "method"])


class ApiError(Exception):
    """The API server refused. A server that cannot be reached has status 0."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def encode(body: Any) -> bytes:
    """JSON that is also valid YAML, as which an apply is read. YAML has no surrogate pairs, so emoji stay raw."""
    text = json.dumps(body, ensure_ascii=False)
    if text.isascii() and "\x7f" not in text:
        return text.encode()
    return re.sub("[\x7f-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()


class _Response(aiohttp.ClientResponse):
    async def json(self, **options: Any) -> Any:
        options["loads"] = deep_json.loads
        return await super().json(**options)


def _apply(access: Access, request: aiohttp.ClientRequest) -> None:
    """Sets the credentials and the HTTP proxy. This is done for each request, because they can change."""
    if access.authorization:
        request.headers["Authorization"] = access.authorization
    request.server_hostname = access.tls_name
    request._ssl = access.tls  # aiohttp has no setter, and a client certificate can rotate too
    if access.proxy:
        request.update_proxy(access.proxy.url, None, access.proxy.headers)
        if not request.is_ssl():  # there is no CONNECT to carry them
            request.headers.update(access.proxy.headers)


def open_session(credentials: Credentials) -> aiohttp.ClientSession:
    """A session that authenticates each request with the current credentials."""

    async def retry(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        """Retries after 429 and 401, which mean that nothing was done. For an eviction, 429 is the real answer."""
        for attempt in range(1, _ATTEMPTS + 1):
            access = await credentials.current()
            _apply(access, request)
            reply = await send(request)
            _REQUESTS.labels(reply.status, request.url.raw_authority, request.method).inc()
            throttled = reply.status == 429 and not request.url.path.endswith("/eviction")
            if attempt == _ATTEMPTS or not (throttled or (reply.status == 401 and attempt == 1)):
                break
            reply.release()
            if throttled:
                asked = reply.headers.get("Retry-After", "")
                await asyncio.sleep(min(int(asked) if asked.isdecimal() else 1, _LONGEST_WAIT))
            else:
                await credentials.replace(access)
        return reply

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        middlewares=[retry],
        response_class=_Response,
        headers={"User-Agent": FIELD_MANAGER},
        timeout=aiohttp.ClientTimeout(total=60, sock_connect=10),
        read_bufsize=2**20,  # also bounds one line of a watch, at twice this
    )


class Client:
    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self.session = open_session(credentials)
        self._kinds: dict[str, list[Kind]] = {}
        self.impersonation: Mapping[str, str] = {}

    def acting_as(self, user: str) -> "Client":
        """A client that impersonates `user`, on the same connections."""
        other = copy.copy(self)
        other.impersonation = {"Impersonate-User": user}
        return other

    def as_itself(self) -> "Client":
        """A client that impersonates nobody."""
        other = copy.copy(self)
        other.impersonation = {}
        return other

    async def aclose(self) -> None:
        await self.session.close()

    def url(self, path_and_query: str) -> yarl.URL:
        return yarl.URL(self.credentials.access.server + path_and_query, encoded=True)

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        content_type: str = "application/json",
        accept: str = "application/json",
        params: Mapping[str, str] | None = None,
        metadata_only: bool = False,
    ) -> Object:
        accept = _METADATA.format("") if metadata_only else accept
        data = None if body is None else encode(body)
        headers = {"Content-Type": content_type, "Accept": accept, **self.impersonation}
        try:
            async with self.session.request(method, self.url(path), data=data, headers=headers, params=params) as reply:
                await _raise_for_status(reply)
                result: Object = await reply.json(content_type=None)
                return result
        except (aiohttp.ClientError, TimeoutError, json.JSONDecodeError) as error:
            raise self._unreachable(error) from error

    async def get(self, path: str, *, metadata_only: bool = False) -> Object | None:
        try:
            return await self.request("GET", path, metadata_only=metadata_only)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    async def text(self, path: str, params: Mapping[str, str]) -> str:
        """Gets what is not JSON, such as a pod's log."""
        try:
            async with self.session.get(self.url(path), params=params, headers=self.impersonation) as reply:
                await _raise_for_status(reply)
                return (await reply.read()).decode(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from error

    async def save(self, key: Key, manifest: Object, *, exists: bool, metadata_only: bool = False) -> Object:
        method, path = ("PUT", key.path) if exists else ("POST", key.kind.path(key.namespace))
        return await self.request(method, path, manifest, metadata_only=metadata_only)

    async def apply(self, path: str, manifest: Object) -> Object:
        params = {"fieldManager": f"{FIELD_MANAGER}-cli", "force": "true", "fieldValidation": "Strict"}
        return await self.request("PATCH", path, manifest, content_type=APPLY_PATCH, params=params)

    async def current_version(self, path: str) -> str:
        """The resourceVersion from which a watch on this collection sees every later change."""
        page = await self.request("GET", path, accept=_METADATA.format("List"), params={"limit": "1"})
        return str(page["metadata"]["resourceVersion"])

    async def try_watching(self, path: str, since: str) -> None:
        """Starts a watch and drops it. Raises ApiError if it is refused, as it may be where a list is not."""
        params = {"watch": "true", "resourceVersion": since, "timeoutSeconds": "1"}
        try:
            async with self.session.get(self.url(path), params=params) as reply:
                await _raise_for_status(reply)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable(error) from error

    async def watch_metadata(self, path: str, since: str) -> AsyncIterator[tuple[str, Object]]:
        """Yields (event type, metadata) until the server ends the watch."""
        params = {
            "watch": "true",
            "resourceVersion": since,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(_WATCH_SECONDS),
        }
        timeout = aiohttp.ClientTimeout(total=_WATCH_SECONDS + 30, sock_connect=10)
        headers = {"Accept": _METADATA.format("")}
        try:
            async with self.session.get(self.url(path), params=params, headers=headers, timeout=timeout) as reply:
                await _raise_for_status(reply)
                async for line in reply.content:
                    event = deep_json.loads(line)
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"].get("code", 500), event["object"].get("message", ""))
                    yield event["type"], event["object"]["metadata"]
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise self._unreachable(error) from error

    async def find_kind(self, group: str, version: str, name_or_plural: str) -> Kind | None:
        """Looks the kind up in cached discovery. On a miss it asks again, since the CRD may have just been created."""
        path = group_path(group, version)

        def known() -> Kind | None:
            return next(
                (kind for kind in self._kinds.get(path, []) if name_or_plural in (kind.name, kind.plural)), None
            )

        if not known():
            await self.discover(group, version)
        return known()

    async def discover(self, group: str, version: str) -> None:
        path = group_path(group, version)
        self._kinds[path] = _parse_discovery(group, version, await self.get(path) or {})

    def _unreachable(self, error: Exception) -> ApiError:
        why = re.sub(r" ssl:<[^>]*>", "", str(error)) or "timed out"
        access = self.credentials.access
        if access.proxy:
            why += f". The request went to the proxy {access.proxy.url}: see HTTPS_PROXY, NO_PROXY and proxy-url"
        return ApiError(0, f"No answer from {access.server}: {why}")


async def _raise_for_status(reply: aiohttp.ClientResponse) -> None:
    if reply.ok:
        return
    text = await reply.text(errors="replace")
    try:
        message = json.loads(text)["message"]
    except (ValueError, KeyError, TypeError):
        message = text.strip() or reply.reason
    if reply.status == 401:
        message = f"{message}: the cluster does not accept the credentials; log in again"
    # A strict decoding error starts by quoting the whole object.
    raise ApiError(reply.status, str(message).rpartition("strict decoding error: ")[2])


def _parse_discovery(group: str, version: str, document: Object) -> list[Kind]:
    entries = {entry["name"]: entry for entry in document.get("resources") or []}
    return [
        Kind(
            group,
            version,
            entry["kind"],
            plural,
            entry["namespaced"],
            watchable={"get", "list", "watch"} <= set(entry.get("verbs") or []),
            has_status=f"{plural}/status" in entries,
        )
        for plural, entry in entries.items()
        if "/" not in plural
    ]
