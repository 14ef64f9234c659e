"""A project's copy of one role: the files as they were copied, and as they are now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle
from rolecall.errors import UsageError
from rolecall.overlay import copies, origin, trees

BASE = ".origin.tar.gz"  # beside the record. It is hidden, so it is not published


@dataclass(frozen=True)
class Copy:
    project: Path
    unit: str  # as in roles/app
    record: origin.Record
    base: trees.Tree  # the whole role with its scenarios and drills, in the release that it was copied from
    files: trees.Tree  # what the project has of those now, and the files that it has added to the role


def load_all(project: Path, roles: Sequence[str]) -> list[Copy]:
    copied = copies.names(project)
    if not copied:
        raise UsageError("This folder has no copy of a bundled role. Make one with `rolecall role copy ROLE`.")
    wanted = dict.fromkeys(role.removeprefix("rolecall.ops.").removeprefix("roles/").rstrip("/") for role in roles)
    if unknown := [role for role in wanted if role not in copied]:
        raise UsageError(f"This project has no copy of {unknown[0]}. It has {', '.join(copied)}.")
    return [load(bundle.folder_with_copies(project) or project, f"roles/{role}") for role in wanted or copied]


def load(project: Path, unit: str) -> Copy:
    try:
        base = trees.unpack((project / unit / BASE).read_bytes())
    except (OSError, trees.Unreadable):
        raise UsageError(
            f"{unit}/{BASE} is missing or damaged. It holds the files as they were copied. Restore it from version "
            "control. Otherwise move the role away, copy it again, and make your edits in the new copy."
        ) from None
    try:
        files = dict(trees.read_part(project, unit))
        record = origin.records(files)[unit]
        del files[f"{unit}/{bundle.COPY_RECORD}"]
        for name in base.keys() - files.keys():
            files |= trees.read_part(project, name)
    except trees.Unreadable as error:
        raise UsageError(str(error)) from None
    return Copy(project, unit, record, base, files)


def record_files(unit: str, base: trees.Tree, whole: bool) -> dict[str, bytes]:
    """The two files which say that the copy is based on the installed release."""
    record = origin.Record.current(unit, whole)
    return {f"{unit}/{BASE}": trees.pack(base), f"{unit}/{bundle.COPY_RECORD}": record.dumped()}


def write(project: Path, files: Mapping[str, bytes | None]) -> None:
    """Replaces each file in one step, so that an interruption truncates none. None deletes the file."""
    try:
        for name, content in files.items():
            file = project / name
            if content is None:
                file.unlink(missing_ok=True)
                continue
            file = file.resolve()
            file.parent.mkdir(parents=True, exist_ok=True)
            temporary = file.with_name(f".{file.name}.new")
            temporary.write_bytes(content)
            temporary.chmod(file.stat().st_mode if file.exists() else 0o755 if content.startswith(b"#!") else 0o644)
            temporary.replace(file)
    except OSError as error:
        raise UsageError(f"Cannot write {error.filename}: {error.strerror}.") from None
