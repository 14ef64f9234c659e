"""Lets a module start a command without copying the run's process.

Why: `run_command` always gives `Popen` a function to call in the child, which rules out vfork. A fork of a warm Ansible
costs more than most commands do, and gathering facts runs about twenty.

Guard: only Ansible's own function is replaced, when all that it would do is to set the umask, as `Popen` can too.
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
