"""Gives a module, inside this process, what it would have in a process of its own, and takes it all back afterwards."""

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

from rolecall.engine.warm import api, memory


@dataclass(frozen=True)
class Source:
    name: str
    code: types.CodeType
    profile: str


@dataclass(frozen=True)
class Call:
    source: Source
    parameters: str
    environment: Mapping[str, str]


_sources: dict[tuple[str, bytes], Source | None] = {}


def source(path: str, name: str) -> Source | None:
    """None for a module that needs Ansible's own way of running it."""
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


def run(call: Call, folder: str) -> tuple[int, str, str]:
    """The exit code, the standard output and the standard error."""
    if call.source.name not in sys.modules and not memory.recall(("module", call.source.name)):
        memory.remember(("module", call.source.name), True)
    main = types.ModuleType("__main__")
    vars(main).update(
        __file__=call.source.code.co_filename,
        __package__=call.source.name.rpartition(".")[0],
        _module_fqn=call.source.name,
    )
    code: object = 0
    with (
        process_state_restored(),
        _as_module_side(call, main),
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
    """A real file, since a module may hand it to a command. The text is there when the block ends."""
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
def _as_module_side(call: Call, main: types.ModuleType) -> Iterator[None]:
    own_utilities = [path for path in loader.module_utils_loader._get_paths(subdirs=False) if Path(path).is_dir()]
    replacements: list[tuple[Any, str, Any]] = [
        (basic, "_ANSIBLE_ARGS", call.parameters.encode()),
        *api.core.module_globals(call.source.profile),
        (ansible.module_utils, "__path__", [*own_utilities, *ansible.module_utils.__path__]),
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
