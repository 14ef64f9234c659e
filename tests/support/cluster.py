"""The sandbox, driven as a user would: through `rolecall sandbox` and kubectl."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
ROLECALL = str(Path(sys.executable).with_name("rolecall"))


def run(command, *, check=True, timeout=600, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options)
    assert not check or result.returncode == 0, f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}"
    return result


@dataclass(frozen=True)
class Cluster:
    folder: Path

    @property
    def environment(self):
        """For a command on the host, outside the cluster's network."""
        return os.environ | {
            "ROLECALL_SANDBOX": str(self.folder),
            "KUBECONFIG": str(self.folder / "kubeconfig"),
            "PATH": os.pathsep.join([str(self.folder / "bin"), str(Path(ROLECALL).parent), os.environ["PATH"]]),
        }

    def rolecall(self, *arguments, **options):
        return run([ROLECALL, *arguments], env=self.environment, **options)

    def inside(self, *command, **options):
        """Runs a command inside the cluster's network."""
        return self.rolecall("sandbox", "exec", "--", *command, **options)

    def kubectl(self, *arguments, **options):
        cache = f"--cache-dir={self.folder / 'kubectl-cache'}"
        return run([self.folder / "bin" / "kubectl", cache, *arguments], env=self.environment, **options)


@dataclass(frozen=True)
class Namespace:
    cluster: Cluster
    name: str

    def kubectl(self, *arguments, **options):
        return self.cluster.kubectl("-n", self.name, *arguments, **options)

    def apply(self, *manifests, **options):
        return self.kubectl("apply", "-f", "-", input="\n".join(map(json.dumps, manifests)), **options)

    def patch(self, name, patch, **options):
        return self.kubectl("patch", name, "--type=merge", "-p", json.dumps(patch), **options)

    def get(self, name):
        """The object `kind/name`, or None."""
        text = self.kubectl("get", name, "--ignore-not-found", "-o", "json").stdout
        return json.loads(text) if text else None

    def list(self, kinds, selector=""):
        return json.loads(self.kubectl("get", kinds, "-l", selector, "-o", "json").stdout)["items"]

    def events(self, name):
        """The Events about `kind/name`."""
        uid = self.get(name)["metadata"]["uid"]
        return [event for event in self.list("events") if event["involvedObject"].get("uid") == uid]

    def wait_for(self, name, condition_type="Ready", status="True", reason=None, timeout=180):
        """Returns the resource once that condition holds for its current generation."""

        def check():
            resource = self.get(name)
            found = condition(resource, condition_type)
            current = found.get("observedGeneration") == resource["metadata"]["generation"]
            assert current and found["status"] == status and reason in (None, found["reason"]), resource.get("status")
            return resource

        return eventually(check, timeout, interval=0.3)


@contextlib.contextmanager
def sandbox(folder):
    """The one that ROLECALL_SANDBOX names, else a new one in `folder`, with the bundled CRDs."""
    given = os.environ.get("ROLECALL_SANDBOX")
    cluster = Cluster(Path(given) if given else folder)
    try:
        if not given:
            cluster.rolecall("sandbox", "up", timeout=1500)
        cluster.rolecall("install", cwd=ROOT)
        yield cluster
    finally:
        if not given:
            cluster.rolecall("sandbox", "down")


def condition(resource, condition_type):
    conditions = resource.get("status", {}).get("conditions", [])
    return next((entry for entry in conditions if entry["type"] == condition_type), {})
