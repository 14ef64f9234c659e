"""The test cluster, driven as a user would drive it: through `rolecall` and kubectl."""

import contextlib
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.support.reader import Reader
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
    image = "localhost/rolecall:latest"

    @property
    def environment(self):
        """The environment for a command that runs on this machine, outside the cluster's network."""
        return os.environ | {
            "ROLECALL_SANDBOX": str(self.folder),
            "KUBECONFIG": str(self.folder / "kubeconfig"),
            "PATH": os.pathsep.join([str(self.folder / "bin"), str(Path(ROLECALL).parent), os.environ["PATH"]]),
        }

    @functools.cached_property
    def _facts(self):
        return json.loads(self.rolecall("sandbox", "status", "-o", "json").stdout)

    @functools.cached_property
    def reader(self):
        return Reader(self.folder / "kubeconfig")

    @property
    def strict(self):
        return self._facts["strict"]

    @property
    def domain(self):
        return self._facts["domain"]

    def rolecall(self, *arguments, **options):
        return run([ROLECALL, *arguments], env=self.environment, **options)

    def inside(self, *command, **options):
        """Runs a command inside the cluster's network."""
        return self.rolecall("sandbox", "exec", "--", *command, **options)

    def kubectl(self, *arguments, **options):
        cache = f"--cache-dir={self.folder / 'kubectl-cache'}"
        return run([self.folder / "bin" / "kubectl", cache, *arguments], env=self.environment, **options)


class NamedCluster(Cluster):
    """The user's own cluster, for `make test-cluster`. Commands that need its network run in a client pod."""

    image = os.environ.get("TEST_IMAGE")
    strict = False
    CLIENT_NAMESPACE = "rolecall-test-clients"

    @functools.cached_property
    def domain(self):
        return re.search(r" svc\.(\S+)", self.inside("python", "-c", "print(open('/etc/resolv.conf').read())").stdout)[
            1
        ]

    def open(self, context):
        kubectl = shutil.which("kubectl")
        assert kubectl and self.image, "This needs kubectl, and the operator's image in IMAGE."
        (self.folder / "bin").mkdir(parents=True)
        (self.folder / "bin/kubectl").symlink_to(kubectl)
        config = run([kubectl, "config", "view", "--minify", "--flatten", f"--context={context}"]).stdout
        (self.folder / "kubeconfig").touch(0o600)
        (self.folder / "kubeconfig").write_text(config)
        self.kubectl("create", "namespace", self.CLIENT_NAMESPACE)
        self.kubectl("-n", self.CLIENT_NAMESPACE, "wait", "--for=create", "serviceaccount/default")
        self.kubectl(
            "-n", self.CLIENT_NAMESPACE, "run", "clients", f"--image={self.image}", "--command", "--", "sleep", "14400"
        )
        self.kubectl("-n", self.CLIENT_NAMESPACE, "wait", "--for=condition=Ready", "pod/clients", "--timeout=600s")
        self._copy_to_pod(ROOT / "tests/support", "/tmp/tests/support")

    def inside(self, program, *arguments, cwd=None, **options):
        """Runs a command in the client pod. First copies in the program, unless it is Python, and each `--flag=FILE`."""
        command = ["python3" if str(program) in ("python", sys.executable) else self._copy_program(program)]
        for argument in map(str, arguments):
            flag, _, file = argument.partition("=")
            is_file = flag.startswith("--") and file.startswith("/")
            command.append(f"{flag}={self._copy_to_pod(file, f'/tmp/{uuid.uuid4().hex}')}" if is_file else argument)
        return self.kubectl(
            "-n", self.CLIENT_NAMESPACE, "exec", "-i", "clients", "--", "env", "PYTHONPATH=/tmp", *command, **options
        )

    @functools.cache  # noqa: B019  (there is one cluster)
    def _copy_program(self, path):
        return self._copy_to_pod(path, f"/tmp/{Path(path).name}")

    def _copy_to_pod(self, path, destination):
        self.kubectl("-n", self.CLIENT_NAMESPACE, "exec", "clients", "--", "mkdir", "-p", Path(destination).parent)
        self.kubectl("-n", self.CLIENT_NAMESPACE, "cp", path, f"clients:{destination}")
        return destination


@dataclass(frozen=True)
class Namespace:
    cluster: Cluster
    name: str

    @property
    def domain(self):
        """The DNS domain of its Services."""
        return f"{self.name}.svc.{self.cluster.domain}"

    def kubectl(self, *arguments, **options):
        return self.cluster.kubectl("-n", self.name, *arguments, **options)

    def rolecall(self, command, *arguments, **options):
        return self.cluster.rolecall(command, "-n", self.name, *arguments, **options)

    def ask(self, *arguments, **options):
        """Runs a rolecall command with `-o json` and returns the parsed output, whatever its exit code."""
        result = self.rolecall(*arguments, "-o", "json", check=False, **options)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def kubeconfig_of(self, account, folder):
        """Creates a ServiceAccount with no RBAC permissions, and returns the path of a kubeconfig for it."""
        self.kubectl("create", "serviceaccount", account)
        config = json.loads(self.kubectl("config", "view", "--minify", "--flatten", "-o", "json").stdout)
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", account).stdout.strip()}
        (folder / account).write_text(json.dumps(config))
        return folder / account

    def apply(self, *manifests, **options):
        return self.kubectl("apply", "-f", "-", input="\n".join(map(json.dumps, manifests)), **options)

    def patch(self, name, patch, **options):
        return self.kubectl("patch", name, "--type=merge", "-p", json.dumps(patch), **options)

    def get(self, name):
        """The object `kind/name`, or None."""
        return self.cluster.reader.get(self.name, *name.split("/", 1))

    def list(self, kinds, selector=""):
        return [item for kind in kinds.split(",") for item in self.cluster.reader.list(self.name, kind, selector)]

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
def sandbox(folder, strict=False):
    """Yields the sandbox that ROLECALL_SANDBOX names, or else a new one in `folder`, with the bundled CRDs installed."""
    given = os.environ.get("ROLECALL_SANDBOX")
    cluster = Cluster(Path(given) if given else folder)
    try:
        if not given:
            cluster.rolecall("sandbox", "up", "--strict" if strict else "--no-strict", timeout=1500)
        assert cluster.strict or not strict, (
            f"These tests need `rolecall sandbox up --strict`, and the sandbox in {given} is plain."
        )
        cluster.rolecall("install", cwd=ROOT)
        yield cluster
    finally:
        if not given:
            cluster.rolecall("sandbox", "down")


@contextlib.contextmanager
def named_cluster(context, folder):
    """Yields the cluster of this kubeconfig context, with the bundled CRDs installed."""
    cluster = NamedCluster(folder)
    cluster.open(context)
    try:
        cluster.rolecall("install", cwd=ROOT)
        yield cluster
    finally:
        cluster.kubectl("delete", "namespace", cluster.CLIENT_NAMESPACE, "--wait=false")


def condition(resource, condition_type):
    conditions = resource.get("status", {}).get("conditions", [])
    return next((entry for entry in conditions if entry["type"] == condition_type), {})
