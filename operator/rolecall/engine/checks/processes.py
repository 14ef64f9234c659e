"""Keeps one process for each module that checks call. A module's code thus never runs in the operator's process."""

import asyncio
import contextlib
import dataclasses
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping
from pathlib import Path

from rolecall.config.ansible_core import Core
from rolecall.engine import supervisor
from rolecall.engine.checks.check import Check, Difference, Module
from rolecall.engine.workspace import Workspace
from rolecall.util import aio

_START_TIMEOUT = 60.0
_EXIT_TIMEOUT = 2.0
_IDLE_SECONDS = 120.0  # a resource has no check during its run, so a process that has none is kept for a while


class ProcessEnded(Exception):
    """The process could not load its module, has died, or has ended because the module was edited."""


class Processes:
    def __init__(self, workspace: Workspace, memory_limit: int) -> None:
        self._workspace, self._memory_limit = workspace, memory_limit
        self._current: dict[Hashable, _Process] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._numbers = itertools.count()

    @contextlib.contextmanager
    def calling(
        self, check: Check, core: Core, environment: Mapping[str, str], kubeconfig: object
    ) -> Iterator[Callable[[], Awaitable[Difference | None]]]:
        """Yields a function that makes the call once, and raises ProcessEnded if it has to be set up again.

        Leave the block after a difference, since that is what ends a call that hangs.
        """
        key, number = (check.module, core, frozenset(environment.items())), next(self._numbers)
        if key not in self._current or self._current[key].has_ended:
            self._start(key, check.module, self._workspace.environment_for(core, environment))
        process = self._current[key]
        process.add(number, check, kubeconfig)
        try:
            yield lambda: process.call(number, check.timeout)
        finally:
            process.drop(number)

    async def aclose(self) -> None:
        if self._tasks:
            await aio.cancel(*self._tasks)

    def _start(self, key: Hashable, module: Module, environment: Mapping[str, str]) -> None:
        folder = Path(tempfile.mkdtemp(prefix="checks-", dir=self._workspace.folder))
        (folder / supervisor.MEMORY_FILE).write_text(str(self._memory_limit))
        process = self._current[key] = _Process()
        variables = {**os.environ, **environment, "TMPDIR": str(folder)}
        task = asyncio.create_task(process.run(folder, module, self._workspace.project, variables))
        self._tasks.add(task)

        def forget(_: object) -> None:
            self._tasks.discard(task)
            shutil.rmtree(folder, ignore_errors=True)
            if self._current.get(key) is process:
                del self._current[key]

        task.add_done_callback(forget)


class _Process:
    """The operator's side of server.py."""

    def __init__(self) -> None:
        self.has_ended = False
        self._input: asyncio.StreamWriter | None = None
        self._unsent: list[bytes] = []
        self._started_or_ended = asyncio.Event()
        self._replies: dict[int, asyncio.Future[Difference | None] | None] = {}  # has an entry for each check
        self._idle: asyncio.TimerHandle | None = None

    def add(self, number: int, check: Check, kubeconfig: object) -> None:
        if self._idle:
            self._idle.cancel()
        self._replies[number] = None
        self._send("add", number, dataclasses.asdict(check), kubeconfig)

    def drop(self, number: int) -> None:
        del self._replies[number]
        self._send("drop", number)
        if not self._replies:
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._end)

    async def call(self, number: int, timeout: float) -> Difference | None:
        await self._started_or_ended.wait()
        if self.has_ended:
            raise ProcessEnded
        reply: asyncio.Future[Difference | None] = asyncio.get_running_loop().create_future()
        self._replies[number] = reply
        self._send("call", number)
        try:
            async with asyncio.timeout(timeout):
                return await reply
        except TimeoutError:
            return Difference(failure=f"it did not answer within {timeout:g}s")

    async def run(self, folder: Path, module: Module, project: Path, environment: Mapping[str, str]) -> None:
        child = None
        try:
            child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "rolecall.engine.checks.server", folder, json.dumps(module)),
                cwd=project,
                env=environment,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the operator
            )
            assert child.stdin and child.stdout
            self._input = child.stdin
            self._input.writelines(self._unsent or [b""])
            self._unsent.clear()
            if await asyncio.wait_for(child.stdout.readline(), _START_TIMEOUT):
                self._started_or_ended.set()
                await self._read_replies(child.stdout)
        except OSError:  # which includes the time-out; each of its checks reports the end
            pass
        finally:
            self._end()
            if child:
                await _stop(child)

    async def _read_replies(self, output: asyncio.StreamReader) -> None:
        async for line in output:
            number, found = json.loads(line)
            if (reply := self._replies.get(number)) and not reply.done():
                reply.set_result(found and Difference(*found))

    def _send(self, *request: object) -> None:
        line = json.dumps(request).encode() + b"\n"
        if not self._input:
            self._unsent.append(line)
        elif not self._input.is_closing():
            self._input.write(line)

    def _end(self) -> None:
        """The end of its input makes the process kill its calls and exit."""
        self.has_ended = True
        self._started_or_ended.set()
        if self._input:
            self._input.close()
        for reply in self._replies.values():
            if reply and not reply.done():
                reply.set_exception(ProcessEnded())


async def _stop(child: asyncio.subprocess.Process) -> None:
    try:
        await asyncio.wait_for(child.wait(), _EXIT_TIMEOUT)
    except TimeoutError:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
