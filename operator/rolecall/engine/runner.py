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
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path

import ansible_runner

from rolecall import ansible_config, tasks
from rolecall.engine import folders, supervisor
from rolecall.engine.job import Ending, Event, EventHandler, Fallback, Job
from rolecall.engine.warm import launcher, pool
from rolecall.engine.workspace import Workspace

_ANSIBLE_PLAYBOOK = (sys.executable, "-P", "-m", "ansible", "playbook")
_SUPERVISOR_PATIENCE = 10.0


@contextlib.asynccontextmanager
async def started(
    project: Path, workers: int, warm: bool, role_folders: Sequence[Path] = ()
) -> AsyncIterator["Engine"]:
    with (
        folders.private() as folder,
        contextlib.closing(pool.Pool(Workspace(folder, project, role_folders))) as servers,
        concurrent.futures.ThreadPoolExecutor(workers, "run") as threads,
    ):
        yield Engine(servers.workspace, threads, servers if warm else None)


class Engine:
    def __init__(self, workspace: Workspace, threads: concurrent.futures.Executor, servers: pool.Pool | None) -> None:
        self._workspace = workspace
        self._threads = threads
        self._servers = servers

    def expect(self, environment: Mapping[str, str]) -> None:
        """Jobs with this environment will come, so get ready for them now."""
        if self._servers:
            self._servers.warm_up(environment)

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

    async def run(self, job: Job, on_event: EventHandler) -> Ending:
        """`on_event` is called in another thread. However this ends, no process and no file of the run is left."""
        loop = asyncio.get_running_loop()
        stop = threading.Event()

        def hand_over(event: Event) -> bool:
            on_event(event)
            return False  # keep it off the disk

        work = loop.run_in_executor(self._threads, self._run_blocking, job, hand_over, stop)
        try:
            await asyncio.wait([work], timeout=job.deadline)
            timed_out = not work.done()
        finally:
            stop.set()
            await tasks.outlast(work)
        return dataclasses.replace(work.result(), timed_out=timed_out)

    def _run_blocking(self, job: Job, on_event: Callable[[Event], bool], stop: threading.Event) -> Ending:
        with tempfile.TemporaryDirectory(prefix="run-", dir=self._workspace.folder) as folder:
            arguments, environment = self._workspace.prepare(job, Path(folder))
            config = self._workspace.configure(folder, environment)
            stock = [sys.executable, "-P", supervisor.__file__, folder, *_ANSIBLE_PLAYBOOK, *arguments]
            launched = self._servers.launch(job, arguments, config.env, folder, stop) if self._servers else None
            config.command = [launched, *arguments] if isinstance(launched, str) else stock
            stopper = _Stopper(stop, Path(folder, supervisor.PID_FILE))
            try:
                _, exit_code = ansible_runner.Runner(config, event_handler=on_event, cancel_callback=stopper).run()
            finally:
                if isinstance(launched, launcher.Started):
                    launched.fork.close()
            fallbacks = [launched] if isinstance(launched, Fallback) else pool.fallbacks_in(Path(folder))
            return Ending(128 + signal.SIGKILL if exit_code is None else int(exit_code), fallbacks=fallbacks)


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
