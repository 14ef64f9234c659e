"""`python -m rolecall_jobs COMMAND`, with the request in ROLECALL_REQUEST.

The result or the error message becomes the container's termination message, where the role reads it.
"""

import json
import os
import pkgutil
import resource
import signal
import sys
import time
from pathlib import Path

from rolecall_jobs import holds, reading, writing
from rolecall_jobs.context import Context, Result
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.request import Request

# Given as strings, so that a Job imports only its own store's client library.
COMMANDS = {
    "etcd-backup": "rolecall_jobs.etcd.commands:backup",
    "etcd-publish": "rolecall_jobs.etcd.commands:publish",
    "etcd-fetch": "rolecall_jobs.etcd.commands:fetch",
    "etcd-confirm": "rolecall_jobs.etcd.commands:confirm",
    "redis-backup": "rolecall_jobs.redis.commands:backup",
    "redis-check": "rolecall_jobs.redis.commands:check",
    "redis-load": "rolecall_jobs.redis.commands:load",
    "find": "__main__:find",
    "delete": "__main__:delete",
}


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


def delete(context: Context) -> Result:
    """Deletes a backup's files, once no restore has a hold on them."""
    folder = context.request.place.path
    while holds.is_held(context.storage, folder):
        print(f"Waiting for a restore that reads {context.storage.url(folder)}.", flush=True)
        time.sleep(5)
    writing.remove(context.storage, folder, context.draft.published())
    return {}


def _run(command: str, context: Context) -> Result:
    """Runs a command, and releases its holds (see holds.py) unless the backup will be read again.

    It will be read again by the retry after a temporary failure, and by the restore that follows a check.
    """
    try:
        result: Result = pkgutil.resolve_name(COMMANDS[command])(context)
    except PermanentError:
        context.release()
        raise
    if not command.endswith("-check"):
        context.release()
    return result


def _stop(*_: object) -> None:
    raise JobError("The Job was stopped: it passed its deadline, or its pod was deleted.")


def main() -> int:
    if len(sys.argv) != 2 or sys.argv[1] not in COMMANDS:
        sys.exit(f"Name one command: {', '.join(COMMANDS)}")
    signal.signal(signal.SIGTERM, _stop)
    os.umask(0o007)  # later Jobs in the volume's group must be able to prune these files
    try:
        context = Context.of(Request.model_validate_json(os.environ["ROLECALL_REQUEST"]))
        message, status = json.dumps(_run(sys.argv[1], context)), 0
    except JobError as error:
        message, status = str(error)[:1500], error.exit_status
    print(f"{message}\nMost memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB")
    Path("/dev/termination-log").write_text(message)
    return status


if __name__ == "__main__":
    sys.exit(main())
