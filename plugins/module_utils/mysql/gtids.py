"""Sets of MySQL's global transaction IDs, with the arithmetic that compares the histories of two servers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

Range = tuple[int, int]  # the first and the last number
Origin = tuple[str, str]  # a server's UUID, and a tag or ""


class Gtids:
    """An immutable set, such as `UUID:1-5:8,OTHER:tag:1-3`."""

    def __init__(self, ranges: Mapping[Origin, Iterable[Range]] | None = None) -> None:
        merged = {origin: _merged(each) for origin, each in sorted((ranges or {}).items())}
        self._ranges = {origin: each for origin, each in merged.items() if each}

    @classmethod
    def parse(cls, text: str) -> Gtids:
        ranges: dict[Origin, list[Range]] = {}
        for entry in filter(None, "".join(text.lower().split()).split(",")):
            uuid, *parts = entry.split(":")
            tag = ""
            for part in parts:
                if not part[0].isdigit():
                    tag = part
                    continue
                first, _, last = part.partition("-")
                ranges.setdefault((uuid, tag), []).append((int(first), int(last or first)))
        return cls(ranges)

    @classmethod
    def union(cls, sets: Iterable[Gtids]) -> Gtids:
        ranges: dict[Origin, list[Range]] = {}
        for each in sets:
            for origin, found in each._ranges.items():
                ranges.setdefault(origin, []).extend(found)
        return cls(ranges)

    def of(self, uuid: str) -> Gtids:
        """The transactions that this server has written first."""
        return Gtids({origin: each for origin, each in self._ranges.items() if origin[0] == uuid})

    def count(self) -> int:
        return sum(last - first + 1 for each in self._ranges.values() for first, last in each)

    def __or__(self, other: Gtids) -> Gtids:
        return Gtids.union((self, other))

    def __sub__(self, other: Gtids) -> Gtids:
        return Gtids({origin: _without(each, other._ranges.get(origin, [])) for origin, each in self._ranges.items()})

    def __le__(self, other: Gtids) -> bool:
        return not self - other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gtids) and self._ranges == other._ranges

    def __bool__(self) -> bool:
        return bool(self._ranges)

    def __str__(self) -> str:
        return ",".join(
            ":".join([*filter(None, origin), *(f"{a}-{b}" if a < b else str(a) for a, b in each)])
            for origin, each in self._ranges.items()
        )

    def __repr__(self) -> str:
        return f"Gtids.parse({str(self)!r})"


def _merged(ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged


def _without(ranges: list[Range], removed: list[Range]) -> list[Range]:
    for start, end in removed:
        parts = [part for a, b in ranges for part in ((a, min(b, start - 1)), (max(a, end + 1), b))]
        ranges = [(a, b) for a, b in parts if a <= b]
    return ranges
