"""Tells which release an edit of rolecall.ops was made for.

A role's files call each other and share variables, so the files of two releases must never run together. The unit that
has a version is one bundled role (`roles/NAME`), or all the plugins (`plugins`). Its version is a hash of its bundled
files. So two commits of one package version differ, and an upgrade that leaves a role alone keeps its edits in use.
"""

import codecs
import dataclasses
import importlib.metadata
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.overlay import trees

PLUGINS = "plugins"
STAMP = "versions.json"  # at the top of an overlay: the versions of the rolecall that read it from a folder
_DATA_ROLES = ("store", "backup", "redis_server")  # and every role that depends on `store`


@dataclass(frozen=True)
class Record:
    """The content of roles/NAME/origin.json, which `rolecall role copy` writes."""

    release: str  # the package's version, for people to read
    version: str
    whole: bool  # all files were copied, so a merge adds the new ones

    @classmethod
    def current(cls, unit: str, whole: bool) -> "Record":
        return cls(importlib.metadata.version("rolecall"), version(unit), whole)

    def dumped(self) -> bytes:
        return json.dumps(dataclasses.asdict(self), indent=2).encode() + b"\n"


def records(tree: trees.Tree) -> dict[str, Record]:
    """The record of each copied role, by unit. Raises Unreadable for a damaged one."""
    found = {}
    for name, content in tree.items():
        if name == f"{unit_of(name)}/{bundle.COPY_RECORD}" and name.startswith("roles/"):
            try:
                stored = json.loads(content)
                found[unit_of(name)] = Record(str(stored["release"]), str(stored["version"]), bool(stored["whole"]))
            except (ValueError, KeyError, TypeError):
                raise trees.Unreadable(
                    f"{name} is not as `rolecall role copy` wrote it. Restore it from version control."
                ) from None
    return found


def unit_of(name: str) -> str:
    """`roles/NAME` for a file of a role, and otherwise the file's top folder."""
    return "/".join(name.split("/")[: 2 if name.startswith("roles/") else 1])


def bundled(unit: str) -> trees.Tree:
    """The unit's files in this release."""
    return {name: plain(content) for name, content in trees.read_part(bundle.ROOT, unit).items()}


def version(unit: str) -> str:
    return trees.revision(bundled(unit))


def plain(content: bytes) -> bytes:
    """Text without the byte order mark and the CRLF line ends that an editor or Git may have added."""
    return content if b"\0" in content else content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def is_same(one: bytes | None, other: bytes | None) -> bool:
    """Whether two files differ at most in how an editor saved them. None stands for no file."""
    if one is None or other is None:
        return one is other
    return plain(one).removesuffix(b"\n") == plain(other).removesuffix(b"\n")


def edits(tree: trees.Tree, unit: str) -> dict[str, bytes]:
    """The tree's files of this unit that are new, or differ from the bundled ones."""
    original = bundled(unit)
    return {
        name: plain(content)
        for name, content in tree.items()
        if unit_of(name) == unit and name != f"{unit}/{bundle.COPY_RECORD}" and not is_same(content, original.get(name))
    }


def replaces_files(tree: trees.Tree, unit: str) -> bool:
    return not bundled(unit).keys().isdisjoint(edits(tree, unit))


def units(tree: trees.Tree) -> list[str]:
    """The units of rolecall.ops that the tree has files for."""
    named = {unit_of(name) for name in tree if name.startswith(("roles/", f"{PLUGINS}/"))}
    return sorted({unit for unit in named if (bundle.ROOT / unit).is_dir()} | records(tree).keys())


def stamped(tree: trees.Tree) -> trees.Tree:
    """A folder that a person has just named, with a note that its files without a record are for this release.

    That is not assumed for a role that keeps data. An operator that does not know versions refuses the note, which
    keeps it from mixing these files into its own roles.
    """

    def with_stamp(files: trees.Tree) -> trees.Tree:
        found = units(files)
        assumed = {unit: version(unit) for unit in found if not keeps_data(unit)}
        return {**files, STAMP: json.dumps(assumed).encode()} if found else files

    stable, canary, selector = trees.split(tree)
    return trees.joined(with_stamp(stable), with_stamp(canary), selector) if canary else with_stamp(tree)


def keeps_data(unit: str) -> bool:
    meta = bundle.ROOT / unit / "meta/main.yml"
    return Path(unit).name in _DATA_ROLES or (meta.is_file() and "rolecall.ops.store" in meta.read_text())


def outdated(tree: trees.Tree, ignored: Collection[str] = ()) -> dict[str, str]:
    """The units whose edits are not known to be for this release, each with what to do about it."""
    recorded, found = records(tree), {}
    try:
        versions = dict(json.loads(tree.get(STAMP, b"{}")))
    except (ValueError, TypeError):
        raise trees.Unreadable(f"{STAMP} is damaged. Run `rolecall publish` again.") from None
    versions |= {unit: record.version for unit, record in recorded.items()}
    for unit in units(tree):
        if unit not in ignored and versions.get(unit) != version(unit) and bound_to_release(tree, unit):
            found[unit] = _advice(unit, recorded.get(unit), unit in versions)
    return found


def without(tree: trees.Tree, dropped: Collection[str]) -> trees.Tree:
    """The files to apply: all but the stamp, and those of the `dropped` units that depend on their release."""
    left_out = {STAMP, *(bound_to_release(tree, PLUGINS) if PLUGINS in dropped else ())}
    roles = {*dropped} - {PLUGINS}
    return {name: content for name, content in tree.items() if name not in left_out and unit_of(name) not in roles}


def bound_to_release(tree: trees.Tree, unit: str) -> list[str]:
    """The edits that depend on the release. A plugin that only adds to ours does not, and a hook may need it."""
    changed = edits(tree, unit)
    if unit != PLUGINS:
        return list(changed)
    original = bundled(unit)
    our_filters = {Path(name).stem for name in original if re.fullmatch(r"plugins/filter/\w+\.yml", name)}

    def redefines_a_filter(name: str) -> bool:
        defined = re.findall(r"""(?:def |["'])(\w+)(?:\(|["']:)""", changed[name].decode(errors="replace"))
        return name.startswith("plugins/filter/") and not our_filters.isdisjoint(defined)

    return [name for name in changed if name in original or redefines_a_filter(name)]


def _advice(unit: str, record: Record | None, is_stamped: bool) -> str:
    if record:
        now = Record.current(unit, record.whole)
        return (
            f"{unit} was copied from rolecall {record.release} (role version {record.version}), but this is rolecall "
            f"{now.release} (role version {now.version}). With this release installed, run `rolecall role merge` in "
            "the project."
        )
    cause = "was published by another release" if is_stamped else "does not record which release it was made for"
    if unit == PLUGINS:
        return f"{unit}/ {cause}. With this release installed, compare its files with the bundled ones."
    return (
        f"{unit} {cause}. With this release installed, move that folder away, run `rolecall role copy "
        f"{Path(unit).name}`, and make your edits in the copy."
    )
