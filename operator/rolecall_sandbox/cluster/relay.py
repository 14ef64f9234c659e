"""Forwards a loopback port of the host to the API server, without decrypting. It is the only way in from the host."""

import contextlib
import socket
import threading
import time

from rolecall_sandbox.cluster import network


def serve_forever(listener: socket.socket) -> None:
    """Relays each connection. `listener` was opened on the host, and a socket keeps its network namespace."""
    while True:
        try:
            client, _ = listener.accept()
        except OSError as error:
            print(f"Could not accept a connection from the host: {error}")
            time.sleep(0.1)
        else:
            threading.Thread(target=_relay, args=(client, listener.getsockname()[1]), daemon=True).start()


def _relay(client: socket.socket, port: int) -> None:
    with client, contextlib.suppress(OSError), socket.create_connection((network.HUB, port)) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        upstream = threading.Thread(target=_pump, args=(client, server), daemon=True)
        upstream.start()
        _pump(server, client)
        upstream.join()


def _pump(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
