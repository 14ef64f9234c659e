"""Checks that this machine can run the sandbox, before anything is downloaded."""

import os
import platform
import re
from pathlib import Path

from rolecall_sandbox import linux, users
from rolecall_sandbox.errors import SandboxError

OLDEST_KERNEL = (5, 12)  # overlayfs in a user namespace, and mount_setattr
# Each has a name, the value that blocks user namespaces, a value that allows them, and whether root is blocked too.
BLOCKING_SYSCTLS = (
    ("user.max_user_namespaces", "0", "15000", True),
    ("kernel.unprivileged_userns_clone", "0", "1", False),
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0", False),
)


def check() -> None:
    check_kernel(platform.release(), platform.machine())
    try:
        users.as_root(_try_namespaces)
    except SandboxError as error:
        raise SandboxError(f"{error}{advice(Path('/proc/sys'), root=os.getuid() == 0)}") from None


def check_kernel(release: str, processor: str) -> None:
    if processor not in ("x86_64", "aarch64"):
        raise SandboxError(f"The sandbox runs on x86_64 and aarch64, not on {processor}. Use a cluster of your own.")
    if tuple(map(int, re.findall(r"\d+", release)[:2])) < OLDEST_KERNEL:
        raise SandboxError(f"The sandbox needs Linux 5.12 or newer, and this is {release}. Upgrade the kernel.")


def advice(settings: Path, *, root: bool) -> str:
    """The sysctl command that would allow user namespaces, or "" if no known setting blocks them."""
    for name, bad, good, affects_root in BLOCKING_SYSCTLS:
        path = settings / name.replace(".", "/")
        if (affects_root or not root) and path.exists() and path.read_text().strip() == bad:
            return f"\nThis machine restricts user namespaces. Run: sudo sysctl -w {name}={good}"
    return ""


def _try_namespaces() -> None:
    try:
        linux.unshare(linux.NEW_MOUNT | linux.NEW_NET | linux.NEW_PID)
        linux.set_propagation(linux.PRIVATE)
        linux.mount("tmpfs", "tmpfs", Path("/sys"))
    except OSError as error:
        raise SandboxError(f"{error}. {users.IN_A_CONTAINER}") from None
