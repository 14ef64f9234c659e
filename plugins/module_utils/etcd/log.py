"""Reads from the log of a crashed etcd whether its volume is the cause."""

from __future__ import annotations

import re
from typing import Any

from ..crashes import lacks_resources

EMPTY, OLDER, CORRUPT = (
    "its volume is empty",
    "its volume lacks writes that it had acknowledged",
    "its volume is corrupt",
)
UNREADABLE = "it cannot read its volume"

_FATAL_LINE = re.compile(
    r'^(panic:|fatal error:|unexpected fault address|.*"level":"(fatal|panic)"|\S+ \S+ C \|)', re.M
)
# The first match counts. UNREADABLE is first, so that a wrong user or mount is never taken for corruption.
_CAUSES = {
    UNREADABLE: r"(/var/lib/etcd|data dir).*(permission denied|input/output error|read-only file system)",
    EMPTY: r"find local name",
    OLDER: r"tocommit|raftLog\)\.commitTo",
    CORRUPT: r"crc mismatch|invalid database|max entry size limit exceeded|cannot use none as id|\bwal(pb)?: |\bsnap: "
    r"|failed to (open database|recover v3 backend|(open|read) WAL)|(open|read) wal error|data inconsistency"
    r"|/var/lib/etcd.*(is|not) a directory"
    r"|backend\.newBackend|/bbolt\.|mvcc\.\(\*store\)\.restore|mvcc\.restoreChunk|raft\.(newRaft|newLog)",
}
# With one of these in the log the volume is fine, even if the stack trace matches above: an older release has refused
# newer data, or a signal has killed the process.
_NOT_THE_VOLUME = r"cannot be downgraded|invalid downgrade|storage schema|^SIG[A-Z]+: "


def crash_cause(log: str) -> dict[str, Any]:
    """Returns `damage`, what is wrong with the volume or None, and `starved`, a lack of disk, memory or files."""
    fatal = _fatal_part(log)
    if lacks_resources(fatal):
        return {"damage": None, "starved": True}
    causes = {} if re.search(_NOT_THE_VOLUME, fatal, re.M) else _CAUSES
    return {"damage": next((why for why, words in causes.items() if re.search(words, fatal)), None), "starved": False}


def _fatal_part(log: str) -> str:
    """Returns the fatal message and the stack that failed. Earlier warnings and other goroutines prove nothing."""
    if found := _FATAL_LINE.search(log):
        return "\n\ngoroutine ".join(log[found.start() :].split("\n\ngoroutine ")[:2])
    # The termination message in a pod's status is truncated, and may lack the start of the fatal line.
    return "\n".join(re.findall(r"find local name|tocommit|crc mismatch|invalid database", log[-2048:]))
