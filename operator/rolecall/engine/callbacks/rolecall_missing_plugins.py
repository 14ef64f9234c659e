"""Prints the name of the missing plugin that made a task fail, when `no_log` hides Ansible's own message.

Ansible censors the message before any callback sees it, and where it does so differs between versions. So the name is
recorded when the exception is created, in whichever process that happens. The rest of the message is not kept.
"""

import contextlib
import functools
import mmap
import os
import re
from pathlib import Path
from typing import Any

import jinja2
from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase

from rolecall.engine import missing_plugins

_MAX_FILE_BYTES = 2**20
_shared: list[mmap.mmap] = []  # holds "kind:name" in memory that the run's worker processes share


def _record_on_creation(error: type[Exception]) -> None:
    original_init = error.__init__

    @functools.wraps(original_init)
    def init_and_record(self: Exception, *arguments: Any, **options: Any) -> None:
        original_init(self, *arguments, **options)
        message = self.args[0] if self.args else None
        if _shared and isinstance(message, str) and (plugin := missing_plugins.in_message(message, at_start=True)):
            _write(f"{plugin.kind}:{plugin.name}")

    error.__init__ = init_and_record  # type: ignore[method-assign,assignment]


def _write(note: str) -> None:
    _shared[0][:] = note.encode()[: len(_shared[0])].ljust(len(_shared[0]))


def _appears_in_role_files(name: str, task: Any) -> bool:
    """Whether the name is written in the role's files, and so is safe to print.

    A computed name may be a secret: in `selectattr('user', password)`, Ansible takes the password for the name of a
    test.
    """
    word = re.compile(rb"(?<![\w.])(with_)?%s(?![\w.])" % re.escape(name.encode()))
    for top in task.get_search_path():
        for folder, folders, files in os.walk(top):
            folders[:] = [each for each in folders if not each.startswith(".")]
            for file in filter(Path.is_file, (Path(folder, each) for each in files)):
                with contextlib.suppress(OSError):
                    if file.stat().st_size < _MAX_FILE_BYTES and word.search(file.read_bytes()):
                        return True
    return False


_record_on_creation(AnsibleError)
_record_on_creation(jinja2.TemplateError)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_missing_plugins"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        _shared[:] = [mmap.mmap(-1, 256)]
        _write("no task yet")

    @property
    def disabled(self) -> bool:
        """True while nothing is recorded, because 2.18 copies every result for each enabled callback."""
        return _shared[0][:1] == b" "

    @disabled.setter
    def disabled(self, _: bool) -> None:
        """Ignores the value that the base class assigns."""

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool = False) -> None:
        _write("")

    v2_playbook_on_handler_task_start = v2_playbook_on_task_start

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        """Runs after ansible-runner's callback, so the printed line follows the task's failure event."""
        kind, _, name = _shared[0][:].decode(errors="replace").strip().partition(":")
        if not name or ignore_errors:
            return
        task, task_result = (result.task, result.result) if hasattr(result, "task") else (result._task, result._result)
        if any("censored" in each for each in (task_result, *task_result.get("results", ())) if hasattr(each, "keys")):
            is_public = missing_plugins.is_full_name(name) or _appears_in_role_files(name, task)
            self._display.display(missing_plugins.note(missing_plugins.Plugin(kind, name if is_public else "")))
