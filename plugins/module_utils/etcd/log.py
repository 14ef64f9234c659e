"""What an etcd that has crashed says in its log."""

from __future__ import annotations

import re
from typing import Any

from ..crashes import lacks_resources

EMPTY, OLDER, CORRUPT = (
    "its volume is empty",
    "its volume has an older state than it acknowledged",
    "its volume is corrupt",
)
UNREADABLE = "it cannot read its volume"

_FATAL_LINE = re.compile(
    r'^(panic:|fatal error:|unexpected fault address|.*"level":"(fatal|panic)"|\S+ \S+ C \|)', re.M
)
# The first that matches counts. A wrong user or mount also makes a volume unreadable, so that comes before the rest.
_CAUSES = {
    UNREADABLE: r"(/var/lib/etcd|data dir).*(permission denied|input/output error|read-only file system)",
    EMPTY: r"find local name",
    OLDER: r"tocommit|raftLog\)\.commitTo",
    CORRUPT: r"crc mismatch|invalid database|max entry size limit exceeded|cannot use none as id|\bwal(pb)?: |\bsnap: "
    r"|failed to (open database|recover v3 backend|(open|read) WAL)|(open|read) wal error|data inconsistency"
    r"|/var/lib/etcd.*(is|not) a directory"
    r"|backend\.newBackend|/bbolt\.|mvcc\.\(\*store\)\.restore|mvcc\.restoreChunk|raft\.(newRaft|newLog)",
}
# Also in the trace of a member that the data did not kill, such as one that refuses the data of a newer version.
_NOT_THE_VOLUME = r"cannot be downgraded|invalid downgrade|storage schema|^SIG[A-Z]+: "


def crash_cause(log: str) -> dict[str, Any]:
    """`damage` says what is wrong with the volume, if anything. `starved` means a lack of disk, memory or files."""
    fatal = _fatal_part(log)
    if lacks_resources(fatal):
        return {"damage": None, "starved": True}
    causes = {} if re.search(_NOT_THE_VOLUME, fatal, re.M) else _CAUSES
    return {"damage": next((why for why, words in causes.items() if re.search(words, fatal)), None), "starved": False}


def _fatal_part(log: str) -> str:
    """The fatal message and the stack that failed. Earlier warnings and the other goroutines prove nothing."""
    if found := _FATAL_LINE.search(log):
        return "\n\ngoroutine ".join(log[found.start() :].split("\n\ngoroutine ")[:2])
    # The pod's status may have cut the start of the message off.
    return "\n".join(re.findall(r"find local name|tocommit|crc mismatch|invalid database", log[-2048:]))
