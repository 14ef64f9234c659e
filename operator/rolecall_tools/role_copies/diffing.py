"""`rolecall role diff`: compares a project's files with those that it copied."""

import difflib
from collections.abc import Iterator, Sequence

from rolecall.errors import UsageError
from rolecall.overlay import origin, trees
from rolecall_tools.role_copies.stored import Copy


def changes(found: Sequence[Copy]) -> tuple[list[str], list[str]]:
    """Returns the lines of a unified diff, and notes that do not belong in a patch."""
    edited: dict[str, tuple[bytes | None, bytes]] = {}
    notes: list[str] = []
    for copy in found:
        edited |= {
            name: (copy.base.get(name), content)
            for name, content in copy.files.items()
            if not origin.is_same(content, copy.base.get(name))
        }
        deleted = [name for name in copy.base if name.startswith(f"{copy.unit}/") and name not in copy.files]
        if copy.record.whole:
            notes += [f"{name} is deleted here, so runs use the bundled file." for name in deleted]
        if copy.record.version != origin.version(copy.unit):
            notes.append(f"{copy.unit} was copied from another release. Run `rolecall role merge`.")
    try:
        plugins = origin.edits(trees.read_part(found[0].project, origin.PLUGINS), origin.PLUGINS)
    except trees.Unreadable as error:
        raise UsageError(str(error)) from None
    bundled = origin.bundled(origin.PLUGINS) if plugins else {}
    edited |= {name: (bundled.get(name), content) for name, content in plugins.items()}
    lines = [line for name, (old, new) in sorted(edited.items()) for line in _diff(name, old, new)]
    return lines, notes if edited else ["No file is changed.", *notes]


def _diff(name: str, old: bytes | None, new: bytes) -> Iterator[str]:
    if b"\0" in (old or b"") + new:
        return iter([f"Binary file {name} differs"])
    before, after = (origin.plain(content or b"").decode(errors="replace").splitlines() for content in (old, new))
    return difflib.unified_diff(before, after, "/dev/null" if old is None else f"a/{name}", f"b/{name}", lineterm="")
