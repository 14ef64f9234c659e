"""etcd servers as local processes, for tests that need the real protocol but no Kubernetes."""

import contextlib
import os
import subprocess

from rolecall_sandbox.images import catalogue
from rolecall_sandbox.packages import cache
from tests.support.waiting import eventually

PASSWORD = "the-root-password"


def program(version, name):
    """The path of `etcd` or `etcdctl` from the sandbox's image of that version."""
    (image,) = (each for each in catalogue.IMAGES if each.name == f"etcd-development/etcd:v{version}")
    return next(image.layers[-1].packages.unpack(cache.Cache(cache.default_folder(), print)).glob(f"usr/**/bin/{name}"))


class LocalEtcd:
    """Members with authentication on. Each has its own loopback address, because the modules' ports are fixed.

    `tls` is a folder with client-ca.crt, and with NAME.crt and NAME.key for the names `server` and `client`.
    """

    def __init__(self, version, folder, size=3, tls=None):
        self.version, self.folder, self.tls, self.processes = version, folder, tls, {}
        prefix = "127.{1}.{2}".format(*os.getpid().to_bytes(3, "big")).replace("127.0.0", "127.1.0")
        self.members = {f"s-etcd-{n}-0": {"name": f"s-etcd-{n}-0", "ip": f"{prefix}.{n + 10}"} for n in range(size)}

    def start(self):
        self.launch()
        self.etcdctl("user", "add", f"root:{PASSWORD}")
        self.etcdctl("auth", "enable")

    def launch(self):
        """Starts the processes, on any data that their folders have, and waits until they accept a write."""
        peers = ",".join(f"{name}=http://{member['ip']}:2380" for name, member in self.members.items())
        for name, member in self.members.items():
            url = f"http://{member['ip']}"
            flags = {"name": name, "data-dir": self.folder / name, "initial-cluster": peers, "bcrypt-cost": 4}
            flags |= dict.fromkeys(("listen-client-urls", "advertise-client-urls"), self._client_url(name))
            if self.tls:
                flags |= {"client-cert-auth": "true", "trusted-ca-file": self.tls / "client-ca.crt"}
                flags |= {"cert-file": self.tls / "server.crt", "key-file": self.tls / "server.key"}
            flags |= dict.fromkeys(("listen-peer-urls", "initial-advertise-peer-urls"), f"{url}:2380")
            flags |= {"listen-metrics-urls": f"{url}:2381", "heartbeat-interval": 50, "election-timeout": 500}
            command = [program(self.version, "etcd"), *(f"--{flag}={value}" for flag, value in flags.items())]
            with (self.folder / f"{name}.log").open("w") as log:
                self.processes[name] = subprocess.Popen(command, stderr=log, env={})
        eventually(lambda: self.etcdctl("put", "key", "value"))

    def etcdctl(self, *arguments, input=None):
        endpoints = ",".join(map(self._client_url, self.processes))
        command = [program(self.version, "etcdctl"), f"--endpoints={endpoints}", f"--user=root:{PASSWORD}", *arguments]
        if self.tls:
            files = {"cacert": "client-ca.crt", "cert": "client.crt", "key": "client.key"}
            command += [f"--{flag}={self.tls / file}" for flag, file in files.items()]
        result = subprocess.run(command, input=input, capture_output=True, text=True, env={})
        assert result.returncode == 0, result.stderr
        return result.stdout

    def kill(self, *names):
        for name in names:
            process = self.processes.pop(name)
            process.kill()
            process.wait()

    def _client_url(self, name):
        return f"{'https' if self.tls else 'http'}://{self.members[name]['ip']}:2379"


@contextlib.contextmanager
def local_etcd(version, folder, **options):
    servers = LocalEtcd(version, folder, **options)
    try:
        servers.start()
        yield servers
    finally:
        servers.kill(*servers.processes)
