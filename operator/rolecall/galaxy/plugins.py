"""Finds the plugin or role behind a name, as Ansible would, but from files alone."""

import ast
import functools
import os
from collections.abc import Collection as Names
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2.filters
import jinja2.tests

from rolecall.config import ansible_config
from rolecall.galaxy import core_files
from rolecall.galaxy.content import Use
from rolecall.galaxy.image import Image

_BUILTIN, _LEGACY = "ansible.builtin", "ansible.legacy"
_MOST_REDIRECTS = 10
# For each kind: its folders in a collection, and those beside a playbook or in a role.
SECTIONS = {"module": ("modules", "action"), "lookup": ("lookup",), "filter": ("filter",), "test": ("test",)}
_BESIDE = {"modules": "library"} | {name: f"{name}_plugins" for name in ("action", "lookup", "filter", "test")}
_OF_JINJA: dict[str, Names[str]] = {"filter": jinja2.filters.FILTERS, "test": jinja2.tests.TESTS}
_WORD_IN = {
    ast.Constant: "value",
    ast.FunctionDef: "name",
    ast.alias: "name",
    ast.keyword: "arg",
    ast.Attribute: "attr",
}


@dataclass(frozen=True)
class Found:
    loads: tuple[str, ...] = ()  # the collections that Ansible opens on its way there
    is_sure: bool = True  # or it may be in a collection that cannot be looked into


@dataclass(frozen=True)
class Lacking:
    collections: tuple[str, ...] = ()  # that are not there, and have it or may have it


class Finder:
    def __init__(self, image: Image, core: Path, homes: Sequence[Path], roles: Names[str] = ()) -> None:
        """`core` is the folder of ansible-core. The first of `homes` is the project."""
        self._image, self._core, self._roles = image, core, roles
        self._project, self._homes = homes[0], list(dict.fromkeys(homes[1:]))
        self._names: dict[tuple[Path, str], set[str]] = {}
        self._answers: dict[tuple[object, ...], Found | Lacking] = {}

    def find(self, use: Use) -> Found | Lacking:
        if use[2:] not in self._answers:
            self._answers[use[2:]] = self._find(use)
        return self._answers[use[2:]]

    def _find(self, use: Use) -> Found | Lacking:
        if use.name.count(".") >= 2 and "/" not in use.name:
            return self._follow(use.kind, use.name)
        answers = [self._in(use.kind, each, use.name) for each in (*use.search, _LEGACY)]
        found = [answer for answer in answers if isinstance(answer, Found)]
        if sure := [answer for answer in found if answer.is_sure]:
            return sure[0]
        *searched, redirected = answers
        if isinstance(redirected, Lacking) and redirected.collections:
            # Another version of a collection is not likely to have gained a name that has long been another's.
            is_open = any(self._image.copies.get(each, True) is None for each in use.search)
            return found[0] if is_open else redirected
        lacking = (name for answer in searched if isinstance(answer, Lacking) for name in answer.collections)
        return found[0] if found else Lacking(tuple(dict.fromkeys(lacking)))

    def _follow(self, kind: str, full_name: str, loads: tuple[str, ...] = ()) -> Found | Lacking:
        if full_name.count(".") < 2 or len(loads) > _MOST_REDIRECTS:
            return Found(loads, is_sure=False)
        namespace, collection, name = full_name.split(".", 2)
        return self._in(kind, f"{namespace}.{collection}", name, loads)

    def _in(self, kind: str, collection: str, name: str, loads: tuple[str, ...] = ()) -> Found | Lacking:
        sections, loads = SECTIONS.get(kind, ()), (*loads, collection)
        if collection == _LEGACY and (name in self._roles if kind == "role" else self._is_own(sections, name)):
            return Found()
        if collection in (_BUILTIN, _LEGACY):
            routes, is_same = core_files.routing(self._core), True
            folders = [self._core / ("modules" if each == "modules" else f"plugins/{each}") for each in sections]
            if name in _OF_JINJA.get(kind, ()):
                return Found()
        elif collection not in self._image.copies:
            return Lacking((collection,))
        elif copy := self._image.copies[collection]:
            routes, is_same = copy.routing, collection not in self._image.unseen
            folders = [copy.folder / "plugins" / each for each in sections] or [copy.folder / f"{kind}s"]
        else:
            return Found(loads, is_sure=False)
        *inner, short = name.split(".")
        redirects = [core_files.redirect(routes, section, name) for section in sections]
        if not any(redirects[:1]) and any(short in self._names_in(each.joinpath(*inner), kind) for each in folders):
            return Found(loads)
        if redirect := next(filter(None, redirects), None):
            return self._follow(kind, redirect, loads) if is_same else Found(loads)
        return Lacking() if is_same else Found(loads, is_sure=False)

    def _is_own(self, sections: Iterable[str], name: str) -> bool:
        return any(name in self._names_in(folder, each) for each in sections for folder in self._own_folders(each))

    def _own_folders(self, section: str) -> Iterator[Path]:
        project, setting = self._project, _BESIDE[section]
        configured = os.environ.get(f"ANSIBLE_{setting.upper()}", "").split(":")
        configured += ansible_config.folders(project, setting)
        yield from (project / folder for folder in configured if folder)
        yield from (home / setting for home in self._homes)
        yield from (project / folder / section for folder in ("plugins", ".ansible/plugins"))
        if section == "modules":  # the only ones that Ansible looks for in folders below
            yield from (folder for home in self._homes for folder in home.glob("library/**/"))

    def _names_in(self, folder: Path, kind: str) -> set[str]:
        if (folder, kind) not in self._names:
            names = {entry.name.partition(".")[0] for entry in folder.glob("*")}
            sources = filter(Path.is_file, folder.glob("*.py")) if kind in _OF_JINJA else ()
            words = (word for file in sources for word in _words(file.read_bytes()))
            self._names[folder, kind] = {*names, *(name.removeprefix("_") for name in names), *words}
        return self._names[folder, kind]


@functools.lru_cache(256)
def _words(source: bytes) -> frozenset[str]:
    """All that could be the name of a filter or a test in it. Only running it would tell which ones are."""
    try:
        found = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return frozenset()
    return frozenset(
        word
        for node in found
        if type(node) in _WORD_IN and isinstance(word := getattr(node, _WORD_IN[type(node)]), str)
    )
