"""`exec`: become a command inside the sandbox's network. It keeps its pid, its terminal and the host's files."""

import os
import signal
from pathlib import Path
from typing import NoReturn

from rolecall_sandbox import linux
from rolecall_sandbox.errors import SandboxError
from rolecall_sandbox.state import Record, State

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def variables(state: State) -> dict[str, str]:
    """What points kubectl, and rolecall itself, at the sandbox."""
    return {
        "ROLECALL_SANDBOX": str(state.folder),
        "KUBECONFIG": str(state.kubeconfig),
        "KUBECACHEDIR": str(state.kubectl_cache),
    }


def execute(state: State, command: list[str]) -> NoReturn:
    record = state.require_running()
    if Path("/proc/self/ns/net").stat().st_ino != record.network:
        _join(state, record)
    # No proxy can be reached from here.
    environment = {name: value for name, value in os.environ.items() if name.lower() not in PROXY_VARIABLES}
    environment |= variables(state) | {"PATH": f"{state.bin}:{os.environ.get('PATH', os.defpath)}"}
    environment.setdefault("ROLECALL_POD_NETWORK", "direct")  # here a pod's address is that pod's
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe(command[0], command, environment)


def adopt_view(state: State, record: Record) -> None:
    """In a mount namespace of its own, give this process the cluster's DNS and the mark by which `down` finds it."""
    linux.mount("tmpfs", record.mark, state.mark, "size=4k")
    for file in state.etc.iterdir():
        if (target := Path("/etc") / file.name).exists():
            linux.bind(file, target, read_only=True)
    if (name_cache := Path("/run/nscd")).is_dir():  # it would answer from the host's DNS
        linux.mount("tmpfs", "tmpfs", name_cache, "size=4k")


def _join(state: State, record: Record) -> None:
    uid, gid = os.getuid(), os.getgid()
    try:
        for namespace in [os.open(f"/proc/{record.pid}/ns/{kind}", os.O_RDONLY) for kind in ("user", "net")]:
            linux.join(namespace)
            os.close(namespace)
        linux.unshare(linux.NEW_MOUNT)
        linux.set_propagation(linux.FOLLOWER)
        adopt_view(state, record)
        if uid:
            # Be the user again: a program that took itself for root would look for its files in /root.
            linux.unshare(linux.NEW_USER)
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{uid} 0 1")
            Path("/proc/self/gid_map").write_text(f"{gid} 0 1")
    except OSError as error:
        raise SandboxError(
            f"Cannot enter the sandbox in {state.folder}: {error}. "
            "Run this as the user who started it, and not from inside another sandbox."
        ) from None
