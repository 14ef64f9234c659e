"""Lets a module start a command with vfork, which does not copy the run's process.

Why: `run_command` always passes `preexec_fn` to `Popen`, which rules out vfork. Forking a process that has Ansible
loaded costs more than most commands do, and gathering facts runs about twenty commands.

Guard: `preexec_fn` is dropped only if it is Ansible's function that just sets the umask, which `Popen` can do itself.
"""

import inspect
import subprocess
import types
from typing import Any

from ansible.module_utils import basic


def install() -> None:
    basic.subprocess = types.SimpleNamespace(**{**vars(subprocess), "Popen": _popen})


def _popen(*arguments: Any, preexec_fn: Any = None, **options: Any) -> Any:
    if preexec_fn and preexec_fn.__code__.co_freevars == ("umask",) and preexec_fn.__code__.co_names == ("os", "umask"):
        options["umask"] = inspect.getclosurevars(preexec_fn).nonlocals["umask"] or -1
    else:
        options["preexec_fn"] = preexec_fn
    return subprocess.Popen(*arguments, **options)
