"""The drill's end of the callback rolecall_gate: hears of each task of each run, and may keep a run from going on."""

import asyncio
import contextlib
import json
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Protocol

from rolecall.config import ansible_config


class Guard(Protocol):
    def starts(self, task: str, place: str) -> None: ...

    def may_go_on(self, changed: bool) -> bool: ...


@contextlib.asynccontextmanager
async def opened(project: Path) -> AsyncIterator[dict[str, Guard]]:
    """The guards of the runs under way, by their tokens. Only an engine that starts within the block is held."""
    guards: dict[str, Guard] = {}

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, ValueError):
            guard = guards.get(json.loads(await reader.readline()))
            writer.write(b"\n")
            async for line in reader:
                news = json.loads(line)
                if guard and "task" in news:
                    guard.starts(news["task"], news["place"])
                elif guard and not guard.may_go_on(news["changed"]):
                    continue  # it waits for its death
                writer.write(b"\n")

    with contextlib.closing(await asyncio.start_server(attend, "127.0.0.1")) as server:
        given = os.environ.get("ANSIBLE_CALLBACK_PLUGINS")
        others = [given] if given else ansible_config.folders(project, "callback_plugins")
        os.environ["ANSIBLE_CALLBACK_PLUGINS"] = os.pathsep.join([str(Path(__file__).with_name("callbacks")), *others])
        os.environ["ROLECALL_DRILL_GATE"] = str(server.sockets[0].getsockname()[1])
        yield guards
