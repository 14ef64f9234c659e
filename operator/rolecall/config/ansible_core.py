"""The two versions of ansible-core that a watch can run on: the installed one, and the one that Operator SDK ships.

Templates behave differently on 2.18 and 2.19, so a role must run on the version that it was written for. pip can
install only one version. The other is in a separate folder, which is put first on the PYTHONPATH of its runs.
"""

import functools
import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rolecall.errors import UsageError

CURRENT, SDK = "current", "2.18"
INSTALL_COMMAND = "rolecall install-sdk-ansible"
_SDK_VERSION = "2.18.19"
_SDK_PACKAGES = (f"ansible-core=={_SDK_VERSION}", "resolvelib==1.0.1")  # its ansible-galaxy refuses a newer resolvelib
_PIP_OPTIONS = ("--quiet", "--disable-pip-version-check", "--root-user-action=ignore", "--no-deps", "--no-user")


@dataclass(frozen=True)
class Core:
    version: str
    folder: Path | None = None  # None for the installed one

    @property
    def series(self) -> tuple[int, int]:
        major, minor = self.version.split(".")[:2]
        return int(major), int(minor)

    @property
    def name(self) -> str:
        """The major and minor version, as written in `ansibleCore`, such as 2.18."""
        return ".".join(map(str, self.series))


@functools.cache
def current() -> Core:
    return Core(importlib.metadata.version("ansible-core"))


@functools.cache
def sdk() -> Core:
    """Operator SDK's version, which may not be installed yet."""
    beside = importlib.metadata.distribution("ansible-core").locate_file(f"rolecall-ansible-{_SDK_VERSION}")
    return Core(_SDK_VERSION, Path(str(beside)).absolute())


def named(name: str) -> Core:
    """The core for a value of `ansibleCore`. Raises ValueError with a message that says what to write."""
    if name == SDK:
        return sdk()
    if name not in (CURRENT, current().name):
        raise ValueError(f'write "{SDK}" for Operator SDK\'s, or {CURRENT}, which is {current().name}, not {name!r}')
    return current()


def is_installed(core: Core) -> bool:
    return not core.folder or core.folder.is_dir()


def install_sdk() -> None:
    """Installs Operator SDK's version with pip. The folder is renamed into place, so it is never incomplete."""
    folder = sdk().folder
    assert folder
    try:
        with tempfile.TemporaryDirectory(prefix=".rolecall-", dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            pip = [sys.executable, "-m", "pip", "install", *_PIP_OPTIONS, "--target", str(draft), *_SDK_PACKAGES]
            subprocess.run(pip, check=True)
            for unused in ("ansible_test", "bin"):
                shutil.rmtree(draft / unused)
            draft.rename(folder)
    except OSError as error:
        raise UsageError(
            f"Cannot write to {folder.parent}: {error.strerror}. Run this as the user who installed rolecall."
        ) from None
    except subprocess.CalledProcessError:
        raise UsageError(
            f"pip failed; see its output above. With another installer, such as `uv pip`, run: "
            f"install --no-deps --target {folder} {' '.join(_SDK_PACKAGES)}"
        ) from None
