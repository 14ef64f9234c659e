"""A simulated machine: a root file system built from our packages, and the programs that run in it.

Linux namespaces are per thread. A machine is one thread that has entered new namespaces, and every program that the
thread starts inherits them. So the supervisor is the parent of every program, and needs no agent inside.
"""

import concurrent.futures
import dataclasses
import os
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TypeVar

from rolecall_sandbox import linux
from rolecall_sandbox.cluster import background
from rolecall_sandbox.errors import SandboxError

Result = TypeVar("Result")

CONFIG = "/etc/kubernetes"
# Kubernetes' programs share a few cores with the stores, so they get more memory and collect garbage less often.
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin", "HOME": "/root", "GOGC": "300"}
RESTART_DELAY = 1


@dataclasses.dataclass(frozen=True)
class Software:
    """The folders of the unpacked packages."""

    system: Path
    kubernetes: Path


class Machine:
    def __init__(self, name: str, folder: Path, logs: Path) -> None:
        self.name = name
        self.folder = folder
        self.logs = logs / name
        self.pid = 0  # of its init, if it has one
        self._init: subprocess.Popen[bytes] | None = None
        self._off = threading.Event()
        self._thread = concurrent.futures.ThreadPoolExecutor(max_workers=1, thread_name_prefix=name)

    def boot(self, software: Software, files: Mapping[str, str], *, isolated: bool) -> None:
        """Sets the machine up, with `files` in /etc/kubernetes. An isolated one has its own pids, network and host
        name.
        """
        self.logs.mkdir(exist_ok=True)
        self.call(lambda: self._boot(software, files, isolated))

    def power_off(self) -> None:
        """Kills an isolated machine at once. Only its /var is kept."""
        self._off.set()
        if self._init:
            self._init.kill()
            self._init.wait()
        self._thread.shutdown()

    @property
    def alive(self) -> bool:
        return not self._off.is_set() and (not self._init or self._init.poll() is None)

    def call(self, action: Callable[[], Result]) -> Result:
        """Run `action` in the machine's namespaces. It must import nothing: Python's files are not there."""
        return self._thread.submit(action).result()

    def run(self, *command: str, stdin: bytes = b"") -> bytes:
        process = self.call(lambda: _spawn(command, subprocess.PIPE, subprocess.PIPE))
        output, _ = process.communicate(stdin)
        if process.returncode:
            raise SandboxError(f"`{' '.join(command)}` failed on {self.name}: {output.decode(errors='replace')}")
        return output

    def keep_running(self, *command: str) -> None:
        """Start a program, and start it again whenever it ends."""
        # Linux may divide CPU time by session, and each container has its own. So each control plane program gets one
        # too, or many pods would starve the API server.
        needs_own_session = not self._init

        def keep() -> None:
            with (self.logs / f"{command[0]}.log").open("ab") as log:
                while self.alive:
                    try:
                        status = self.call(
                            lambda: _spawn(command, subprocess.DEVNULL, log, new_session=needs_own_session)
                        ).wait()
                        print(f"{command[0]} on {self.name} ended with status {status}")
                    except (OSError, RuntimeError) as error:
                        print(f"{command[0]} on {self.name} did not start: {error}")
                    self._off.wait(RESTART_DELAY)

        background.start(keep)

    def _boot(self, software: Software, files: Mapping[str, str], isolated: bool) -> None:
        linux.unshare(linux.NEW_MOUNT)
        root = self.folder / "root"
        _build_root(root, self.folder / "var", software)
        (root / "etc/hosts").write_text(f"127.0.0.1 localhost {self.name}\n")
        for name, text in files.items():
            path = root / CONFIG.lstrip("/") / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        linux.change_root(root)
        linux.set_propagation(linux.SHARED)  # the kubelet and containerd expect it
        if isolated:
            linux.unshare(linux.NEW_PID | linux.NEW_NET | linux.NEW_UTS | linux.NEW_IPC)
            socket.sethostname(self.name)
            self._init = _spawn(("catatonit", "-P"), subprocess.DEVNULL, subprocess.DEVNULL)
            self.pid = self._init.pid
            # /proc shows the PID namespace of the process that mounted it, so mount it from inside the machine.
            subprocess.run(["/usr/bin/busybox", "mount", "-t", "proc", "proc", "/proc"], check=True)
        # Make sysctls read-only. If root started the sandbox, the kubelet would otherwise change kernel.panic and
        # others for the whole host, even from a user namespace.
        for settings in Path("/proc/sys").iterdir():
            if settings.name != "net":
                linux.bind(settings, settings, read_only=True)


def _spawn(
    command: tuple[str, ...], stdin: int, output: int | IO[bytes], new_session: bool = False
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command, stdin=stdin, stdout=output, stderr=subprocess.STDOUT, env=ENVIRONMENT, start_new_session=new_session
    )


def _build_root(root: Path, disk: Path, software: Software) -> None:
    for folder in (root, disk / "lib", disk / "log"):
        folder.mkdir(parents=True, exist_ok=True)
    linux.mount("tmpfs", "tmpfs", root, "mode=755")
    for name in ("etc", "root", "run", "sbin", "tmp"):
        (root / name).mkdir()

    def share(source: Path, target: str, *, read_only: bool) -> None:
        (root / target).mkdir(parents=True)
        linux.bind(source, root / target, read_only=read_only)

    for folder in (*(software.system / "usr").iterdir(), software.kubernetes / "usr/local"):
        share(folder, f"usr/{folder.name}", read_only=True)
    share(disk, "var", read_only=False)
    _add_devices(root / "dev")
    share(Path("/proc"), "proc", read_only=False)
    share(Path("/sys"), "sys", read_only=True)  # with the cgroup trees

    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    for family in ("iptables", "ip6tables"):
        for suffix in ("", "-save", "-restore"):
            (root / "sbin" / (family + suffix)).symlink_to("/usr/sbin/xtables-nft-multi")
    if not (disk / "run").is_symlink():
        (disk / "run").symlink_to("/run")
    (root / "etc/protocols").write_bytes((software.system / "etc/protocols").read_bytes())
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/false\n")
    (root / "etc/group").write_text("root:x:0:\n")
    (root / "etc/machine-id").write_text(os.urandom(16).hex() + "\n")
    (root / "etc/resolv.conf").touch()


def _add_devices(folder: Path) -> None:
    """Adds only harmless devices. The host's disks and kernel log stay hidden."""
    for name in ("pts", "shm"):
        (folder / name).mkdir(parents=True)
    linux.mount("devpts", "devpts", folder / "pts", "ptmxmode=0666")
    (folder / "ptmx").symlink_to("pts/ptmx")
    (folder / "fd").symlink_to("/proc/self/fd")
    for name in ("null", "zero", "full", "random", "urandom", "tty"):
        (folder / name).touch()
        linux.bind(Path("/dev") / name, folder / name)
