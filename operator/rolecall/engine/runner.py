"""Runs a job under ansible-runner, in a thread, and hands over its events as they come."""

import asyncio
import concurrent.futures
import contextlib
import dataclasses
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ansible_runner

from rolecall.config import ansible_config, ansible_core
from rolecall.engine import folders, memory_guard, supervisor
from rolecall.engine.collection_view import View
from rolecall.engine.job import EventHandler, ExitStatus, Fallback, Intake, Job
from rolecall.engine.output import Output
from rolecall.engine.warm import launcher, pool
from rolecall.engine.workspace import Workspace
from rolecall.util import aio

_ANSIBLE_PLAYBOOK = (sys.executable, "-P", "-m", "ansible", "playbook")
_SUPERVISOR_PATIENCE = 10.0
_REPLIES_IN_THE_LIMIT = 8  # one reply is parsed in one go, which the memory guard cannot interrupt


@contextlib.asynccontextmanager
async def started(
    project: Path,
    workers: int,
    warm: bool,
    role_folders: Sequence[Path] = (),
    memory_limit: int | None = None,
    view: View | None = None,
) -> AsyncIterator["Engine"]:
    with (
        folders.private() as folder,
        contextlib.closing(pool.Pool(Workspace(folder, project, role_folders, view))) as servers,
        contextlib.closing(memory_guard.Guard(memory_limit or memory_guard.find_limit(workers), folder)) as guard,
        concurrent.futures.ThreadPoolExecutor(workers, "run") as threads,
    ):
        yield Engine(servers.workspace, threads, servers if warm else None, guard)


class Engine:
    def __init__(
        self,
        workspace: Workspace,
        threads: concurrent.futures.Executor,
        servers: pool.Pool | None,
        guard: memory_guard.Guard,
    ) -> None:
        self._workspace = workspace
        self._threads = threads
        self._servers = servers
        self._guard = guard

    def expect(self, core: ansible_core.Core, environment: Mapping[str, str]) -> None:
        """Jobs with this core and environment will come, so get ready for them now."""
        if self._servers:
            self._servers.warm_up(core, environment)

    @property
    def folder(self) -> Path:
        return self._workspace.folder

    def preferring(self, collections: Path, roles: Path) -> dict[str, str]:
        """More for a job's environment, with which Ansible looks in these folders first."""
        first = {"PYTHONPATH": collections, "ANSIBLE_ROLES_PATH": roles}
        more = {name: f"{path}{os.pathsep}{self._workspace.environment[name]}" for name, path in first.items()}
        others = ansible_config.collections_path(self._workspace.project)
        return more | {"ANSIBLE_COLLECTIONS_PATH": os.pathsep.join([str(collections), *others])}

    def retire(self, environment: Mapping[str, str]) -> None:
        """No job with these variables is under way, and no more will come."""
        if self._servers:
            self._servers.retire(environment)

    def forget(self, runner_folder: Path) -> None:
        """Removes what the jobs of a deleted resource have left there."""
        self._workspace.runner_folders.remove(runner_folder)

    async def run(self, job: Job, on_event: EventHandler) -> ExitStatus:
        """`on_event` is called in another thread. However this ends, no process and no file of the run is left."""
        loop = asyncio.get_running_loop()
        stop = threading.Event()
        work = loop.run_in_executor(self._threads, self._run_blocking, job, on_event, stop)
        try:
            await asyncio.wait([work], timeout=job.deadline)
            timed_out = not work.done()
        finally:
            stop.set()
            await aio.wait_ignoring_errors(work)
        return dataclasses.replace(work.result(), timed_out=timed_out)

    def new_intake(self) -> Intake:
        return Intake(largest_reply=self._guard.limit // _REPLIES_IN_THE_LIMIT)

    def _run_blocking(self, job: Job, on_event: EventHandler, stop: threading.Event) -> ExitStatus:
        output = Output(job.intake, stop)

        def hand_over(event: dict[str, Any]) -> bool:
            output.note(event)
            on_event(event)
            return False  # keep it off the disk

        with (
            tempfile.TemporaryDirectory(prefix="run-", dir=self._workspace.folder) as folder,
            self._guard.guarding(Path(folder), job.intake, stop) as guarded,
            self._workspace.prepared(job, Path(folder)) as invocation,
        ):
            config = self._workspace.configure(folder, invocation.environment, invocation.working_folder)
            whole = dataclasses.replace(invocation, environment=config.env)
            launched = self._servers.launch(job, whole, folder, stop) if self._servers else None
            program = launcher.Program(sys.executable)
            program.fork, program.output = launched if isinstance(launched, launcher.Fork) else None, output
            config.command = [program, "-P", supervisor.__file__, folder, *_ANSIBLE_PLAYBOOK, *invocation.arguments]
            stopper = _Stopper(stop, Path(folder, supervisor.PID_FILE))
            try:
                _, exit_code = ansible_runner.Runner(config, event_handler=hand_over, cancel_callback=stopper).run()
            finally:
                if program.fork:
                    program.fork.close()
            return ExitStatus(
                128 + signal.SIGKILL if exit_code is None else int(exit_code),
                fallbacks=[launched] if isinstance(launched, Fallback) else pool.fallbacks_in(Path(folder)),
                exceeded=guarded.exceeded or output.exceeded,
            )


class _Stopper:
    """ansible-runner's own cancel would kill the supervisor, so ask that first."""

    def __init__(self, stop: threading.Event, pid_file: Path) -> None:
        self._stop = stop
        self._pid_file = pid_file
        self._asked_at: float | None = None

    def __call__(self) -> bool:
        if self._asked_at:
            return time.monotonic() - self._asked_at > _SUPERVISOR_PATIENCE
        if self._stop.is_set():
            with contextlib.suppress(FileNotFoundError, ValueError, ProcessLookupError):  # not yet, or no longer
                os.kill(int(self._pid_file.read_text()), signal.SIGTERM)
                self._asked_at = time.monotonic()
        return False
