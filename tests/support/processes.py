"""Signals the store's server processes in the sandbox's pods, and damages their volumes.

This works from outside the pods, because a container's PID 1 ignores SIGSTOP and SIGKILL from inside the container.
"""

import contextlib
import signal
import subprocess
from pathlib import Path

import psutil

SERVERS = ("etcd", "redis-server", "valkey-server", "mysqld")


def servers_of(uid):
    """The server processes of the pod with this UID, which appears in their mount table."""
    found = []
    for process in psutil.process_iter(["name"]):
        with contextlib.suppress(psutil.Error, OSError):
            is_server = process.info["name"] in SERVERS
            if is_server and f"/pods/{uid}/containers/" in Path(f"/proc/{process.pid}/mountinfo").read_text():
                found.append(process)
    return found


def signal_server(uid, number):
    """Sends a signal to the pod's server processes, and returns whether there were any."""
    servers = servers_of(uid)
    for process in servers:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)
    return bool(servers)


@contextlib.contextmanager
def frozen(store, *pods):
    """Pauses the servers of these pods with SIGSTOP during the block."""
    uids = [store.namespace.get(f"pod/{pod}")["metadata"]["uid"] for pod in pods]
    try:
        assert all(signal_server(uid, signal.SIGSTOP) for uid in uids)
        yield
    finally:
        for uid in uids:
            signal_server(uid, signal.SIGCONT)


def damage(store, script, *pods):
    """Runs a shell script in each pod's volume while the servers are frozen, and then kills them."""
    with frozen(store, *pods):
        found = [store.namespace.get(f"pod/{pod}") for pod in pods]
        for pod in found:
            mounts = pod["spec"]["containers"][0]["volumeMounts"]
            (path,) = (mount["mountPath"] for mount in mounts if mount["name"] == "data")
            folder = f"/proc/{servers_of(pod['metadata']['uid'])[0].pid}/root{path}"
            subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)
        for pod in found:
            signal_server(pod["metadata"]["uid"], signal.SIGKILL)


def overwrite(files, offset, length=48):
    """Returns a script for `damage` that overwrites `length` bytes of each file."""
    return f"for f in {files}; do printf %{length}s | tr ' ' X | dd of=$f bs=1 seek={offset} conv=notrunc status=none; done"
