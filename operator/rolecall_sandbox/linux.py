"""Linux system calls that Python 3.11 has no wrapper for."""

import ctypes
import os
from pathlib import Path

NEW_MOUNT = 0x00020000
NEW_CGROUP = 0x02000000
NEW_UTS = 0x04000000
NEW_IPC = 0x08000000
NEW_USER = 0x10000000
NEW_PID = 0x20000000
NEW_NET = 0x40000000

# Mount propagation types, as in mount(2).
PRIVATE = 1 << 18
SLAVE = 1 << 19
SHARED = 1 << 20

NOSUID_NODEV_NOEXEC = 0b1110

_BIND = 1 << 12
_RECURSIVE = 1 << 14
_DETACH = 2
_AT_CWD = -100
_AT_RECURSIVE = 0x8000
_MOUNT_SETATTR = 442  # the same number on every architecture

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, action: str) -> None:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{action}: {os.strerror(code)}")


def unshare(namespaces: int) -> None:
    _check(_libc.unshare(namespaces), "unshare")


def join(namespace: int) -> None:
    _check(_libc.setns(namespace, 0), "setns")


def mount(kind: str, source: str | Path, target: Path, options: str = "", flags: int = 0) -> None:
    result = _libc.mount(os.fsencode(source), bytes(target), kind.encode(), ctypes.c_ulong(flags), options.encode())
    _check(result, f"mount {source} on {target}")


def unmount(target: Path) -> None:
    _check(_libc.umount2(bytes(target), _DETACH), f"unmount {target}")


def bind(source: Path, target: Path, *, read_only: bool = False) -> None:
    """Bind-mounts a file or a folder, with all mounts below it."""
    mount("", source, target, flags=_BIND | _RECURSIVE)
    if read_only:
        attributes = (ctypes.c_uint64 * 4)(1, 0, 0, 0)  # struct mount_attr, setting MOUNT_ATTR_RDONLY
        size = ctypes.c_size_t(ctypes.sizeof(attributes))
        result = _libc.syscall(_MOUNT_SETATTR, _AT_CWD, bytes(target), _AT_RECURSIVE, attributes, size)
        _check(result, f"make {target} read-only")


def set_propagation(propagation: int) -> None:
    mount("", "none", Path("/"), flags=propagation | _RECURSIVE)


def change_root(root: Path) -> None:
    """Make `root` the root of this mount namespace, and drop every other mount."""
    os.chdir(root)
    _check(_libc.pivot_root(b".", b"."), "pivot_root")
    unmount(Path())
    os.chdir("/")
