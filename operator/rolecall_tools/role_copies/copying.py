"""`rolecall role copy`: writes a bundled role into a project, and makes the project watch the role's kinds."""

import collections
import difflib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rolecall import bundle
from rolecall.config import watches_file, yaml_document
from rolecall.errors import UsageError
from rolecall.overlay import copies, origin, trees
from rolecall_tools.role_copies import stored, upstream
from rolecall_tools.scaffold.writing import Additions, render

_WATCHES = "watches.yaml"
_ALL_KINDS = b"---\n# The bundled kinds. They use the copies in roles/.\n- collection: rolecall.ops\n"


def copy(project: Path, role_name: str, wanted: Sequence[str]) -> Mapping[str, list[str]]:
    """Returns the files that were created and extended, and notes for the user."""
    if project.resolve() == bundle.ROOT:
        raise UsageError("These are rolecall's own roles. Edit them here, or run this in the folder of your project.")
    role = upstream.role_named(role_name)
    unit, offered = f"roles/{role}", upstream.files(role)
    before = _existing_copy(project, unit)
    chosen = {name for each in wanted or [""] for name in _files_named(each, unit, offered)}
    new = Additions(project)
    for name, content in offered.items():
        if name not in chosen and name.startswith("roles/"):
            continue
        if not (project / name).is_file():
            new.files[name] = content
        elif not origin.is_same((project / name).read_bytes(), content):
            new.notes.append(f"Your {name} is kept as it is.")
    _watch_kinds(new, role, offered)
    if not (project / ".gitignore").exists():
        new.files[".gitignore"] = render("project/gitignore")
    record = stored.record_files(
        unit, {**(before.base if before else {}), **offered}, not wanted or bool(before and before.record.whole)
    )
    if before:
        written = new.write()
        stored.write(project, record)
        return written
    new.files = record | new.files  # first, so that an interrupted copy can be run again
    return new.write()


def summary(written: Mapping[str, list[str]]) -> Iterator[str]:
    """One line for each file, or for each folder that got several."""
    folders = collections.defaultdict(list)
    for name in written["created"]:
        if Path(name).name not in (stored.BASE, bundle.COPY_RECORD):
            folders["/".join(name.split("/")[:2])].append(name)
    for folder, names in folders.items():
        yield f"Created {folder}/ ({len(names)} files)" if names[1:] else f"Created {names[0]}"
    yield from (f"Extended {name}" for name in written["extended"])
    yield from written["notes"]
    yield "" if folders else "All of these files are here already.\n"
    yield "Next: edit the copy, and see your changes with `rolecall role diff`. Every command in this folder uses them."


def export(project: Path, role_name: str) -> Path:
    """Writes the whole role with the project's edits, for a playbook that runs outside the operator."""
    unit = f"roles/{upstream.role_named(role_name)}"
    with copies.effective_collection(project) as collection:
        # Named after its content, so that a playbook which is reading an earlier export is not disturbed.
        folder = project / ".rolecall" / "edited" / trees.revision(trees.read_part(collection, unit)) / unit
        return folder if folder.exists() else shutil.copytree(collection / unit, folder)


def _existing_copy(project: Path, unit: str) -> stored.Copy | None:
    if (project / unit / bundle.COPY_RECORD).exists():
        found = stored.load(project, unit)
        if found.record.version != origin.version(unit):
            raise UsageError(f"Nothing was written. {unit} is from another release. Run `rolecall role merge` first.")
        return found
    if any(file.is_file() for file in (project / unit).rglob("*")):
        raise UsageError(
            f"Nothing was written. {unit} exists, and does not record which release it was made for. Move it away, run "
            "this again, and make your edits in the copy. If it is a role of your own, rename it."
        )
    return None


def _files_named(text: str, unit: str, offered: trees.Tree) -> list[str]:
    """The role's files that a person means by a file or a folder, named from the role or from the project."""
    path = os.path.normpath(f"{unit}/{text.removeprefix('./').removeprefix(unit)}")
    in_role = [name for name in offered if name.startswith(f"{unit}/")]
    if found := [name for name in in_role if name == path or name.startswith(f"{path}/")]:
        return found
    known = [name.removeprefix(f"{unit}/") for name in in_role]
    close = [name for name in known if name.endswith(f"/{text}")] or difflib.get_close_matches(text, known)
    hint = f"Did you mean {' or '.join(close)}?" if close else "Name it from the role's folder, as in tasks/main.yml."
    raise UsageError(f"Nothing was written. {unit} has no file {text}. {hint}")


def _watch_kinds(new: Additions, role: str, offered: trees.Tree) -> None:
    """Adds the kinds that run the role, and those that its tests create, to the project's watches."""
    file = new.folder / _WATCHES
    if not file.exists():
        new.files[_WATCHES] = _ALL_KINDS
        return
    watched = {(each.group, each.kind) for each in (watches_file.load(file) if yaml_document.read(file).data else [])}
    needed = {*upstream.kinds_running(role), *upstream.kinds_in(offered)}
    bundled = watches_file.load(bundle.ROOT / _WATCHES)
    missing = ", ".join(each.kind for each in bundled if each.kind in needed and (each.group, each.kind) not in watched)
    if missing:
        new.extend_list(_WATCHES, f"- collection: rolecall.ops\n  kinds: [{missing}]\n")
        new.notes.append(
            f"With this entry in {_WATCHES}, the project's operator also serves {missing}, and needs RBAC permissions "
            "for them. If another operator serves them, remove the entry before you build this project's image."
        )
