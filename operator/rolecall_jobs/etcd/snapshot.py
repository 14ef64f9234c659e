"""Reads etcd's snapshot format: a bbolt database, followed by its SHA-256."""

import hashlib
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

_HASH = 32
_MAGIC = struct.pack("<I", 0xED0CDAED)
_PAGE_HEADER, _ELEMENT, _BRANCH = 16, 16, 1


class SnapshotCheck:
    """Checks a snapshot as it streams by. Pass every chunk to `write`, and then call `problem`."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()
        self._head = self._tail = b""
        self._size = 0

    def write(self, data: bytes) -> None:
        self._size += len(data)
        self._head += data[: max(0, 20 - len(self._head))]
        if len(data) < _HASH:
            data = self._tail + data
        else:
            self._digest.update(self._tail)
        self._digest.update(memoryview(data)[:-_HASH])
        self._tail = data[-_HASH:]

    def sha256(self) -> str:
        """The checksum of all that was written, which is the snapshot's own hash carried on over its last bytes."""
        whole = self._digest.copy()
        whole.update(self._tail)
        return whole.hexdigest()

    def problem(self) -> str | None:
        if self._head[16:] != _MAGIC:
            return "is not a snapshot of etcd"
        if self._size % 512 != _HASH:
            return "is damaged: it is cut short, or is a copy of member/snap/db and not from `etcdctl snapshot save`"
        return None if self._digest.digest() == self._tail else "is damaged: it does not match its own hash"


def data_version(file: Path) -> tuple[int, int] | None:
    """Returns the cluster version stored in an intact snapshot. Neither etcdctl nor etcdutl prints it."""
    for key, value in _bucket(file, b"cluster"):
        if key == b"clusterVersion":
            major, minor, _patch = value.split(b".")
            return int(major), int(minor)
    return None


def has_revisions(file: Path) -> bool:
    """Whether an intact snapshot holds a revision of any key."""
    return any(_bucket(file, b"key"))


def _bucket(file: Path, wanted: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yields the keys and values in a top-level bucket."""
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as data:
        (size,) = struct.unpack_from("<I", data, _PAGE_HEADER + 8)
        # Of the two meta pages, the one with the later transaction counts.
        root, _ = max(
            (struct.unpack_from("<Q24xQ", data, page * size + _PAGE_HEADER + 16) for page in (0, 1)),
            key=lambda meta: meta[1],
        )

        def entries(offset: int) -> Iterator[tuple[bytes, int, int]]:
            """Yields each key under the page at `offset`, with the offset and the length of its value."""
            flags, count = struct.unpack_from("<HH", data, offset + 8)
            for element in range(offset + _PAGE_HEADER, offset + _PAGE_HEADER + count * _ELEMENT, _ELEMENT):
                if flags & _BRANCH:
                    yield from entries(struct.unpack_from("<Q", data, element + 8)[0] * size)
                    continue
                _, position, key_length, length = struct.unpack_from("<4I", data, element)
                key = element + position
                yield data[key : key + key_length], key + key_length, length

        for name, value, _ in entries(root * size):
            if name == wanted:
                (page,) = struct.unpack_from("<Q", data, value)  # 0 if the bucket is small enough to follow inline
                for key, start, length in entries(page * size if page else value + 16):
                    yield key, data[start : start + length]
