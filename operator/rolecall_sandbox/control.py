"""Requests from the command line to the supervisor: one line of JSON each way, over a Unix socket."""

import contextlib
import json
import os
import socket
import socketserver
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.state import State

TIMEOUT = 300


@contextlib.contextmanager
def _address(state: State) -> Iterator[str]:
    """Yields a short path to the socket, through a file descriptor, because socket paths are limited to 107 bytes."""
    folder = os.open(state.cluster, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/control"
    finally:
        os.close(folder)


def ask(state: State, action: str, **arguments: object) -> Any:
    """Calls one of the supervisor's actions, and returns its result."""
    state.require_running()
    try:
        with socket.socket(socket.AF_UNIX) as connection, _address(state) as address:
            connection.settimeout(TIMEOUT)
            connection.connect(address)
            connection.sendall(json.dumps([action, arguments]).encode() + b"\n")
            answer = json.loads(connection.makefile().readline())
    except (OSError, ValueError) as error:
        raise SandboxError(f"The sandbox does not answer ({error}). See {state.logs / 'supervisor.log'}") from None
    if "error" in answer:
        raise SandboxError(answer["error"])
    return answer["result"]


def listen(state: State, actions: Mapping[str, Callable[..., object]]) -> socketserver.BaseServer:
    """Returns a server for the requests that `ask` sends."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            action, arguments = json.loads(self.rfile.readline())
            try:
                answer = {"result": actions[action](**arguments)}
            except SandboxError as error:
                answer = {"error": str(error)}
            except Exception as error:
                traceback.print_exc()
                answer = {"error": f"{action} failed: {error!r}. See {state.logs / 'supervisor.log'}"}
            self.wfile.write(json.dumps(answer).encode() + b"\n")

    with _address(state) as address:
        return socketserver.ThreadingUnixStreamServer(address, Handler)
