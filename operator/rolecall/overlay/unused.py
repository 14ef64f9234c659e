"""Refuses a file that replaces nothing and that nothing includes. It is misnamed, or was made for another release.

A file counts as included if a file that is in use names it, also in a pattern or in a partly computed name. This reads
text and not tasks, because a lookup or a module can take a file's name from anywhere.
"""

import contextlib
import difflib
import fnmatch
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from rolecall import bundle
from rolecall.overlay import origin, trees
from rolecall.overlay.syntax_check import InvalidOverlay

# The files that Ansible or the operator loads without being told to, and those that are only for people and tests.
_NEEDS_NO_INCLUDE = re.compile(
    r"""roles/[^/]+/ ( (tasks|handlers|vars|defaults)/main\.ya?ml | (vars|defaults)/main/.*
                     | (meta|molecule|tests|docs|library)/.*
                     | (module_utils|\w+_plugins)/.* | [A-Z]+[^/]* | origin\.json | requirements\.\w+ )
      | hooks/[^/]+/[^/]+\.ya?ml
      | playbooks/(group_vars|host_vars|library|collections|roles|\w+_plugins)/.*
      | plugins/(?!modules/|action/|lookup/).* | plugins/.*\.ya?ml
      | .*\.(md|rst) | .*/__init__\.py""",
    re.VERBOSE,
)
_MAIN = re.compile(r"(roles/[^/]+/(?:tasks|handlers|vars|defaults|meta)/main)(\.ya?ml|\.json|/.*|)")
_MAIN_SUFFIXES = (".yml", ".yaml", ".json")  # Ansible loads only the first that exists, and else main or main/
_COMPUTED = re.compile(r"\{\{.*?}}")


def check(new: Collection[str], tree: trees.Tree, project: Path | None) -> None:
    """Raises InvalidOverlay if one of the tree's `new` files, which replace nothing, is never used."""
    if not new:
        return
    files = {**_files_of(project), **tree}
    known_units = {origin.unit_of(name) for name in files if name not in new}
    waiting = sorted(new)
    words = {word for name, content in files.items() if name not in new for word in _words(name, content)}

    def is_unnamed_role(unit: str) -> bool:
        is_new_role = unit.startswith("roles/") and unit not in known_units and not (bundle.ROOT / unit).exists()
        return is_new_role and not _is_named(unit, words)

    def is_used(name: str) -> bool:
        if is_unnamed_role(origin.unit_of(name)):
            return False
        if _loaded_instead(name, files):
            return "/main/" in name and _is_named(name, words - {"main"})
        return bool(_NEEDS_NO_INCLUDE.fullmatch(name)) or _is_named(name, words)

    while used := [name for name in waiting if is_used(name)]:
        waiting = [name for name in waiting if name not in used]
        words |= {word for name in used for word in _words(name, files[name])}
    if waiting:
        name, more = waiting[0], f" The same holds for {', '.join(waiting[1:6])}." if waiting[1:] else ""
        if is_unnamed_role(origin.unit_of(name)):
            raise InvalidOverlay(
                f"{origin.unit_of(name)} replaces no role, and nothing includes it, so it would never be used. Correct "
                "its name, include it, or delete it. A new watch needs a new image."
            )
        if winner := _loaded_instead(name, files):
            raise InvalidOverlay(
                f"{name} would never be used, because Ansible loads only {winner}. Move its content into that file, "
                f"which `rolecall role copy` can copy from a bundled role.{more}"
            )
        existing = {*origin.bundled(origin.unit_of(name)), *files} - {*new}
        close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name, existing, 1, 0.9))
        raise InvalidOverlay(
            f"{name} replaces no file, and nothing includes it, so it would never be used. Give it the name of the "
            f"file that it should replace, include it, or delete it.{close}{more}"
        )


def _loaded_instead(name: str, files: trees.Tree) -> str | None:
    """The file that hides this one, as defaults/main.yml hides defaults/main.yaml and defaults/main/."""
    if not (match := _MAIN.fullmatch(name)):
        return None
    candidates = (match[1] + suffix for suffix in _MAIN_SUFFIXES)
    first = next((each for each in candidates if each in files or (bundle.ROOT / each).is_file()), name)
    return None if first == name else first


def _files_of(project: Path | None) -> trees.Tree:
    files: dict[str, bytes] = {}
    if project and project != bundle.ROOT:
        for part in (*trees.PARTS, "tasks", *(file.name for file in project.glob("*.y*ml"))):
            with contextlib.suppress(trees.Unreadable):
                files |= trees.read_part(project, part)
    return files


def _words(name: str, content: bytes) -> Iterator[str]:
    """What may be a file's name, with * for a computed part. It skips bundled lines, which name no new file."""
    original = bundle.ROOT / name
    lines = set(content.decode(errors="replace").splitlines())
    for line in lines - set(original.read_text(errors="replace").splitlines() if original.is_file() else ()):
        code = re.sub(r"(^|\s)#.*", "", line)
        yield from (f"{name}.yml" for name in re.findall(r"_from[:=]\s*[\"']?([\w/-]+)", code))  # as in tasks_from
        for word in re.findall(r"[\w./*+@-]+", f"{code} {_COMPUTED.sub('*', code)}"):
            if re.search(r"\w", word):
                yield re.sub(r"^(\.{0,2}/|\*/)+", "", word).rstrip("/.")


def _is_named(name: str, words: Collection[str]) -> bool:
    """Whether a word is the end of the path, or of a folder of data that holds it, or is the name of a plugin."""
    path = PurePosixPath(name)
    is_data = {"files", "templates", "vars"} & {*path.parts}
    folders = [folder for folder in path.parents if len(folder.parts) > 3] if is_data else []
    endings = {"/".join(each.parts[start:]) for each in (path, *folders) for start in range(len(each.parts))}
    if path.parts[0] == "plugins" or len(path.parts) == 2:
        endings |= {path.stem, f"rolecall.ops.{path.stem}"}
    patterns = [word for word in words if "*" in word]
    return any(ending in words for ending in endings) or any(fnmatch.filter(endings, each) for each in patterns)
