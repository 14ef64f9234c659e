"""A real `rolecall run` process."""

import re
import subprocess
import uuid

from tests.support.cluster import ROLECALL, ROOT
from tests.support.waiting import eventually


class Operator:
    def __init__(self, namespace, folder, *flags, inside=False, project=ROOT, environment=None):
        """Watches only `namespace`. With `inside`, it runs in the cluster's network; otherwise on the host."""
        self._namespace = namespace
        self._log_file = folder / f"operator-{uuid.uuid4().hex[:6]}.log"
        self.temporary = folder / "tmp"
        self.temporary.mkdir(exist_ok=True)
        command = [ROLECALL, "run", "-v", "--metrics-bind-address=0", "--health-probe-bind-address=0", *flags]
        variables = {"WATCH_NAMESPACE": namespace.name, "TMPDIR": str(self.temporary), **(environment or {})}
        with self._log_file.open("w") as log:
            self.process = subprocess.Popen(
                [ROLECALL, "sandbox", "exec", "--", *command] if inside else command,
                env=namespace.cluster.environment | variables,
                cwd=project,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Watching" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log

    @property
    def log(self):
        return self._log_file.read_text()

    def started(self, name):
        """What caused each run of the resource so far."""
        return re.findall(rf"{self._namespace.name}/{name}: starting, for (.*)", self.log)

    def finished(self, name):
        """The result of each finished run: ready, waiting, stalled or failed."""
        pattern = rf"{self._namespace.name}/{name}: (?:(?!\n\d{{4}}-).)*? \[(\w+), [\d.]+s, for "
        return re.findall(pattern, self.log, re.DOTALL)

    def run_once_more(self, resource):
        """Asks for a run of `kind/name`, and returns when it has ended."""
        name = resource.partition("/")[2]
        eventually(lambda: self.is_idle(name))
        before = len(self.started(name))
        self._namespace.kubectl("annotate", "--overwrite", resource, f"rolecall.dev/reconcile={uuid.uuid4()}")
        eventually(lambda: len(self.started(name)) > before and self.is_idle(name))

    def is_idle(self, name):
        skipped = self.log.count(f"{self._namespace.name}/{name}: not run")
        return len(self.started(name)) == len(self.finished(name)) + skipped

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Two signals: the second ends the runs under way."""
        for _ in range(2):
            self.process.terminate()
            try:
                return self.process.wait(1)
            except subprocess.TimeoutExpired:
                pass
        return self.process.wait(60)
