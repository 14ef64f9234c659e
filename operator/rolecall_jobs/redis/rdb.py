"""Checks RDB files. An RDB is a header, entries, an end mark, and a CRC-64 of all that."""

import re
import string

import anycrc

_CRC = 8
_HEAD = 256

# The start of a module's own data: its opcode, the 64-bit ID of a module type, and whether it precedes the keys.
_MODULE_DATA = re.compile(rb"\xf7\x81(.{8})\x02[\x01\x02]", re.DOTALL)
_MODULE_DATA_BYTES = 12
_NAME_CHARACTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"

_crc64 = anycrc.Model("CRC64-REDIS").calc


class RdbCheck:
    """Checks an RDB that is written to it in chunks, without holding the file in memory."""

    def __init__(self) -> None:
        self._crc = 0
        self._head = self._tail = self._last = self._recent = b""
        self.may_have_module_data = False  # only "may", because a value can contain the same bytes

    def write(self, data: bytes) -> None:
        self._head += data[: max(0, _HEAD - len(self._head))]
        window = self._recent + data
        self.may_have_module_data = self.may_have_module_data or bool(_MODULE_DATA.search(window))
        self._recent = window[-_MODULE_DATA_BYTES:]
        data = self._tail + data
        body, self._tail = data[:-_CRC], data[-_CRC:]
        if body:
            self._crc, self._last = _crc64(body, self._crc), body[-1:]

    def problem(self) -> str | None:
        if not re.match(rb"REDIS\d{4}|VALKEY\d{3}", self._head):
            return "is not an RDB file"
        recorded = int.from_bytes(self._tail, "little")  # 0 under `rdbchecksum no`
        whole = self._last == b"\xff" and recorded in (0, self._crc)
        return None if whole else "is damaged: it is truncated, or does not match its own checksum"

    @property
    def writer(self) -> str:
        """The server that wrote the file, such as "redis 8.8.0"."""
        found = re.search(rb"(redis|valkey)-ver.([\d.]+)", self._head, re.DOTALL)
        return b" ".join(found.groups()).decode() if found else "an unknown version"


def module_data(rdb: bytes) -> set[tuple[str, bytes]]:
    """Return the data that modules keep outside keys, with each type's name. The RDB must have no keys or functions."""
    starts = list(_MODULE_DATA.finditer(rdb))
    ends = [found.start() for found in starts[1:]] + [len(rdb) - 1 - _CRC]
    return {(_type_name(found[1]), rdb[found.start() : end]) for found, end in zip(starts, ends, strict=False)}


def _type_name(module_id: bytes) -> str:
    """Decode a module type ID: nine characters of six bits each, then ten bits for a version."""
    number = int.from_bytes(module_id, "big") >> 10
    return "".join(_NAME_CHARACTERS[number >> shift & 63] for shift in range(48, -1, -6))
