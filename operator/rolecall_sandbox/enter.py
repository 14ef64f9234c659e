"""`rolecall sandbox exec`: runs a command in the sandbox's network, with the host's files and the same terminal."""

import os
import signal
from pathlib import Path
from typing import NoReturn

from rolecall_sandbox import linux
from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.state import SandboxRecord, State

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def variables(state: State) -> dict[str, str]:
    """The environment variables that point kubectl and rolecall at the sandbox."""
    return {
        "ROLECALL_SANDBOX": str(state.folder),
        "KUBECONFIG": str(state.kubeconfig),
        "KUBECACHEDIR": str(state.kubectl_cache),
    }


def execute(state: State, command: list[str]) -> NoReturn:
    """Replaces this process with `command`, inside the sandbox."""
    record = state.require_running()
    if Path("/proc/self/ns/net").stat().st_ino != record.network:
        _join(state, record)
    # HTTP proxies are unreachable from inside the sandbox.
    environment = {name: value for name, value in os.environ.items() if name.lower() not in PROXY_VARIABLES}
    environment |= variables(state) | {"PATH": f"{state.bin}:{os.environ.get('PATH', os.defpath)}"}
    environment.setdefault("ROLECALL_POD_NETWORK", "direct")  # pod IPs are routable from here
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(command[0], command, environment)


def mount_dns_and_marker(state: State, record: SandboxRecord) -> None:
    """Mounts the cluster's DNS settings, and the marker by which `down` finds this process.

    The process must already have its own mount namespace.
    """
    linux.mount("tmpfs", record.mark, state.mark, "size=4k")
    for file in state.etc.iterdir():
        if (target := Path("/etc") / file.name).exists():
            linux.bind(file, target, read_only=True)
    if (nscd := Path("/run/nscd")).is_dir():  # nscd would answer with the host's DNS
        linux.mount("tmpfs", "tmpfs", nscd, "size=4k")


def _join(state: State, record: SandboxRecord) -> None:
    uid, gid = os.getuid(), os.getgid()
    try:
        for namespace in [os.open(f"/proc/{record.pid}/ns/{kind}", os.O_RDONLY) for kind in ("user", "net")]:
            linux.join(namespace)
            os.close(namespace)
        linux.unshare(linux.NEW_MOUNT)
        linux.set_propagation(linux.SLAVE)
        mount_dns_and_marker(state, record)
        if uid:
            # Map back to the real uid. A program that ran as root would look for its files in /root.
            linux.unshare(linux.NEW_USER)
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{uid} 0 1")
            Path("/proc/self/gid_map").write_text(f"{gid} 0 1")
    except OSError as error:
        raise SandboxError(
            f"Cannot enter the sandbox in {state.folder}: {error}. "
            "Run this as the user who started it, and not from inside another sandbox."
        ) from None
