"""Makes the calls of one module, until its standard input closes. Usage: `server FOLDER MODULE_AS_JSON`.

Each line of input is a request: ["add", ID, CHECK, KUBECONFIG], ["call", ID] or ["drop", ID]. Each line of output is
[ID, DIFFERENCE], after a first one that says that the module is loaded.
"""

import contextlib
import json
import os
import resource
import shutil
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rolecall.engine import supervisor
from rolecall.engine.checks import loading
from rolecall.engine.checks.check import Check, Module
from rolecall.engine.checks.forks import Forks
from rolecall.engine.checks.replies import Replies
from rolecall.engine.checks.threads import Threads

_MOST_OPEN_FILES = 2**20


def serve(folder: Path, module: Module) -> None:
    requests, replies = _private_streams()
    supervisor.limit_memory(str(folder))
    _allow_many_connections()
    loaded = loading.load(module)
    calls = Threads(loaded.answers, replies) if loaded.answers else Forks(loaded, replies, folder)
    replies.send_ready()
    with contextlib.closing(calls):
        for line in requests:
            match json.loads(line):
                case ["add", _, _, _] if loaded.is_outdated():
                    return  # the operator starts a new process
                case ["add", number, check, kubeconfig]:
                    calls.add(number, _with_kubeconfig(Check.from_json(check), kubeconfig, folder / str(number)))
                case ["call", number]:
                    calls.call(number)
                case ["drop", number]:
                    calls.drop(number)
                    shutil.rmtree(folder / str(number), ignore_errors=True)


def _private_streams() -> tuple[Iterable[bytes], Replies]:
    """Moves the requests and replies off the standard streams, which modules read and write."""
    requests, replies = os.fdopen(os.dup(0), "rb"), Replies(os.dup(1))
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    return requests, replies


def _allow_many_connections() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_OPEN_FILES if most == resource.RLIM_INFINITY else most, most))


def _with_kubeconfig(check: Check, kubeconfig: object, folder: Path) -> Check:
    folder.mkdir()
    (file := folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    ours = dict.fromkeys(("KUBECONFIG", "K8S_AUTH_KUBECONFIG"), str(file))
    return replace(check, environment={**ours, **check.environment})


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Module(*json.loads(sys.argv[2])))
    os._exit(0)  # without waiting for a thread that hangs
