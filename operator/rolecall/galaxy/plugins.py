"""Resolves the name of a plugin or role as Ansible would, but only by reading files."""

import ast
import functools
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2.filters
import jinja2.tests

from rolecall.config import ansible_config
from rolecall.galaxy import core_files
from rolecall.galaxy.content import Use
from rolecall.galaxy.image import Image

_BUILTIN, _LEGACY = "ansible.builtin", "ansible.legacy"
_MAX_REDIRECTS = 10
# For each kind: its folders in a collection, and those beside a playbook or in a role.
SECTIONS = {"module": ("modules", "action"), "lookup": ("lookup",), "filter": ("filter",), "test": ("test",)}
_LOCAL_FOLDERS = {"modules": "library"} | {name: f"{name}_plugins" for name in ("action", "lookup", "filter", "test")}
_JINJA_BUILTINS: dict[str, Collection[str]] = {"filter": jinja2.filters.FILTERS, "test": jinja2.tests.TESTS}
_NAME_FIELDS = {
    ast.Constant: "value",
    ast.FunctionDef: "name",
    ast.alias: "name",
    ast.keyword: "arg",
    ast.Attribute: "attr",
}


@dataclass(frozen=True)
class Found:
    loads: tuple[str, ...] = ()  # the collections that Ansible loads to resolve it
    is_certain: bool = True  # False if it may be in a collection that is not available here


@dataclass(frozen=True)
class Missing:
    collections: tuple[str, ...] = ()  # missing collections that have it, or may have it


class Finder:
    def __init__(self, image: Image, core: Path, plugin_roots: Sequence[Path], roles: Collection[str] = ()) -> None:
        """`core` is the folder of ansible-core. The first of `plugin_roots` is the project."""
        self._image, self._core, self._roles = image, core, roles
        self._project, self._plugin_roots = plugin_roots[0], list(dict.fromkeys(plugin_roots[1:]))
        self._names: dict[tuple[Path, str], set[str]] = {}
        self._answers: dict[tuple[object, ...], Found | Missing] = {}

    def find(self, use: Use) -> Found | Missing:
        if use[2:] not in self._answers:
            self._answers[use[2:]] = self._find(use)
        return self._answers[use[2:]]

    def _find(self, use: Use) -> Found | Missing:
        if use.name.count(".") >= 2 and "/" not in use.name:
            return self._find_by_full_name(use.kind, use.name)
        answers = [self._find_in(use.kind, each, use.name) for each in (*use.search, _LEGACY)]
        found = [answer for answer in answers if isinstance(answer, Found)]
        if certain := [answer for answer in found if answer.is_certain]:
            return certain[0]
        *searched, redirected = answers
        if isinstance(redirected, Missing) and redirected.collections:
            # This short name redirects to a missing collection. Another version of a collection in the search path is
            # unlikely to have added it, so only one with no local copy counts.
            may_be_in_search_path = any(self._image.copies.get(each, True) is None for each in use.search)
            return found[0] if may_be_in_search_path else redirected
        missing = (name for answer in searched if isinstance(answer, Missing) for name in answer.collections)
        return found[0] if found else Missing(tuple(dict.fromkeys(missing)))

    def _find_by_full_name(self, kind: str, full_name: str, loads: tuple[str, ...] = ()) -> Found | Missing:
        if full_name.count(".") < 2 or len(loads) > _MAX_REDIRECTS:
            return Found(loads, is_certain=False)
        namespace, collection, name = full_name.split(".", 2)
        return self._find_in(kind, f"{namespace}.{collection}", name, loads)

    def _find_in(self, kind: str, collection: str, name: str, loads: tuple[str, ...] = ()) -> Found | Missing:
        sections, loads = SECTIONS.get(kind, ()), (*loads, collection)
        if collection == _LEGACY and (name in self._roles if kind == "role" else self._is_own(sections, name)):
            return Found()
        if collection in (_BUILTIN, _LEGACY):
            routes, is_exact_version = core_files.routing(self._core), True
            folders = [self._core / ("modules" if each == "modules" else f"plugins/{each}") for each in sections]
            if name in _JINJA_BUILTINS.get(kind, ()):
                return Found()
        elif collection not in self._image.copies:
            return Missing((collection,))
        elif copy := self._image.copies[collection]:
            routes, is_exact_version = copy.routing, collection not in self._image.unverified
            folders = [copy.folder / "plugins" / each for each in sections] or [copy.folder / f"{kind}s"]
        else:
            return Found(loads, is_certain=False)
        *inner, short = name.split(".")
        redirects = [core_files.redirect(routes, section, name) for section in sections]
        if not any(redirects[:1]) and any(short in self._names_in(each.joinpath(*inner), kind) for each in folders):
            return Found(loads)
        if redirect := next(filter(None, redirects), None):
            return self._find_by_full_name(kind, redirect, loads) if is_exact_version else Found(loads)
        return Missing() if is_exact_version else Found(loads, is_certain=False)

    def _is_own(self, sections: Iterable[str], name: str) -> bool:
        return any(name in self._names_in(folder, each) for each in sections for folder in self._own_folders(each))

    def _own_folders(self, section: str) -> Iterator[Path]:
        project, setting = self._project, _LOCAL_FOLDERS[section]
        configured = os.environ.get(f"ANSIBLE_{setting.upper()}", "").split(":")
        configured += ansible_config.folders(project, setting)
        yield from (project / folder for folder in configured if folder)
        yield from (home / setting for home in self._plugin_roots)
        yield from (project / folder / section for folder in ("plugins", ".ansible/plugins"))
        if section == "modules":  # Ansible searches subfolders only for modules
            yield from (folder for home in self._plugin_roots for folder in home.glob("library/**/"))

    def _names_in(self, folder: Path, kind: str) -> set[str]:
        if (folder, kind) not in self._names:
            names = {entry.name.partition(".")[0] for entry in folder.glob("*")}
            sources = filter(Path.is_file, folder.glob("*.py")) if kind in _JINJA_BUILTINS else ()
            words = (word for file in sources for word in _candidate_names(file.read_bytes()))
            self._names[folder, kind] = {*names, *(name.removeprefix("_") for name in names), *words}
        return self._names[folder, kind]


@functools.lru_cache(256)
def _candidate_names(source: bytes) -> frozenset[str]:
    """Every word in a plugin file that could name a filter or test. Only running the file would tell for sure."""
    try:
        found = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return frozenset()
    return frozenset(
        word
        for node in found
        if type(node) in _NAME_FIELDS and isinstance(word := getattr(node, _NAME_FIELDS[type(node)]), str)
    )
