"""Runs a job under ansible-runner, in a thread, and hands its events to the loop as they come."""

import asyncio
import concurrent.futures
import contextlib
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import ansible_runner

from rolecall.engine import supervisor
from rolecall.engine.job import Ending, Event, EventHandler, Job
from rolecall.engine.workspace import Workspace

_POLL_SECONDS = 0.2
_SUPERVISOR_PATIENCE = 10.0


@contextlib.asynccontextmanager
async def started(project: Path, workers: int) -> AsyncIterator["Engine"]:
    with (
        tempfile.TemporaryDirectory(prefix="rolecall-") as folder,
        concurrent.futures.ThreadPoolExecutor(workers, "run") as threads,
    ):
        yield Engine(Workspace(Path(folder), project), threads)


class Engine:
    def __init__(self, workspace: Workspace, threads: concurrent.futures.Executor) -> None:
        self._workspace = workspace
        self._threads = threads

    async def run(self, job: Job, on_event: EventHandler) -> Ending:
        """When this returns, or is cancelled, no process and no file of the run is left."""
        loop = asyncio.get_running_loop()
        stop = threading.Event()

        def hand_over(event: Event) -> bool:
            loop.call_soon_threadsafe(on_event, event)
            return False  # keep it off the disk

        work = loop.run_in_executor(self._threads, self._run_blocking, job, hand_over, stop)
        try:
            await asyncio.wait([work], timeout=job.deadline)
            timed_out = not work.done()
        finally:
            stop.set()
            await asyncio.wait([work])
        return Ending(work.result(), timed_out)

    def _run_blocking(self, job: Job, on_event: Callable[[Event], bool], stop: threading.Event) -> int:
        with tempfile.TemporaryDirectory(prefix="run-", dir=self._workspace.folder) as folder:
            arguments, environment = self._workspace.prepare(job, Path(folder))
            config = ansible_runner.RunnerConfig(
                folder,
                project_dir=str(self._workspace.project),
                playbook=arguments[-1],
                envvars=environment,
                fact_cache_type="memory",
                quiet=True,
            )
            config.prepare()
            config.pexpect_timeout = _POLL_SECONDS
            config.suppress_output_file = True
            pid_file = Path(folder, "pid")
            playbook_command = [sys.executable, "-P", "-m", "ansible", "playbook", *arguments]
            config.command = [sys.executable, "-P", supervisor.__file__, str(pid_file), *playbook_command]
            runner = ansible_runner.Runner(config, event_handler=on_event, cancel_callback=_Stopper(stop, pid_file))
            _, exit_code = runner.run()
            return 128 + signal.SIGKILL if exit_code is None else int(exit_code)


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
