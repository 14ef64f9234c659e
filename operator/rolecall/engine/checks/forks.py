"""Makes each call in a fork, since a module takes its process for its own: its arguments, its output and its exit."""

import contextlib
import io
import json
import math
import os
import shutil
import signal
import sys
import tempfile
import types
from pathlib import Path
from typing import Any, NoReturn

import psutil
from ansible.module_utils import basic

from rolecall.engine import supervisor
from rolecall.engine.checks.check import Check, Difference, difference
from rolecall.engine.checks.loading import LoadedModule
from rolecall.engine.checks.replies import Replies


class Forks:
    def __init__(self, module: LoadedModule, replies: Replies, folder: Path) -> None:
        self._module, self._replies, self._folder = module, replies, folder
        self._checks: dict[int, Check] = {}
        self._children: dict[int, int] = {}  # the check of each PID that is not reaped yet

    def add(self, number: int, check: Check) -> None:
        self._checks[number] = check

    def call(self, number: int) -> None:
        self._reap()
        if not (pid := os.fork()):
            self._call_and_exit(number)
        self._children[pid] = number

    def drop(self, number: int) -> None:
        """Kills its call, if one is under way, and whatever that has started."""
        del self._checks[number]
        self._reap()
        for pid in [pid for pid, each in self._children.items() if each == number]:
            _kill_tree(pid)

    def close(self) -> None:
        for number in list(self._checks):
            self.drop(number)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                self._children.pop(pid, None)

    def _call_and_exit(self, number: int) -> NoReturn:
        try:
            supervisor.adopt_orphans()  # so that one that detaches is still found
            check, scratch = self._checks[number], self._folder / str(number) / "tmp"
            signal.alarm(math.ceil(check.timeout) + 1)  # in case the server is killed, and so cannot end it
            try:
                found = difference(check, _result(self._module, check, scratch))
            except Exception as error:
                found = Difference(failure=f"{type(error).__name__}: {error}")
            shutil.rmtree(scratch, ignore_errors=True)
            self._replies.send(number, found)
            supervisor.kill_descendants()
        finally:
            os._exit(1)


def _kill_tree(pid: int) -> None:
    """The fork is stopped first and killed last, so that it starts no process and keeps those that it has."""
    with contextlib.suppress(psutil.Error):
        fork = psutil.Process(pid)
        fork.suspend()
        for process in [*fork.children(recursive=True), fork]:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _result(module: LoadedModule, check: Check, scratch: Path) -> dict[str, Any]:
    scratch.mkdir(exist_ok=True)
    tempfile.tempdir = None
    os.environ.update({"TMPDIR": str(scratch), **check.environment})
    internal = {"check_mode": check.check_mode, "module_name": module.name, "tmpdir": str(scratch), "no_log": True}
    arguments = {**check.args, **{f"_ansible_{name}": value for name, value in internal.items()}}
    vars(basic).update(_ANSIBLE_ARGS=json.dumps({"ANSIBLE_MODULE_ARGS": arguments}).encode(), _ANSIBLE_PROFILE="legacy")
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=module.code.co_filename, __package__=module.package)
    sys.argv, output = [module.code.co_filename], io.StringIO()
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(output):
        exec(module.code, vars(main))
    result = [line for line in output.getvalue().split("\n") if line.startswith("{")]
    return dict(json.loads(result[-1])) if result else {"failed": True, "msg": "it ended without a result"}
