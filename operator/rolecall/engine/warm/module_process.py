"""Runs an Ansible module in this process as if it had its own, and restores the process's state afterwards."""

import ast
import contextlib
import io
import os
import sys
import tempfile
import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ansible.module_utils
from ansible.executor import module_common
from ansible.module_utils import basic
from ansible.plugins import loader

from rolecall.engine.warm import api, cache


@dataclass(frozen=True)
class Source:
    name: str
    code: types.CodeType
    profile: str


@dataclass(frozen=True)
class ModuleCall:
    source: Source
    parameters: str
    environment: Mapping[str, str]


_sources: dict[tuple[str, bytes], Source | None] = {}


def source(path: str, name: str) -> Source | None:
    """Compiles a module. Returns None if it cannot run in this process, and needs stock Ansible."""
    text = Path(path).read_bytes()
    if (path, text) not in _sources:
        _sources[path, text] = _compile(path, name, text)
    return _sources[path, text]


def _compile(path: str, name: str, text: bytes) -> Source | None:
    if not module_common.NEW_STYLE_PYTHON_MODULE_RE.search(text) or module_common.REPLACER in text:
        return None
    try:
        tree = ast.parse(text, path)
    except (SyntaxError, ValueError):
        return None
    try:
        python_name = module_common._get_ansible_module_fqn(path)
    except ValueError:
        python_name = f"ansible.legacy.{name}"
    return Source(python_name, compile(tree, path, "exec", dont_inherit=True), api.core.module_profile(tree))


def run(call: ModuleCall, folder: str) -> tuple[int, str, str]:
    """Runs the module, and returns its exit code, stdout and stderr."""
    # Tell the server that this module is in use, so that it can preload it.
    if call.source.name not in sys.modules and not cache.get(("module", call.source.name)):
        cache.put(("module", call.source.name), True)
    main = types.ModuleType("__main__")
    vars(main).update(
        __file__=call.source.code.co_filename,
        __package__=call.source.name.rpartition(".")[0],
        _module_fqn=call.source.name,
    )
    code: object = 0
    with (
        process_state_restored(),
        _module_globals(call, main),
        _captured(1, "stdout") as out,
        _captured(2, "stderr") as err,
    ):
        os.chdir(folder)
        os.environ.update({"PWD": folder, **call.environment})
        try:
            try:
                exec(call.source.code, vars(main))
            except Exception as error:
                api.core.end_module(error, call.source.profile)
            api.core.end_module(None, call.source.profile)
        except SystemExit as exit_status:
            code = exit_status.code or 0
    if not isinstance(code, int):
        return 1, out.getvalue(), f"{err.getvalue()}{code}\n"
    return code, out.getvalue(), err.getvalue()


@contextlib.contextmanager
def _captured(descriptor: int, name: str) -> Iterator[io.StringIO]:
    """Captures stdout or stderr. The yielded buffer is filled when the block ends.

    It uses a real file, because a module may pass the descriptor to a subprocess.
    """
    text, stream, original = io.StringIO(), getattr(sys, name), os.dup(descriptor)
    in_memory = hasattr(os, "memfd_create")  # conda's Python lacks it
    with open(os.memfd_create(name), "rb") if in_memory else tempfile.TemporaryFile() as file:  # noqa: PTH123
        os.dup2(file.fileno(), descriptor)
        try:
            with open(descriptor, "w", encoding="utf-8", errors="surrogateescape", closefd=False) as writer:
                setattr(sys, name, writer)
                yield text
        finally:
            setattr(sys, name, stream)
            os.dup2(original, descriptor)
            os.close(original)
        file.seek(0)
        text.write(file.read().decode(errors="surrogateescape"))


@contextlib.contextmanager
def process_state_restored() -> Iterator[None]:
    folder, umask = os.getcwd(), os.umask(0o077)  # noqa: PTH109
    os.umask(umask)
    variables: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]  # compared without decoding
    before = dict(variables)
    try:
        yield
    finally:
        os.chdir(folder)
        os.umask(umask)
        for name in variables.keys() - before.keys():
            del os.environb[name]
        os.environb.update(before.items() - variables.items())


@contextlib.contextmanager
def _module_globals(call: ModuleCall, main: types.ModuleType) -> Iterator[None]:
    module_utils_folders = filter(os.path.isdir, loader.module_utils_loader._get_paths(subdirs=False))
    replacements: list[tuple[Any, str, Any]] = [
        (basic, "_ANSIBLE_ARGS", call.parameters.encode()),
        *api.core.module_globals(call.source.profile),
        (ansible.module_utils, "__path__", [*module_utils_folders, *ansible.module_utils.__path__]),
        (sys, "argv", [main.__file__]),
    ]
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in replacements]
    real_main, sys.modules["__main__"] = sys.modules["__main__"], main
    for owner, name, value in replacements:
        setattr(owner, name, value)
    try:
        yield
    finally:
        sys.modules["__main__"] = real_main
        for owner, name, value in originals:
            setattr(owner, name, value)
