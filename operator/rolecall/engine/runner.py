"""Runs a job on the warm or the stock engine in a worker thread, and passes on its events as they arrive."""

import asyncio
import concurrent.futures
import contextlib
import dataclasses
import os
import signal
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rolecall.config import ansible_config, ansible_core
from rolecall.engine import memory_guard, processes, stock, supervisor, temp_folder
from rolecall.engine.checks.processes import Processes
from rolecall.engine.collection_view import View
from rolecall.engine.job import DataUsage, EventHandler, ExitStatus, Fallback, Job
from rolecall.engine.output import OutputLimiter
from rolecall.engine.warm import pool
from rolecall.engine.warm.forked_run import ForkedRun
from rolecall.engine.workspace import Workspace
from rolecall.util import aio

_SUPERVISOR_EXIT_TIMEOUT = 10.0
# An API reply may take 1/8 of the memory limit, because the memory guard cannot interrupt its parsing.
_MAX_REPLY_DIVISOR = 8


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
        temp_folder.private() as folder,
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

    def warm_up(self, core: ansible_core.Core, environment: Mapping[str, str]) -> None:
        """Starts the fork server for this core and environment now, so that the first job does not wait for it."""
        if self._servers:
            self._servers.warm_up(core, environment)

    @property
    def folder(self) -> Path:
        return self._workspace.folder

    def search_first(self, collections: Path, roles: Path) -> dict[str, str]:
        """Environment variables that make Ansible search these folders before all others."""
        first = {"PYTHONPATH": collections, "ANSIBLE_ROLES_PATH": roles}
        paths = {name: f"{path}{os.pathsep}{self._workspace.environment[name]}" for name, path in first.items()}
        others = ansible_config.collections_path(self._workspace.project)
        return paths | {"ANSIBLE_COLLECTIONS_PATH": os.pathsep.join([str(collections), *others])}

    def stop_servers(self, environment: Mapping[str, str]) -> None:
        """Stops the fork servers that have these environment variables. No job may still be using them."""
        if self._servers:
            self._servers.stop_servers(environment)

    def remove_runner_folder(self, runner_folder: Path) -> None:
        """Removes the runner folder of a deleted resource."""
        self._workspace.runner_folders.remove(runner_folder)

    async def run(self, job: Job, on_event: EventHandler) -> ExitStatus:
        """Runs the job, and calls `on_event` from another thread.

        However the run ends, none of its processes or temporary files remain.
        """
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

    def new_check_processes(self) -> Processes:
        return Processes(self._workspace, memory_guard.process_limit(self._guard.limit))

    def new_data_usage(self) -> DataUsage:
        return DataUsage(max_reply_bytes=self._guard.limit // _MAX_REPLY_DIVISOR)

    def _run_blocking(self, job: Job, on_event: EventHandler, stop: threading.Event) -> ExitStatus:
        output = OutputLimiter(job.data_usage, stop)

        def forward_event(event: dict[str, Any]) -> None:
            output.limit_event(event)
            on_event(event)

        with (
            tempfile.TemporaryDirectory(prefix="run-", dir=self._workspace.folder) as folder,
            self._guard.guarding(Path(folder), job.data_usage, stop) as guarded,
            self._workspace.prepared(job, Path(folder)) as invocation,
        ):
            stopper = _Stopper(stop, Path(folder, supervisor.PID_FILE))
            launched = self._servers.launch(job, invocation, folder, stop) if self._servers else None
            if isinstance(launched, ForkedRun):
                exit_code = launched.follow(output, forward_event, stopper)
            else:
                config = self._workspace.configure(folder, invocation.environment, invocation.working_folder)
                exit_code = stock.run(config, invocation.arguments, output, forward_event, stopper)
            if exit_code is None or stopper.has_given_up:  # a killed supervisor has not cleaned up
                processes.kill_with_variable("ANSIBLE_ASYNC_DIR", f"{folder}/tmp")
            return ExitStatus(
                128 + signal.SIGKILL if exit_code is None else exit_code,
                fallbacks=[launched] if isinstance(launched, Fallback) else pool.fallbacks_in(Path(folder)),
                exceeded=guarded.exceeded or output.exceeded,
            )


class _Stopper:
    """Called while a run is under way. To stop it, it first sends SIGTERM to the supervisor, so that this can clean up.

    Only after a timeout does it return True, which makes the engine kill the supervisor.
    """

    def __init__(self, stop: threading.Event, pid_file: Path) -> None:
        self._stop = stop
        self._pid_file = pid_file
        self._asked_at: float | None = None
        self.has_given_up = False

    def __call__(self) -> bool:
        if self._asked_at:
            self.has_given_up = time.monotonic() - self._asked_at > _SUPERVISOR_EXIT_TIMEOUT
            return self.has_given_up
        if self._stop.is_set():
            with contextlib.suppress(FileNotFoundError, ValueError, ProcessLookupError):  # not started, or ended
                os.kill(int(self._pid_file.read_text()), signal.SIGTERM)
                self._asked_at = time.monotonic()
        return False
