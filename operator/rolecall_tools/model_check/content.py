"""Finds the files of rolecall.ops as a run would: a team's edited file first, else the bundled one."""

import importlib
import importlib.machinery
import importlib.util
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from rolecall import bundle
from rolecall.errors import UsageError


@dataclass(frozen=True)
class Content:
    """Files are named by their path in the collection, such as `roles/store/tasks/main.yml`."""

    edits: Path | None = None  # a folder that is laid out like the collection

    @property
    def _roots(self) -> list[Path]:
        return [self.edits, bundle.ROOT] if self.edits and self.edits != bundle.ROOT else [bundle.ROOT]

    def path(self, name: str) -> Path | None:
        return next((root / name for root in self._roots if (root / name).is_file()), None)

    def names(self, pattern: str) -> list[str]:
        found = {path.relative_to(root) for root in self._roots for path in root.glob(pattern) if path.is_file()}
        return sorted(name.as_posix() for name in found if not _is_clutter(name))

    def is_bundled(self, name: str) -> bool:
        return (bundle.ROOT / name).is_file()

    def is_edited(self, name: str) -> bool:
        path = self.path(name)
        bundled = bundle.ROOT / name
        return bool(path and path != bundled and (not bundled.is_file() or _lines(path) != _lines(bundled)))

    def only_plugins(self) -> "Content":
        """Returns content with the same plugins, which is the bundled content unless there are others."""
        return self if any(map(self.is_edited, self.names("plugins/**/*.py"))) else Content()

    def plugin(self, module: str) -> ModuleType:
        """Imports a module below plugins/, such as `filter.etcd_view`.

        Its folders are namespace packages, so Python merges the edited and the bundled ones.
        """
        folders = [str(root / "plugins") for root in self._roots if (root / "plugins").is_dir()]
        package = f"_rolecall_plugins_{abs(hash(tuple(folders)))}"
        if package not in sys.modules:
            spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = folders
            sys.modules[package] = importlib.util.module_from_spec(spec)
        writes, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.dont_write_bytecode or len(folders) > 1
        try:
            return importlib.import_module(f"{package}.{module}")
        except Exception as error:
            file = f"plugins/{module.replace('.', '/')}.py"
            raise UsageError(f"{file} cannot be imported: {type(error).__name__}: {error}") from None
        finally:
            sys.dont_write_bytecode = writes


def _is_clutter(name: Path) -> bool:
    """Whether an editor or Python left the file there."""
    hidden = any(part.startswith((".", "#", "__pycache__")) for part in name.parts)
    return hidden or name.name.endswith(("~", ".bak", ".orig", ".swp"))


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
