"""Hash slots, and a parser for CLUSTER NODES.

In arguments and results, slots are lists of inclusive ranges, such as [[0, 5461]]. For set operations they are a bit
mask: an integer, usually named `bits`, in which bit N stands for slot N.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

SLOT_COUNT = 16384
ALL_SLOTS = (1 << SLOT_COUNT) - 1
MAX_RANGES_SHOWN = 4

Node = dict[str, Any]


def to_bits(ranges: Iterable[Sequence[int]]) -> int:
    bits = 0
    for first, last in ranges:
        bits |= (1 << (last + 1)) - (1 << first)
    return bits


def to_ranges(bits: int) -> list[list[int]]:
    return [[run.start(), run.end() - 1] for run in re.finditer("1+", f"{bits:b}"[::-1])]


def describe_slots(bits: int) -> str:
    """Return every range, as in "0-5,7". There can be thousands, so messages use `summarize_slots`."""
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in to_ranges(bits))


def summarize_slots(bits: int) -> str:
    """Return the ranges for a message. If there are many, return the first few and a count."""
    ranges = to_ranges(bits)
    if len(ranges) <= MAX_RANGES_SHOWN:
        return describe_slots(bits)
    first_few = describe_slots(to_bits(ranges[:MAX_RANGES_SHOWN]))
    return f"{first_few},... ({bits.bit_count()} slots in {len(ranges)} ranges)"


def slots_of(nodes: Iterable[Node]) -> int:
    return to_bits({(first, last) for node in nodes for first, last in node["slots"]})  # many views list the same


def parse_nodes(text: str) -> list[Node]:
    """Return one entry for each line of CLUSTER NODES. The node that answered has the flag `myself`."""
    return [_parse_line(line) for line in text.splitlines() if line]


def myself(view: Iterable[Node]) -> Node:
    return next(entry for entry in view if "myself" in entry["flags"])


def knows(view: Iterable[Node], node: Node) -> bool:
    """Return whether the view lists the node at its current address."""
    return (node["id"], node["ip"]) in known_addresses(view)


def known_addresses(view: Iterable[Node]) -> set[tuple[str, str]]:
    """Return the ID and the IP address of each node that the view lists with an address."""
    return {(entry["id"], entry["ip"]) for entry in view if "noaddr" not in entry["flags"]}


def _parse_line(line: str) -> Node:
    node_id, address, flags, master_id, ping_sent, _pong, rest = line.split(maxsplit=6)
    return _entry(node_id, address, flags, master_id, ping_sent == "0", rest)


@functools.lru_cache(4096)
def _entry(node_id: str, address: str, flags: str, master_id: str, has_replied: bool, rest: str) -> Node:
    """Views share their equal entries, so none may be changed. 200 nodes have 40,000 lines, and few differ."""
    epoch, link, *slots = rest.split()
    owned = [span.split("-") for span in slots if not span.startswith("[")]
    return {
        "id": node_id,
        "ip": address.partition("@")[0].rpartition(":")[0],
        "flags": flags.split(","),
        "master_id": None if master_id == "-" else master_id,
        "epoch": int(epoch),
        "connected": link == "connected",
        "answering": link == "connected" and has_replied and not {"fail", "fail?"} & set(flags.split(",")),
        "slots": [[int(span[0]), int(span[-1])] for span in owned],
        "open_slots": [int(span[1:].partition("-")[0]) for span in slots if span.startswith("[")],
    }
