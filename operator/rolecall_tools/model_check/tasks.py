"""Reads a file of Ansible tasks, keeps the line of each, and refuses what the interpreter would get wrong."""

import difflib
import functools
import importlib.util
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rolecall.config import yaml_document
from rolecall.errors import UsageError
from rolecall.util import safe_yaml
from rolecall_tools.model_check.content import Content

BUILTIN, OURS = "ansible.builtin.", "rolecall.ops."
IMPORTS = (f"{BUILTIN}import_tasks", f"{BUILTIN}import_role")
INCLUDES = (*IMPORTS, f"{BUILTIN}include_tasks", f"{BUILTIN}include_role")

_SECTIONS = ("block", "rescue", "always")
_INTERPRETED = {"name", "when", "vars", "loop", "with_items", "loop_control", "register", "args", "ignore_errors"}
_INTERPRETED |= {"failed_when", *_SECTIONS}
# These change how a task connects, waits or is shown, but not what it does to a store.
_IGNORED = {
    "any_errors_fatal", "async", "become", "become_method", "become_user", "changed_when", "connection", "debugger",
    "delay", "delegate_to", "diff", "environment", "ignore_unreachable", "module_defaults", "no_log", "poll",
    "retries", "run_once", "throttle", "timeout", "until", "check_mode", "tags",
}  # fmt: skip
_UNSUPPORTED = {"action", "local_action", "notify", "collections", "delegate_facts"}


@dataclass(frozen=True, eq=False)
class Task:
    """A task or a block. A block has no `module`."""

    file: str
    line: int
    keywords: dict[str, Any]
    module: str  # fully qualified
    arguments: Any
    when: tuple[Any, ...]
    block: tuple["Task", ...]
    rescue: tuple["Task", ...]
    always: tuple["Task", ...]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def name(self) -> str:
        return str(self.keywords.get("name") or self.module)

    @property
    def role(self) -> str:
        return self.file.split("/")[1]

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place}: {problem}")


@functools.cache
def _document(path: Path, _text: bytes) -> yaml_document.Document:
    """The text is only part of the cache's key."""
    return yaml_document.read(path, of_watches=False)


def quickly_parsed(path: Path) -> Any:
    """Returns the data of a file whose lines are not needed."""
    return _parsed(path, path.read_bytes())


@functools.cache
def _parsed(path: Path, text: bytes) -> Any:
    try:
        return safe_yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError):
        return _document(path, text).data  # which explains the mistake


def load(content: Content, file: str) -> tuple[Task, ...]:
    path = content.path(file)
    assert path
    try:
        document = _document(path, path.read_bytes())
    except UsageError as error:
        raise UsageError(str(error).replace(str(path), file)) from None

    def tasks_at(entries: Any, location: yaml_document.Location) -> tuple[Task, ...]:
        if not isinstance(entries, list | None):
            raise UsageError(f"{file}:{document.lines.get(location, 1)}: write a list of tasks, each after `- `.")
        return tuple(task_at(entry, (*location, index)) for index, entry in enumerate(entries or []))

    def task_at(entry: Any, location: yaml_document.Location) -> Task:
        line = document.lines.get(location, 1)
        try:
            module, arguments = _action(content, entry)
        except ValueError as error:
            raise UsageError(f"{file}:{line}: {error}") from None
        sections = (tasks_at(entry.get(section), (*location, section)) for section in _SECTIONS)
        return Task(file, line, entry, module, arguments, as_tuple(entry.get("when")), *sections)

    return tasks_at(document.data, ())


def walk(tasks: Iterable[Task]) -> Iterator[Task]:
    """Yields the tasks in the order of the file, also those inside blocks."""
    for task in tasks:
        yield task
        yield from walk((*task.block, *task.rescue, *task.always))


def included_file(content: Content, task: Task, arguments: Any) -> str:
    """Returns the file that an include or import names. `arguments` are the task's, with templates evaluated."""
    if task.module.endswith("_role"):
        role, name = str(arguments.get("name")).removeprefix(OURS), str(arguments.get("tasks_from", "main"))
        candidates = [f"roles/{role}/tasks/{name}{suffix}" for suffix in ("", ".yml", ".yaml")]
        name = f"{name} of role {role}"
    else:
        name = str(arguments.get("file") if isinstance(arguments, dict) else arguments)
        folders = (posixpath.dirname(task.file), f"roles/{task.role}/tasks")
        candidates = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
    for candidate in candidates:
        if candidate.startswith("roles/") and content.path(candidate):
            return candidate
    raise task.error(f"the check finds no file {name} in the bundled roles or in yours. Correct the name.")


def as_tuple(value: Any) -> tuple[Any, ...]:
    return () if value is None else tuple(value) if isinstance(value, list) else (value,)


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), 1)
    return f" Did you mean {close[0]}?" if close else ""


def _action(content: Content, entry: Any) -> tuple[str, Any]:
    """Returns a task's module and its arguments. Raises ValueError."""
    if not isinstance(entry, dict):
        raise ValueError("a task is a mapping, such as `- name: ...`.")
    others = [str(key) for key in entry if key not in _INTERPRETED and key not in _IGNORED]
    if unsupported := [key for key in others if key in _UNSUPPORTED or key.startswith("with_")]:
        instead = "Use `loop`." if unsupported[0].startswith("with_") else "Write the task without it."
        raise ValueError(f"the check does not support `{unsupported[0]}`. {instead}")
    if entry.get("check_mode") or "never" in as_tuple(entry.get("tags")):
        raise ValueError("the check does not support `check_mode: true` or the tag `never`. Use `when`.")
    if not isinstance(entry.get("vars", {}), dict):
        raise ValueError("`vars` must be a mapping.")
    if len(others) != ("block" not in entry):
        hints = "".join(suggestion(key, _INTERPRETED | _IGNORED) for key in others if "." not in key)
        raise ValueError(f"a task needs one module or a block, but this has: {', '.join(others) or 'neither'}.{hints}")
    if not others:
        return "", None
    module, arguments = _qualified(content, others[0]), entry[others[0]]
    if isinstance(entry.get("args"), dict) and isinstance(arguments, dict | None):
        arguments = entry["args"] | (arguments or {})
    if module.endswith(("_role", ".set_fact", ".assert", ".hold")) and not isinstance(arguments, dict):
        raise ValueError(f"write the arguments of {module} as a YAML mapping.")
    if module in INCLUDES and isinstance(arguments, dict) and "apply" in arguments:
        raise ValueError("the check does not support `apply`. Put a block in the included file.")
    if module.endswith("_role") and module in INCLUDES:
        role = str(arguments.get("name"))
        if not (role.startswith(OURS) or "{{" in role or content.path(f"roles/{role}/tasks/main.yml")):
            return f"the role {role}", {}  # a role of the project or of another collection
    return module, {} if arguments is None else arguments


def _qualified(content: Content, written: str) -> str:
    name = written.removeprefix(BUILTIN).removeprefix("ansible.legacy.").removeprefix(OURS)
    if "." in name:
        return written
    if not written.startswith("ansible.") and content.path(f"plugins/modules/{name}.py"):
        return OURS + name
    if not written.startswith(OURS) and importlib.util.find_spec(f"ansible.modules.{name}"):
        return BUILTIN + name
    if written.startswith("k8s"):
        return f"kubernetes.core.{name}"
    ours = (OURS + Path(file).stem for file in content.names("plugins/modules/*.py"))
    known = [*ours, *INCLUDES]
    raise ValueError(f"there is no module {written}. Write its full name.{suggestion(written, known)}")
