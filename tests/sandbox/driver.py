"""Drives a sandbox as its users do: through the command line and kubectl."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from rolecall_sandbox.packages import cache

BUSYBOX = "busybox:1.37.0"


class Sandbox:
    def __init__(self, folder, home, prefix=()):
        """`prefix` is put in front of every command, for example to run it as another user."""
        self.folder = folder
        self.home = home
        self.prefix = list(prefix)
        home.mkdir(exist_ok=True)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("KUBE")}
        self.env |= {"ROLECALL_SANDBOX": str(folder), "ROLECALL_CACHE": str(cache.default_folder()), "HOME": str(home)}

    def command(self, *arguments):
        return [*self.prefix, sys.executable, "-m", "rolecall", "sandbox", *map(str, arguments)]

    def run(self, *arguments, **options):
        return self._run(self.command(*arguments), **options)

    def start(self, *arguments, **options):
        return subprocess.Popen(self.command(*arguments), env=self.env, stdout=subprocess.PIPE, text=True, **options)

    def inside(self, script):
        return self.run("exec", "--", "sh", "-ec", script).stdout.strip()

    def fetch(self, url):
        """Fetches a URL from inside the sandbox's network. Returns "" if that fails."""
        program = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1], timeout=2).read().decode())"
        return self.run("exec", "--", sys.executable, "-c", program, url, status=None).stdout

    def kubectl(self, *arguments, **options):
        return self._run([*self.prefix, self.folder / "bin/kubectl", *arguments], **options)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "-o", "json").stdout)

    def apply(self, *objects, **options):
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        return self.kubectl("apply", "-f", "-", input=text, **options)

    def wait_ready(self, *pods):
        self.kubectl("wait", "--for=condition=Ready", "--timeout=120s", *(f"pod/{name}" for name in pods))

    def in_pod(self, name, script):
        return self.kubectl("exec", name, "--", "sh", "-ec", script).stdout.strip()

    def supervisor(self):
        return psutil.Process(json.loads((self.folder / "sandbox.json").read_text())["pid"])

    def processes(self):
        return [self.supervisor(), *self.supervisor().children(recursive=True)]

    def _run(self, command, status=0, input="", **options):
        result = subprocess.run(
            command, env=self.env, input=input, capture_output=True, text=True, timeout=1500, **options
        )
        assert status in (None, result.returncode), result.stdout + result.stderr
        assert "Traceback" not in result.stderr or status is None, result.stderr
        return result


def pod(name, image=BUSYBOX, *, node=None, volume=None, spec=None, **container):
    if image == BUSYBOX:
        container.setdefault("command", ["sleep", "3600"])
    spec = {"terminationGracePeriodSeconds": 0, **(spec or {})}
    if node:
        spec["nodeSelector"] = {"kubernetes.io/hostname": node}
    if volume:
        spec["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": volume}}]
        container["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    spec["containers"] = [{"name": "main", "image": image, **container}]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec}


def web_server(name, **options):
    """A pod that serves its own name on port 80."""
    script = f"echo {name} > /tmp/index.html; exec httpd -f -h /tmp"
    return pod(name, command=["sh", "-c", script], **options)


def service(name, **spec):
    spec = {"selector": {"app": name}, "ports": [{"port": 80}], **spec}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


def pvc(name, mode="ReadWriteOnce"):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}


def still_running(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if alive(process)]


def host_settings():
    """The host's settings that kubelet, kube-proxy or runc would change if they were not isolated."""
    names = (
        "kernel/panic",
        "kernel/panic_on_oops",
        "kernel/keys/root_maxkeys",
        "kernel/hostname",
        "vm/overcommit_memory",
        "vm/panic_on_oom",
        "net/ipv4/ip_forward",
        "net/ipv4/conf/all/route_localnet",
        "net/netfilter/nf_conntrack_max",
    )
    files = [Path("/proc/sys", name) for name in names] + [Path("/etc/resolv.conf"), Path("/proc/self/mountinfo")]
    cgroups = [path for pattern in ("*", "*/*") for path in Path("/sys/fs/cgroup").glob(pattern)]
    return {
        "files": {path: path.read_text() for path in files if path.exists()},
        "links": sorted(psutil.net_if_addrs()),
        "cgroups": sorted(path for path in cgroups if path.name.startswith(("kube", "k8s"))),
    }
