"""The folder that Operator SDK gives each resource, with its inventory and the working folder of its runs.

Roles read a resource's group or namespace from these paths, and keep files there from one run to the next.
"""

import contextlib
import os
import shutil
import stat
from pathlib import Path

_ROOT = Path("/tmp/ansible-operator/runner")


class RunnerFolders:
    def __init__(self, private: Path, hosts: str, extra_vars: str = "") -> None:
        """`private` is the fallback root, for when another user owns the usual one.

        `hosts` is the default inventory. `extra_vars` is added to an inventory that the user provides.
        """
        self._private, self._hosts, self._extra_vars = private, hosts, extra_vars

    def prepare(self, resource: Path) -> tuple[Path, Path]:
        """Returns the inventory and the working folder. `resource` is GROUP/VERSION/KIND/NAMESPACE/NAME."""
        folder = self._root() / resource
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for part in ("env", "inventory", "project"):
            (folder / part).mkdir(exist_ok=True)
        inventory, custom = folder / "inventory", os.environ.get("ANSIBLE_INVENTORY")
        files = {Path("hosts"): (self._hosts.encode(), 0o600)}
        if custom:  # our file sorts first, so that the user's inventory overrides it
            files = {Path("0-rolecall"): (self._extra_vars.encode(), 0o600), **_contents(Path(custom))}
        if _contents(inventory) != files:  # rewritten only on change, as a dry run may be reading it
            shutil.rmtree(inventory)
            inventory.mkdir()
            for name, (content, mode) in files.items():
                (inventory / name).parent.mkdir(parents=True, exist_ok=True)
                (inventory / name).write_bytes(content)
                (inventory / name).chmod(mode)
        return inventory, folder / "project"

    def remove(self, resource: Path) -> None:
        shutil.rmtree(self._root() / resource, ignore_errors=True)

    def _root(self) -> Path:
        """The usual root, unless another user owns it. Its owner could edit the inventory to run commands as us."""
        for folder in (_ROOT.parent, _ROOT):
            with contextlib.suppress(OSError):
                folder.mkdir(mode=0o700)
        with contextlib.suppress(OSError):
            owners = {folder.lstat().st_uid for folder in (_ROOT.parent, _ROOT)}
            if owners <= {0, os.getuid()} and os.access(_ROOT, os.W_OK | os.X_OK):
                return _ROOT
        return self._private


def _contents(path: Path) -> dict[Path, tuple[bytes, int]]:
    """The content and mode of each file in a folder, or of a single file under the name `hosts`.

    The mode matters because an inventory can be an executable script.
    """
    files = {file.relative_to(path): file for file in path.rglob("*")} if path.is_dir() else {Path("hosts"): path}
    return {
        name: (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) for name, file in files.items() if file.is_file()
    }
