"""Lets a test write a role and run it with the sdk profile on a real engine, with no cluster."""

import shutil
import uuid
from pathlib import Path

import pytest
import yaml

from rolecall.config import watches_file
from rolecall.run.events import EventReader
from rolecall.run.job import job_for
from tests.support.project import Project, probe

ENGINES = pytest.mark.parametrize("warm", [True, False], ids=["warm", "stock"])


class Role:
    def __init__(self, project, start_engine):
        self.project, self._start, self._engines = project, start_engine, {}
        self.namespace = f"test-{uuid.uuid4().hex[:8]}"
        self.folder = Path("/tmp/ansible-operator/runner/test.rolecall.dev/v1/Probe", self.namespace, "one")

    def reset(self):
        """Removes all that an earlier test wrote. The project's folder stays, since the fork server runs in it."""
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        for path in self.project.folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        self.project = Project(self.project.folder)

    def run(self, tasks, spec=None, warm=True, status=None, **keys):
        """Runs `tasks` for a resource with this spec and status. `keys` go into the entry in watches.yaml."""
        self.project.tasks(tasks if isinstance(tasks, str) else yaml.safe_dump(tasks, width=999))
        self.project.watch(profile="sdk", **keys)
        (watch,) = watches_file.load(self.project.folder / "watches.yaml")
        resource = probe(**spec or {}) | ({"status": status} if status else {})
        resource["metadata"]["namespace"] = self.namespace
        self._engines[warm] = self._engines.get(warm) or self._start(self.project.folder, warm)
        run = self._engines[warm].run_job(job_for(watch, resource, {}))
        assert not run.ending.fallbacks
        return run

    def values(self, templates, *arguments, before=(), **options):
        """Runs the tasks in `before`, and returns what `templates` then render to."""
        run = self.run([*before, {"name": "values", "debug": {"msg": templates}}], *arguments, **options)
        assert run.ending.exit_code == 0, run.output
        return run.results["values"]["msg"]

    def failure(self, *arguments, **options):
        """Runs tasks that must fail, and returns the reason and message that status would show."""
        run, reader = self.run(*arguments, **options), EventReader([self.project.folder])
        for event in run.events:
            reader.read(event)
        failure = reader.outcome(run.ending, None).failure
        return f"{failure.fault}: {failure.message}"
