"""The format of an RDB: a header, entries, an end mark, and a CRC-64 of all that."""

import re

import anycrc

_CRC = 8
_HEAD = 256
_crc64 = anycrc.Model("CRC64-REDIS").calc


class RdbCheck:
    def __init__(self) -> None:
        self._crc = 0
        self._head = self._tail = self._last = b""

    def write(self, data: bytes) -> None:
        self._head += data[: max(0, _HEAD - len(self._head))]
        data = self._tail + data
        body, self._tail = data[:-_CRC], data[-_CRC:]
        if body:
            self._crc, self._last = _crc64(body, self._crc), body[-1:]

    def problem(self) -> str | None:
        if not re.match(rb"REDIS\d{4}|VALKEY\d{3}", self._head):
            return "is not an RDB file"
        recorded = int.from_bytes(self._tail, "little")  # 0 under `rdbchecksum no`
        whole = self._last == b"\xff" and recorded in (0, self._crc)
        return None if whole else "is damaged: it is cut short, or does not match its own checksum"

    @property
    def writer(self) -> str:
        """Such as "redis 8.8.0"."""
        found = re.search(rb"(redis|valkey)-ver.([\d.]+)", self._head, re.DOTALL)
        return b" ".join(found.groups()).decode() if found else "an unknown version"
