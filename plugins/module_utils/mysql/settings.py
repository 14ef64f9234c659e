"""Server settings as lines of my.cnf, and the statements that read and change them on a running server.

A pod starts its server with the lines in its annotation SETTINGS. When the spec changes, the operator sets what it can
online, and rewrites that annotation to match. It then notes in the annotation APPLIED which settings it has worked on
(`of`), which of them wait for a `restart`, and the checksum of the `values` that the server reported afterwards. The
server rounds and rewords many values, so only that checksum shows a change by hand.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping

from ..kube.manifests import checksum_of
from .client import NoAnswer, ServerError, Session

Value = str | int | float
Settings = dict[str, Value]

SETTINGS, APPLIED = "rolecall.dev/settings", "rolecall.dev/settings-applied"

_VARIABLES = {"default_time_zone": "time_zone"}
_SWITCHES = ("optimizer_switch", "optimizer_trace", "optimizer_trace_features")  # SET changes only the flags it names
_NOT_ONLINE = ("tls_version",)  # SET succeeds, and has no effect
# A starting server computes these, and SET ... = DEFAULT gives another value.
_COMPUTED = (
    "host_cache_size",
    "innodb_io_capacity_max",
    "innodb_log_writer_threads",
    "innodb_parallel_read_threads",
    "table_definition_cache",
    "table_open_cache",
    "temptable_max_ram",
    "thread_cache_size",
)


def as_lines(settings: Mapping[str, Value]) -> str:
    """JSON and my.cnf quote text alike, if it has no control characters."""
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in sorted(settings.items()))


def from_lines(text: str) -> Settings:
    """Leaves out what `as_lines` cannot have written, since a person can edit an annotation."""
    settings = {}
    for name, _, value in (line.partition(" = ") for line in text.split("\n")):
        try:
            settings[name] = json.loads(value)
        except ValueError:
            continue
    return {name: value for name, value in settings.items() if name.isidentifier() and isinstance(value, Value)}


def variable(name: str) -> str:
    return _VARIABLES.get(name, name)


def assignment(name: str, value: Value | None) -> str:
    """Returns the part of a SET statement for one setting. Text is in hexadecimal, which every sql_mode reads alike."""
    if isinstance(value, str):
        text = f"default,{value}" if name in _SWITCHES else value
        return f"GLOBAL `{variable(name)}` = _utf8mb4 X'{text.encode().hex()}'"
    return f"GLOBAL `{variable(name)}` = {'DEFAULT' if value is None else value}"


def values_checksum(session: Session, names: Collection[str]) -> str | None:
    if not names:
        return None
    rows = session.rows("SHOW GLOBAL VARIABLES WHERE Variable_name IN %s", list(map(variable, names)))
    return checksum_of({row["Variable_name"]: row["Value"] for row in rows})


def apply_settings(session: Session, has: Settings, wanted: Settings) -> Settings:
    """Sets all that can be set online, and returns the settings that the server has afterwards."""
    # A removal comes first, because that of a collation also changes the character set.
    names = [*sorted(has.keys() - wanted.keys()), *sorted(wanted)]
    names = [name for name in names if name not in _NOT_ONLINE and (name in wanted or name not in _COMPUTED)]
    # One setting may limit another, as innodb_io_capacity_max does, so those that were objected to get a second try.
    doubtful = [name for name in names if _set(session, name, wanted.get(name)) != "done"]
    failed = [name for name in doubtful if _set(session, name, wanted.get(name)) == "refused"]
    done = set(names) - set(failed)
    return {name: has[name] for name in has.keys() - done} | {name: wanted[name] for name in wanted.keys() & done}


def _set(session: Session, name: str, value: Value | None) -> str:
    try:
        session.rows(f"SET {assignment(name, value)}")
    except ServerError as error:
        if isinstance(error, NoAnswer) or error.cause or not error.code:
            raise
        return "refused"
    if not (warnings := session.rows("SHOW WARNINGS")):
        return "done"
    # A large buffer pool cannot shrink below 1 GiB online, and says so only in a warning.
    return "refused" if any("Cannot update" in each["Message"] for each in warnings) else "warned"
