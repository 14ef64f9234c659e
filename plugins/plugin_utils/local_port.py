"""A port on the loopback address that leads to a pod, for clients that cannot be given a socket."""

from __future__ import annotations

import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

HOST = "127.0.0.1"


class LocalPort:
    """Listens inside a `with` block, and relays each connection over a socket from `connect`.

    After `seconds` it closes all connections, so that a client with no time-out of its own ends too. The client sees
    only a closed connection, so `problem` keeps the reason.
    """

    def __init__(self, connect: Callable[[], AbstractContextManager[socket.socket]], seconds: float) -> None:
        self.problem = ""
        self._connect, self._seconds = connect, seconds
        self._deadline = time.monotonic() + seconds
        self._listener = socket.create_server((HOST, 0))
        self._listener.setblocking(False)
        self.number: int = self._listener.getsockname()[1]
        self._ended, self._end = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept)

    def __enter__(self) -> LocalPort:
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end.close()
        self._acceptor.join()
        self._ended.close()

    def _accept(self) -> None:
        relays = []
        with self._listener:
            while self._readable(self._listener):
                with suppress(BlockingIOError, ConnectionAbortedError):
                    relays.append(threading.Thread(target=self._relay, args=(self._listener.accept()[0],)))
                    relays[-1].start()
        for relay in relays:
            relay.join()

    def _relay(self, client: socket.socket) -> None:
        with client:
            client.settimeout(self._seconds)
            try:
                with self._connect() as server:
                    server.settimeout(self._seconds)
                    while (source := self._readable(client, server)) and (data := source.recv(2**16)):
                        (server if source is client else client).sendall(data)
            except OSError as error:
                self.problem = self.problem or str(error)

    def _readable(self, *sockets: socket.socket) -> socket.socket | None:
        """Waits for one of the sockets. Returns None once the block has ended or the time is up."""
        waiting = select.poll()
        for each in (self._ended, *sockets):
            waiting.register(each, select.POLLIN)
        left = self._deadline - time.monotonic()
        ready = dict(waiting.poll(left * 1000)) if left > 0 else {}
        if not ready:
            self.problem = f"no result within {self._seconds:g} s"
        return None if self._ended.fileno() in ready else next((s for s in sockets if s.fileno() in ready), None)
