"""The user namespace, in which the user who starts the sandbox is root and pods have their own uids."""

import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from rolecall_sandbox import linux
from rolecall_sandbox.errors import SandboxError

IDS_NEEDED = 65536  # images use every uid up to nobody's, 65534
IN_A_CONTAINER = "The sandbox needs to create namespaces; inside a container, that takes --privileged."


def subordinate_range(table: str, names: set[str]) -> tuple[int, int] | None:
    """The user's first range that is large enough, from the text of /etc/subuid or /etc/subgid."""
    for line in table.splitlines():
        match line.strip().split(":"):
            case [name, start, count] if name in names and start.isdigit() and count.isdigit():
                if int(count) >= IDS_NEEDED:
                    return int(start), int(count)
    return None


def free_range(table: str) -> str:
    """An unused range of IDs, in usermod's format."""
    rows = [line.strip().split(":") for line in table.splitlines()]
    ends = [int(row[1]) + int(row[2]) for row in rows if len(row) == 3 and row[1].isdigit() and row[2].isdigit()]
    start = max([100000, *ends])
    return f"{start}-{start + IDS_NEEDED - 1}"


def _mapping_command(kind: str, own_id: int, pid: int) -> list[str]:
    try:
        name = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        raise SandboxError(f"uid {os.getuid()} has no account. Run the sandbox as a user in /etc/passwd.") from None
    program = shutil.which(f"new{kind}map")
    if not program:
        raise SandboxError(
            f"new{kind}map is missing, and an ordinary user needs it. Run: sudo apt-get install uidmap "
            "(on Fedora: sudo dnf install shadow-utils)"
        )
    path = Path(f"/etc/sub{kind}")
    table = path.read_text() if path.exists() else ""
    found = subordinate_range(table, {name, str(os.getuid())})
    if not found:
        raise SandboxError(
            f"{path} gives {name} no range of {IDS_NEEDED} ids, and pods need them. "
            f"Run: sudo usermod --add-sub{kind}s {free_range(table)} {name}"
        )
    return [program, str(pid), "0", str(own_id), "1", "1", *map(str, found)]


def _write_maps(pid: int) -> None:
    for kind, own_id in (("uid", os.getuid()), ("gid", os.getgid())):
        if os.getuid() == 0:
            ranges = [line.split() for line in Path(f"/proc/self/{kind}_map").read_text().splitlines()]
            # Leave some IDs unmapped, because that is how the kubelet and runc detect a user namespace.
            lines = [f"{first} {first} {min(int(count), 2**31)}\n" for first, _, count in ranges]
            Path(f"/proc/{pid}/{kind}_map").write_text("".join(lines))
        else:
            result = subprocess.run(_mapping_command(kind, own_id, pid), capture_output=True, text=True)
            if result.returncode:
                raise SandboxError(f"{result.stderr.strip()}\nCheck /etc/sub{kind}, and that new{kind}map is setuid.")


def become_root() -> None:
    """Move this process, which must have one thread, into a new user namespace."""
    # Only a process outside the new namespace may write its ID maps, so a child does it.
    pid = os.getpid()
    unshared_reader, unshared_writer = os.pipe()

    def map_ids() -> None:
        os.close(unshared_writer)
        if os.read(unshared_reader, 1):
            _write_maps(pid)

    wait = _fork(map_ids)
    try:
        linux.unshare(linux.NEW_USER)
        os.write(unshared_writer, b".")
    except OSError as error:
        raise SandboxError(f"{error}. {IN_A_CONTAINER}") from None
    finally:
        os.close(unshared_writer)
        os.close(unshared_reader)
        wait()


def as_root(action: Callable[[], None]) -> None:
    """Runs `action` in a child that is root in a new user namespace, and so may change the pods' files."""

    def child() -> None:
        become_root()
        action()

    _fork(child)()


def _fork(action: Callable[[], None]) -> Callable[[], None]:
    """Start `action` in a child. The returned function waits for it and raises its failure."""
    reader, writer = os.pipe()
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            action()
            status = 0
        except Exception as error:
            os.write(writer, str(error).encode())
        finally:
            os._exit(status)
    os.close(writer)

    def wait() -> None:
        with os.fdopen(reader) as pipe:
            failure = pipe.read()
        if os.waitpid(child, 0)[1]:
            raise SandboxError(failure or "A child process was killed.")

    return wait
