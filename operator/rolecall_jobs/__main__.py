"""`python -m rolecall_jobs COMMAND`, with the request in ROLECALL_REQUEST.

COMMAND is `find`, `delete`, `send`, `receive`, or STORE-VERB: an entry of COMMANDS in STORE/commands.py.

The result or the error message becomes the container's termination message, where the role reads it.
"""

import importlib
import json
import os
import resource
import signal
import sys
import time
from pathlib import Path

from rolecall_jobs import holds, moving, reading, removing, writing
from rolecall_jobs.context import Command, Context, Result
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.request import VOLUME, Request


def find(context: Context) -> Result:
    """Searches for the data of a backup object that may have been re-created. The result is empty if there is none."""
    request, storage = context.request, context.storage
    assert request.backup
    backup = request.backup
    found = reading.earlier_backup(storage, request.place.path, request.store, backup.namespace, backup.name)
    if not (found and found.manifest):
        return {}
    ids = {"backup": found.manifest.backup.uid, "cluster": found.manifest.cluster.uid}
    return {"status": writing.describe(storage, found.path, found.manifest), "path": found.path, "ids": ids}


def taken_earlier(context: Context) -> Result:
    """The result of `find`, if a backup Job is asked to search first and another object has taken this backup."""
    request = context.request
    if not (request.search and request.backup and (found := find(context))):
        return {}
    return {} if found["ids"]["backup"] == request.backup.uid else found


def delete(context: Context) -> Result:
    """Deletes a backup's files, once no restore has a hold on them."""
    folder = context.request.place.path
    while holds.is_held(context.storage, folder):
        print(f"Waiting for a restore that reads {context.storage.url(folder)}.", flush=True)
        time.sleep(5)
    versions_stay = removing.remove(context.storage, folder, context.draft.published())
    return {"note": removing.VERSIONS_STAY} if versions_stay else {}


def commands(name: str) -> dict[str, Command]:
    """The commands of the store that `name` starts with. Only that store's client library is imported."""
    common: dict[str, Command] = {"find": find, "delete": delete, "send": moving.send, "receive": moving.receive}
    if (store := name.partition("-")[0]) not in stores():
        return common
    own = importlib.import_module(f"rolecall_jobs.{store}.commands").COMMANDS
    return common | {f"{store}-{verb}": command for verb, command in own.items()}


def stores() -> list[str]:
    return sorted(path.parent.name for path in Path(__file__).parent.glob("*/commands.py"))


def _run(command: str, context: Context) -> Result:
    """Runs a command, and releases its holds (see holds.py) unless the backup will be read again.

    It will be read again by the retry after a temporary failure, and by the restore that follows a check.
    """
    try:
        with moving.locked(VOLUME, alone=command == "send"):
            result = taken_earlier(context) or commands(command)[command](context)
    except PermanentError:
        context.release()
        raise
    if not command.endswith("-check"):
        context.release()
    return result


def _stop(*_: object) -> None:
    raise JobError("The Job was stopped: it passed its deadline, or its pod was deleted.")


def main() -> int:
    name = sys.argv[1] if len(sys.argv) == 2 else ""
    if name not in commands(name):
        sys.exit(f"Name one command: {', '.join(sorted({each for store in stores() for each in commands(store)}))}")
    signal.signal(signal.SIGTERM, _stop)
    os.umask(0o007)  # later Jobs in the volume's group must be able to prune these files
    try:
        context = Context.of(Request.model_validate_json(os.environ["ROLECALL_REQUEST"]))
        message, status = json.dumps(_run(name, context)), 0
    except JobError as error:
        message, status = str(error)[:1500], error.exit_status
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(f"{message}\nMost memory: {used.ru_maxrss // 1024} MiB. CPU: {used.ru_utime + used.ru_stime:.1f} s")
    Path("/dev/termination-log").write_text(message)
    return status


if __name__ == "__main__":
    sys.exit(main())
