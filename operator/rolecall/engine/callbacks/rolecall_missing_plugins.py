"""Names the plugin for lack of which a task has failed, where `no_log` hides Ansible's own message.

The message is censored before any callback sees it, in a place that moves with each version. So the name is taken
when the error is made, in whichever fork that is, and nothing else of the message is kept.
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

_LONGEST_FILE = 2**20
_noted: list[mmap.mmap] = []  # once a run has begun. Its forks share this memory


def _note_when_made(error: type[Exception]) -> None:
    make = error.__init__

    @functools.wraps(make)
    def noting(self: Exception, *arguments: Any, **options: Any) -> None:
        make(self, *arguments, **options)
        message = self.args[0] if self.args else None
        if _noted and isinstance(message, str) and (plugin := missing_plugins.in_message(message, at_start=True)):
            _write(f"{plugin.kind}:{plugin.name}")

    error.__init__ = noting  # type: ignore[method-assign,assignment]


def _write(note: str) -> None:
    _noted[0][:] = note.encode()[: len(_noted[0])].ljust(len(_noted[0]))


def _is_spelt_out(name: str, task: Any) -> bool:
    """In `selectattr('user', password)`, what Ansible takes for the name of a test is a secret."""
    word = re.compile(rb"(?<![\w.])(with_)?%s(?![\w.])" % re.escape(name.encode()))
    for top in task.get_search_path():
        for folder, folders, files in os.walk(top):
            folders[:] = [each for each in folders if not each.startswith(".")]
            for file in filter(Path.is_file, (Path(folder, each) for each in files)):
                with contextlib.suppress(OSError):
                    if file.stat().st_size < _LONGEST_FILE and word.search(file.read_bytes()):
                        return True
    return False


_note_when_made(AnsibleError)
_note_when_made(jinja2.TemplateError)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_missing_plugins"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        _noted[:] = [mmap.mmap(-1, 256)]
        _write("no task yet")

    @property
    def disabled(self) -> bool:
        """While nothing is noted, since 2.18 copies each result for each callback that is not."""
        return _noted[0][:1] == b" "

    @disabled.setter
    def disabled(self, _: bool) -> None:
        """The base class sets it."""

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool = False) -> None:
        _write("")

    v2_playbook_on_handler_task_start = v2_playbook_on_task_start

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        """The callback that writes the events has had its turn already."""
        kind, _, name = _noted[0][:].decode(errors="replace").strip().partition(":")
        if not name or ignore_errors:
            return
        task, said = (result.task, result.result) if hasattr(result, "task") else (result._task, result._result)
        if any("censored" in each for each in (said, *said.get("results", ())) if hasattr(each, "keys")):
            is_public = missing_plugins.is_full_name(name) or _is_spelt_out(name, task)
            self._display.display(missing_plugins.note(missing_plugins.Plugin(kind, name if is_public else "")))
