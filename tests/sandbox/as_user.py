"""Run a command as an ordinary user who exists only in a private mount namespace. Needs root.

Usage: as_user.py HOME UIDMAP MISSING COMMAND...
UIDMAP is Debian's unpacked uidmap package, or "" to use the machine's. MISSING is a prerequisite to remove, or "".
"""

import os
import platform
import shutil
import sys
from pathlib import Path

from rolecall_sandbox import linux

NAME = "sandbox-tester"
UID = 54321


def overlay(folder, scratch):
    """Mount an overlay on `folder`, so that changes to it stay in this mount namespace."""
    upper, work = scratch / f"{folder.name}-upper", scratch / f"{folder.name}-work"
    upper.mkdir()
    work.mkdir()
    linux.mount("overlay", "overlay", folder, f"lowerdir={folder},upperdir={upper},workdir={work}")


def reveal(paths):
    """Let the user reach `paths` below folders such as /root, and nothing else there."""
    handles = {path: os.open(path, os.O_PATH) for path in sorted(paths)}
    for path, handle in handles.items():
        for folder in reversed(path.parents):
            if folder.exists() and not folder.stat().st_mode & 0o001:
                linux.mount("tmpfs", "tmpfs", folder, "mode=755")
        if not path.exists():
            path.mkdir(parents=True)
            linux.bind(Path(f"/proc/self/fd/{handle}"), path)


def main(home, uidmap, missing, *command):
    os.umask(0o022)
    linux.unshare(linux.NEW_MOUNT)
    linux.set_propagation(linux.PRIVATE)
    scratch = Path(home).with_name("scratch")
    scratch.mkdir(exist_ok=True)
    linux.mount("tmpfs", "tmpfs", scratch)

    overlay(Path("/etc"), scratch)
    with Path("/etc/passwd").open("a") as accounts:
        accounts.write(f"{NAME}:x:{UID}:{UID}::{home}:/bin/sh\n")
    for table in ("subuid", "subgid"):
        Path("/etc", table).write_text("other:100000:65536\n" + ("" if missing == table else f"{NAME}:500000:65536\n"))

    overlay(Path("/usr"), scratch)
    for program in (Path("/usr/bin/newuidmap"), Path("/usr/bin/newgidmap")):
        if missing == "uidmap":
            program.unlink(missing_ok=True)
        elif uidmap:
            shutil.copy(f"{uidmap}{program}", program)
            program.chmod(0o4755)
    for library in Path(uidmap).rglob("libsubid.so.*") if uidmap else ():
        shutil.copy(library, f"/usr/lib/{platform.machine()}-linux-gnu")

    # On a machine with both cgroup versions the other tests use v1, so use v2 here.
    if (unified := Path("/sys/fs/cgroup/unified")).is_mount():
        linux.bind(unified, unified.parent)

    os.chown(home, UID, UID)
    needed = (home, sys.prefix, sys.base_prefix, Path(linux.__file__).parents[1], os.environ["ROLECALL_CACHE"])
    reveal({Path(path).resolve() for path in needed})
    os.chdir(home)
    os.setgroups([])
    os.setgid(UID)
    os.setuid(UID)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
