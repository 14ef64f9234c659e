"""Reads from a server's log why it did not start."""

from __future__ import annotations

import re
from typing import Any

from ..crashes import lacks_resources

AOF, NODES_CONF = "append-only file", "nodes.conf"

# Each row is the damaged file, whether the damage is certain, and a pattern in the log. The first match wins. The
# uncertain errors can also have other causes, such as an image without a module that the data needs, or a different
# user in podTemplate.
_DAMAGE = (
    (NODES_CONF, True, r"corrupted cluster config file|Unknown flag in \w* ?cluster config|nodes\.conf is missing"),
    (AOF, False, r"Unknown command '.*' reading the append only file|contains (AUX )?module data"),
    (AOF, False, r"Error reading the append only file \S+, error: "),  # Valkey, for a command that it cannot run
    (NODES_CONF, False, r"Can't open \S+ in order to acquire a lock|cluster node config (from|file stat)"),
    (AOF, False, r"(append|AOF).*(Permission denied|Input/output error|Read-only file system)"),
    (
        AOF,
        True,
        r"(Bad file format|Unexpected end of file|Unrecoverable error) reading the append only file"
        r"|FATAL AOF MANIFEST FILE ERROR|Unable to obtain the AOF file|the truncated file is not the last file"
        r"|Error reading the RDB (base file|preamble)|Internal error in RDB reading|Wrong RDB checksum"
        r"|The append log file .* doesn't exist|(append|AOF).*(Is|Not) a directory|The append-only file is incomplete",
    ),
    (NODES_CONF, False, r"\(clusterLoadConfig\+"),
    (AOF, False, r"\(loadAppendOnlyFiles\+"),
)


def refused_setting(log: str) -> str | None:
    """Return the configuration line that the server rejected, with its reason."""
    if "AOF MANIFEST FILE ERROR" in log:  # That error quotes a line in the same format.
        return None
    # Redis 8 assumes that an unknown setting belongs to a module, and fails only after it has loaded the modules.
    if unknown := re.search(r"Unresolved Configuration\(s\) Detected:\n.*>>> '(.*)'", log):
        return f"{unknown[1]} (no such setting)"
    if refused := re.search(r">>> '(.*)'\n(.*)", log):
        return f"{refused[1]} ({refused[2]})"
    if rule := re.search(r"Error loading ACL rule (.*)", log):
        return f"the ACL rule {rule[1]}"
    return None


def data_is_too_new(log: str) -> bool:
    return bool(re.search(r"Can't handle RDB format version [1-9]\d\b", log))


def damage(log: str) -> dict[str, Any] | None:
    """Return which `file` kept the server from starting, and whether it is `certain` that the file is at fault."""
    before_report = log.partition("------ INFO OUTPUT")[0]  # The rest of a crash report always mentions memory.
    if "Ready to accept connections" in log or data_is_too_new(log) or lacks_resources(before_report):
        return None
    return next(({"file": file, "certain": sure} for file, sure, words in _DAMAGE if re.search(words, log)), None)
