"""Function libraries and search indexes. Each master has its own, and needs them before it serves their keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..findings import name_list
from .migration import Master, MoveBlocked, fields
from .slot_plan import Refusal


class Library(NamedTuple):
    code: bytes
    functions: list[str]


def libraries(master: Master) -> dict[str, Library]:
    found = {}
    for reply in master.call("FUNCTION", "LIST", "WITHCODE"):
        entry = fields(reply)
        code = reply[reply.index(b"library_code") + 1]  # kept as bytes, since it may be binary
        found[entry["library_name"]] = Library(code, [fields(function)["name"] for function in entry["functions"]])
    return found


def indexes(master: Master) -> set[str]:
    if "search" not in master.modules:
        return set()
    databases = {0, *master.databases()}
    return {
        name.decode(errors="replace") for database in databases for name in master.run([("FT._LIST",)], database)[0]
    }


def require_same_functions(masters: Sequence[Master]) -> None:
    """Raise MoveBlocked if two masters with slots have different code under the same library or function name.

    Moving slots between them would change what a call does, and Redis's atomic migration overwrites the target's code.
    """
    seen: dict[str, tuple[Master, bytes]] = {}
    for master in (master for master in masters if master.slots):
        for name, library in libraries(master).items():
            for label in (f"Function library {name}", *(f"Function {each.lower()}" for each in library.functions)):
                first, code = seen.setdefault(label, (master, library.code))
                if code != library.code:
                    message = (
                        f"{label} differs between {first.pod} and {master.pod}, so moving slots would change what it "
                        "does. Load one version on every master, with FUNCTION LOAD REPLACE."
                    )
                    raise MoveBlocked(Refusal("DefinitionsDiffer", message))


def carries_indexes(source: Master, atomic: bool) -> bool:
    """Return whether the migration copies search indexes. Only Redis's atomic migration does, ahead of the keys."""
    return atomic and not source.is_valkey


def require_indexes(source: Master, target: Master, atomic: bool) -> None:
    """Raise MoveBlocked if the target would lack a search index. No command returns a definition that we could copy."""
    if not carries_indexes(source, atomic) and (missing := indexes(source) - indexes(target)):
        upgrade = "" if source.is_valkey else " Or upgrade to Redis 8.4, which copies indexes."
        message = (
            f"{target.pod} lacks the search indexes {name_list(sorted(missing))}, so searches would miss the keys "
            f"that move there. Run their FT.CREATE on that pod.{upgrade}"
        )
        raise MoveBlocked(Refusal("DefinitionsDiffer", message))


def copy_functions(sources: Sequence[Master], target: Master, check_mode: bool = False) -> list[str]:
    """Load the sources' function libraries on the target, and return the names of those that were copied.

    If versions differ, the first source wins. The target keeps its own version only if it serves slots. Otherwise its
    copy may be outdated, because clients load functions only on masters with slots.
    """
    own = libraries(target)
    settled = dict(own) if target.slots else {}
    copied = []
    for source in sources:
        for name, library in libraries(source).items():
            taken = {function.lower() for other in settled.values() for function in other.functions}
            if name in settled or taken & {function.lower() for function in library.functions}:
                continue
            settled[name] = library
            if name not in own or own[name].code != library.code:
                copied.append(name)
                if not check_mode:
                    target.call("FUNCTION", "LOAD", "REPLACE", library.code)
    return copied
