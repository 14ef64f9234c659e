import asyncio
import contextlib
import dataclasses
import shutil
import threading

import pytest
import yaml

from rolecall.config import ansible_core
from rolecall.engine import runner
from rolecall.engine.job import Job
from tests.support.project import Project
from tests.support.sdk_role import Role


@dataclasses.dataclass
class Run:
    ending: object
    events: list

    @property
    def results(self):
        """The result of each task that succeeded, by its name."""
        return {e["event_data"]["task"]: e["event_data"]["res"] for e in self.events if e["event"] == "runner_on_ok"}

    @property
    def output(self):
        return "\n".join(event.get("stdout", "") for event in self.events)


class Driver:
    """An engine on a loop of its own, for tests that are not asynchronous."""

    def __init__(self, loop, engine, core):
        self._loop, self._engine, self._core = loop, engine, core

    def start(self, job, events=None):
        job = dataclasses.replace(job, core=self._core) if self._core else job
        return asyncio.run_coroutine_threadsafe(
            self._engine.run(job, ([] if events is None else events).append), self._loop
        )

    def run(self, playbook, **fields):
        return self.run_job(Job(playbook=str(playbook), deadline=fields.pop("deadline", 600), **fields))

    def run_job(self, job):
        events = []
        return Run(self.start(job, events).result(), events)


@pytest.fixture
def start_engine():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    stack = contextlib.AsyncExitStack()

    def start(project, warm=True, core=None):
        """With `core`, every job runs on that one."""
        entering = stack.enter_async_context(runner.started(project, 2, warm))
        return Driver(loop, asyncio.run_coroutine_threadsafe(entering, loop).result(), core)

    yield start
    asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def role(start_engine, tmp_path, monkeypatch):
    monkeypatch.setenv("ANSIBLE_GATHERING", "explicit")
    role = Role(Project(tmp_path / "project"), start_engine)
    yield role
    shutil.rmtree(role.folder.parent, ignore_errors=True)


@pytest.fixture(params=[ansible_core.CURRENT, ansible_core.SDK])
def core(request):
    return ansible_core.named(request.param)


@pytest.fixture
def kubeconfig(cluster):
    return yaml.safe_load(cluster.kubectl("config", "view", "--raw", "--flatten").stdout)
