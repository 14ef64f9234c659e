"""Passes an upgraded connection (exec, attach, port-forward) through as bytes, whatever its protocol."""

import asyncio
import contextlib
from collections.abc import Coroutine, Mapping

import yarl
from aiohttp import web

from rolecall.kube.credentials import Access
from rolecall.util import aio


async def relay(request: web.BaseRequest, headers: Mapping[str, str], access: Access) -> None:
    server = yarl.URL(access.server)
    secure = server.scheme == "https"
    sent = [*headers.items(), ("Host", server.raw_authority)]
    sent += [("Connection", "Upgrade"), ("Upgrade", request.headers["Upgrade"])]
    if access.authorization:
        sent.append(("Authorization", access.authorization))
    lines = [f"{request.method} {server.raw_path.rstrip('/')}{request.raw_path} HTTP/1.1"]
    lines += [f"{name}: {value}" for name, value in sent]

    from_server, to_server = await _connect(server, access.proxy)
    with contextlib.closing(to_server):
        if secure:
            await to_server.start_tls(access.tls, server_hostname=access.tls_name or server.host)
        to_server.write("\r\n".join([*lines, "", ""]).encode())
        head = await from_server.readuntil(b"\r\n\r\n")
        from_client, to_client = _take_over(request)
        with contextlib.closing(to_client):
            upgraded = head.split(maxsplit=2)[1] == b"101"
            if upgraded:
                to_client.write(head)
            else:  # a refusal: the connection is still HTTP, and the client must not use it again
                to_client.write(head[:-2] + b"Connection: close\r\n\r\n")
            await _until_either_ends(_pump(from_server, to_client), _pump(from_client, to_server if upgraded else None))


async def _connect(server: yarl.URL, proxy: str | None) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    first_hop = yarl.URL(proxy) if proxy else server
    reader, writer = await asyncio.open_connection(first_hop.host, first_hop.port)
    if proxy:
        authority = f"{server.host_subcomponent}:{server.port}"
        writer.write(f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n\r\n".encode())
        if (await reader.readuntil(b"\r\n\r\n")).split(maxsplit=2)[1] != b"200":
            writer.close()
            raise ConnectionError(f"the HTTP proxy at {first_hop.host} refused a tunnel to the API server")
    return reader, writer


def _take_over(request: web.BaseRequest) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    transport, handler = request.transport, request.protocol
    if transport is None:
        raise ConnectionResetError

    class Protocol(asyncio.StreamReaderProtocol):
        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            handler.connection_lost(exc)  # or aiohttp would keep the connection on its books

    reader = asyncio.StreamReader()
    protocol = Protocol(reader)
    transport.set_protocol(protocol)
    protocol.connection_made(transport)
    return reader, asyncio.StreamWriter(transport, protocol, reader, asyncio.get_running_loop())


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter | None) -> None:
    with contextlib.suppress(OSError):
        while data := await source.read(2**16):
            if sink:
                sink.write(data)
                await sink.drain()


async def _until_either_ends(*pumps: Coroutine[None, None, None]) -> None:
    running = [asyncio.create_task(pump) for pump in pumps]
    try:
        await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await aio.cancel(*running)
