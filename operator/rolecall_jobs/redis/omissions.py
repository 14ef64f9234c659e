"""Finds what an RDB holds that a restore would not copy.

A restore copies functions, and each key with DUMP and RESTORE. That leaves out whatever a module keeps outside keys,
and the compaction rules of a time series.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from rolecall_jobs.redis.nodes import NodeConnection
from rolecall_jobs.redis.rdb import RdbCheck, module_data
from rolecall_jobs.redis.scratch import Scratch

_BATCH = 1000
_NAMES_SHOWN = 5
_SEARCH_INDEX_TYPES = {"ft_index0", "Vk-Search"}


class Omissions:
    """Collects omissions over all files of a backup. Create it before the scratch server has loaded a file."""

    def __init__(self, server: Scratch) -> None:
        self._server, self._link = server, server.link
        self._modules = {_fields(module)[b"name"] for module in self._link.call("MODULE", "LIST")}
        self._empty_server_data = module_data(server.save())  # Some modules write a record even with nothing to keep.
        self._libraries: dict[bytes, bytes] = {}
        self._found: dict[str, dict[str, None]] = {}

    def inspect(self, rdb: RdbCheck, databases: Iterable[int]) -> None:
        """Inspect the file that the scratch server has loaded. This may delete its keys from that server."""
        databases, indexes = sorted({0, *databases}), []
        self._add("one version of the function libraries that differ between its files", self._differing())
        for database in databases:
            self._link.call("SELECT", database)
            if b"search" in self._modules:
                indexes += self._link.call("FT._LIST")
            if b"timeseries" in self._modules:
                self._add("the compaction rules of the time series", self._series_with_rules())
        self._add("the search indexes", indexes)
        if rdb.may_have_module_data:
            types = self._types_with_data(databases) - (_SEARCH_INDEX_TYPES if indexes else set())
            self._add("the data outside keys of the module types", [each.encode() for each in sorted(types)])

    def describe(self) -> str:
        """Describe the omissions for a message. The result is empty if a restore would copy everything."""
        return "; ".join(f"{what} ({_name_list(list(names))})" for what, names in self._found.items())

    def _add(self, what: str, names: Iterable[bytes]) -> None:
        for name in names:
            self._found.setdefault(what, {})[name[:80].decode(errors="backslashreplace")] = None

    def _differing(self) -> Iterator[bytes]:
        for library in map(_fields, self._link.call("FUNCTION", "LIST", "WITHCODE")):
            name, code = library[b"library_name"], library[b"library_code"]
            if self._libraries.setdefault(name, code) != code:
                yield name

    def _series_with_rules(self) -> Iterator[bytes]:
        for keys in _scan(self._link, "TYPE", "TSDB-TYPE"):
            yield from (key for key in keys if _fields(self._link.call("TS.INFO", key))[b"rules"])

    def _types_with_data(self, databases: list[int]) -> set[str]:
        """Return the module types that still have data after all keys and functions are deleted.

        This does not use FLUSHALL, because modules drop their own data on that too.
        """
        for database in databases:
            self._link.call("SELECT", database)
            for keys in _scan(self._link):
                self._link.call("DEL", *keys)
        self._link.call("FUNCTION", "FLUSH")
        return {name for name, _ in module_data(self._server.save()) - self._empty_server_data}


def _scan(link: NodeConnection, *options: str) -> Iterator[list[bytes]]:
    cursor = None
    while cursor != b"0":
        cursor, keys = link.call("SCAN", cursor or 0, "COUNT", _BATCH, *options)
        if keys:
            yield keys


def _fields(reply: list[Any]) -> dict[bytes, Any]:
    return dict(zip(reply[::2], reply[1::2], strict=True))


def _name_list(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
