"""The server for the Ansible callback rolecall_gate. It is told of every task, and can stop a run between two."""

import asyncio
import contextlib
import json
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Protocol

from rolecall.config import ansible_config


class RunObserver(Protocol):
    def task_started(self, task: str, place: str) -> None: ...

    def may_continue(self, changed: bool) -> bool: ...


@contextlib.asynccontextmanager
async def serving(project: Path) -> AsyncIterator[dict[str, RunObserver]]:
    """Starts the server, and yields a dict in which the caller registers an observer for each run's token.

    The callback is configured through the environment, so the engine must start inside this block.
    """
    observers: dict[str, RunObserver] = {}

    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, ValueError):
            observer = observers.get(json.loads(await reader.readline()))
            writer.write(b"\n")
            async for line in reader:
                message = json.loads(line)
                if observer and "task" in message:
                    observer.task_started(message["task"], message["place"])
                elif observer and not observer.may_continue(message["changed"]):
                    continue  # no reply, so the run blocks until it is killed
                writer.write(b"\n")

    with contextlib.closing(await asyncio.start_server(handle, "127.0.0.1")) as server:
        given = os.environ.get("ANSIBLE_CALLBACK_PLUGINS")
        others = [given] if given else ansible_config.folders(project, "callback_plugins")
        os.environ["ANSIBLE_CALLBACK_PLUGINS"] = os.pathsep.join([str(Path(__file__).with_name("callbacks")), *others])
        os.environ["ROLECALL_DRILL_GATE"] = str(server.sockets[0].getsockname()[1])
        yield observers
