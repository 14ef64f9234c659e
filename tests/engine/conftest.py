"""Fixtures that run playbooks on a real engine, without the rest of the operator."""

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
    """A blocking interface to an engine whose event loop runs in another thread."""

    def __init__(self, loop, engine, core):
        self._loop, self._engine, self._core = loop, engine, core

    def start(self, job, events=None):
        job = dataclasses.replace(job, core=self._core) if self._core else job
        kept = [] if events is None else events
        # A copy, because ansible-runner reuses one dict for consecutive lines of output.
        return asyncio.run_coroutine_threadsafe(
            self._engine.run(job, lambda event: kept.append(dict(event))), self._loop
        )

    def run(self, playbook, **fields):
        return self.run_job(Job(playbook=str(playbook), deadline=fields.pop("deadline", 600), **fields))

    def run_job(self, job):
        events = []
        return Run(self.start(job, events).result(), events)


@contextlib.contextmanager
def _engines():
    """Yields a function that starts an engine. Afterwards, stops them all."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    stack = contextlib.AsyncExitStack()

    def start(project, warm=True, core=None):
        """If `core` is given, every job runs on that version of ansible-core."""
        entering = stack.enter_async_context(runner.started(project, 2, warm))
        return Driver(loop, asyncio.run_coroutine_threadsafe(entering, loop).result(), core)

    yield start
    asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def start_engine():
    with _engines() as start:
        yield start


@contextlib.contextmanager
def _role(folder):
    with pytest.MonkeyPatch.context() as patch, _engines() as start:
        patch.setenv("ANSIBLE_GATHERING", "explicit")
        role = Role(Project(folder), start)
        yield role
    shutil.rmtree(role.folder.parent, ignore_errors=True)


@pytest.fixture(scope="module")
def _module_role(tmp_path_factory):
    with _role(tmp_path_factory.mktemp("project")) as role:
        yield role


@pytest.fixture
def role(_module_role):
    """An empty role on engines that the module's tests share, because a fork server takes two seconds to start."""
    _module_role.reset()
    return _module_role


@pytest.fixture
def isolated_role(tmp_path):
    """An empty role on new engines. Use it to change the environment or ansible.cfg, or to test a first run."""
    with _role(tmp_path / "project") as role:
        yield role


@pytest.fixture(params=[ansible_core.CURRENT, ansible_core.SDK])
def core(request):
    return ansible_core.named(request.param)


@pytest.fixture
def kubeconfig(cluster):
    return yaml.safe_load(cluster.kubectl("config", "view", "--raw", "--flatten").stdout)
