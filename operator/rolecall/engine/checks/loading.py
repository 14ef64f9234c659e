"""Imports a module and all that it needs once, so that its calls import nothing."""

import contextlib
import sys
import types
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ansible.module_utils

from rolecall.engine.checks.check import Module

# Takes the module's arguments and its environment, and yields the result of each call.
Answers = Callable[[Mapping[str, Any], Mapping[str, str]], Generator[Mapping[str, Any], None, None]]


@dataclass(frozen=True)
class LoadedModule:
    name: str
    package: str
    code: types.CodeType
    answers: Answers | None
    versions: Mapping[Path, int]  # of the files that a role's author may edit

    def is_outdated(self) -> bool:
        return any(_version(file) != version for file, version in self.versions.items())


def load(module: Module) -> LoadedModule:
    """An error in an import is ignored here. Each call meets it again, and reports it."""
    sys.path[:0] = module.collection_folders
    ansible.module_utils.__path__[:0] = module.module_utils_folders
    file, package = Path(module.file), _package(Path(module.file))
    code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
    imported = sys.modules["checked_module"] = types.ModuleType("checked_module")
    vars(imported).update(__file__=module.file, __package__=package)
    with contextlib.suppress(Exception, SystemExit):  # a module without a main guard exits, for lack of arguments
        exec(code, vars(imported))
    editable = [file] + [
        Path(path)
        for name, each in sys.modules.items()
        if name.startswith(("ansible_collections.", "ansible.module_utils.")) and (path := vars(each).get("__file__"))
    ]
    answers = vars(imported).get("check_answers")
    return LoadedModule(module.name, package, code, answers, {each: _version(each) for each in editable})


def _package(file: Path) -> str:
    """The Python package that the module's relative imports start from."""
    folders = file.parent.parts
    if "ansible_collections" in folders:
        return ".".join(folders[len(folders) - 1 - folders[::-1].index("ansible_collections") :])
    return "ansible.modules"


def _version(file: Path) -> int:
    with contextlib.suppress(OSError):
        return file.stat().st_ctime_ns
    return 0
