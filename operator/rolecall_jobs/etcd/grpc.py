"""gRPC calls over one HTTP/2 connection, one call at a time.

This uses h2 and not grpcio, for two reasons. grpcio reconnects without notice, and behind a Service that may be to
another member. And its TLS refuses Ed25519 and P-521 certificates, which etcd and the operator accept.
"""

import socket
import ssl
import struct
import urllib.parse
from collections.abc import Iterator, Mapping

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import h2.settings

from rolecall_jobs.errors import JobError
from rolecall_jobs.etcd import frames

_PREFIX = struct.Struct(">xI")  # before each message: a flag for compression, which we never ask for, and its length
_WINDOW = 2**24  # how far the server may send ahead; HTTP/2's default of 64 KiB would make it wait for each round trip
_READ = 2**18


class CallError(JobError):
    """The server has ended a call with an error. The connection can still be used."""


class Connection:
    """A connection that is never opened again, so all its calls reach the same server.

    A call fails if the server is silent for `timeout` seconds, however long the whole call takes.
    """

    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None, timeout: float) -> None:
        self._host = host
        self._target = {":scheme": "https" if tls else "http", ":authority": f"{host}:{port}"}
        try:
            self._socket = socket.create_connection((host, port), timeout)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if tls:
                tls.set_alpn_protocols(["h2"])
                self._socket = tls.wrap_socket(self._socket, server_hostname=host)
        except OSError as error:
            raise self._failure(error) from error
        self._http = h2.connection.H2Connection(h2.config.H2Configuration(header_encoding="latin-1"))
        self._http.initiate_connection()
        self._http.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW})
        self._http.increment_flow_control_window(_WINDOW)
        self._http.max_inbound_frame_size = 2 * _READ  # only for the frames that we join
        self._frames = frames.Joiner()

    def call(self, path: str, request: bytes, metadata: Mapping[str, str]) -> Iterator[bytes]:
        """Sends one message and yields each reply. Raises unless the server then ends the call with success."""
        received = bytearray()
        fields: dict[str, str] = {}
        try:
            for event in self._events(self._send(path, request, metadata)):
                if isinstance(event, h2.events.DataReceived):
                    received += event.data
                    yield from _take_messages(received)
                elif isinstance(event, h2.events.ResponseReceived | h2.events.TrailersReceived):
                    fields |= {str(name): str(value) for name, value in event.headers}
                    if fields[":status"] != "200":
                        raise JobError(f"{self._host}: it answered with HTTP status {fields[':status']}")
        except (OSError, h2.exceptions.H2Error) as error:
            raise self._failure(error) from error
        if fields.get("grpc-status", "0") != "0":
            message = urllib.parse.unquote(fields.get("grpc-message", "")) or f"gRPC status {fields['grpc-status']}"
            raise CallError(f"{self._host}: {message[:300]}")
        if received or "grpc-status" not in fields:
            raise JobError(f"{self._host}: its answer broke off")

    def _send(self, path: str, request: bytes, metadata: Mapping[str, str]) -> int:
        stream = self._http.get_next_available_stream_id()
        headers = {":method": "POST", ":path": path, **self._target, "content-type": "application/grpc"}
        self._http.send_headers(stream, list({**headers, "te": "trailers", **metadata}.items()))
        self._http.send_data(stream, _PREFIX.pack(len(request)) + request, end_stream=True)
        return stream

    def _events(self, stream: int) -> Iterator[h2.events.Event]:
        """Yields what the server sends until it ends this stream, and lets it send more as the caller reads on."""
        while True:
            if outgoing := self._http.data_to_send():
                self._socket.sendall(outgoing)
            if not (incoming := self._socket.recv(_READ)):
                raise ConnectionError("the server closed it")
            size = 0
            for event in self._http.receive_data(self._frames.joined(incoming)):
                if isinstance(event, h2.events.DataReceived):
                    size += event.flow_controlled_length
                elif isinstance(event, h2.events.StreamEnded):
                    self._http.acknowledge_received_data(size, stream)
                    return
                elif isinstance(event, h2.events.StreamReset) and event.stream_id == stream:
                    raise ConnectionError("the server cancelled the call")
                elif isinstance(event, h2.events.ConnectionTerminated):
                    raise ConnectionError("the server is closing it")
                yield event
            self._http.acknowledge_received_data(size, stream)

    def _failure(self, error: Exception) -> JobError:
        return JobError(f"{self._host}: the connection failed ({str(error) or type(error).__name__})")


def _take_messages(received: bytearray) -> Iterator[bytes]:
    """Removes each whole message from the front of `received`, and yields it."""
    while len(received) >= _PREFIX.size and len(received) >= (end := _PREFIX.size + _PREFIX.unpack_from(received)[0]):
        message = bytes(memoryview(received)[_PREFIX.size : end])
        del received[:end]
        yield message
