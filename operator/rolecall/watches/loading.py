"""Turns watches.yaml into watches, or into a list of what is wrong with it: line, key and fix."""

import difflib
import logging
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from rolecall.errors import UsageError
from rolecall.watches import document, paths
from rolecall.watches.document import Location
from rolecall.watches.schema import Content, Section, Watch

log = logging.getLogger(__name__)
ContentT = TypeVar("ContentT", bound=Content)

_FIXES = {
    "missing": "this key is required; add it",
    "string_too_short": "this cannot be empty; give it a value",
    "string_type": "{input!r} is not text; put quotes around it",
    "bool_parsing": "write true or false, not {input!r}",
    "bool_type": "write true or false, not {input!r}",
    "dict_type": "write a mapping of `key: value` lines, not {input!r}",
    "model_type": "write a mapping of `key: value` lines, not {input!r}",
    "list_type": "write a list whose items start with `- `, not {input!r}",
}


def load(path: Path) -> list[Watch]:
    loader = _Loader(document.read(path))
    watches = loader.watches()
    if loader.problems:
        raise UsageError("\n".join(loader.problems))
    return watches


class _Loader:
    def __init__(self, source: document.Document) -> None:
        self._source = source
        self.problems: list[str] = []

    def watches(self) -> list[Watch]:
        entries = self._source.data
        if not isinstance(entries, list) or not entries:
            self._refuse((), "write a list of watches, each starting with `- `, with group, version, kind and role")
            return []
        found: dict[tuple[str, str, str], Watch] = {}
        for index, entry in enumerate(entries):
            if watch := self._watch(entry, (index,)):
                if (watch.group, watch.version, watch.kind) in found:
                    self._refuse((index, "kind"), f"{watch.kind} already has a watch above; remove one of the two")
                found[watch.group, watch.version, watch.kind] = watch
        return list(found.values())

    def _watch(self, entry: Any, location: Location) -> Watch | None:
        unknown: list[str] = []
        entry = self._known_keys(entry, Watch, location, unknown)
        if isinstance(entry, dict) and entry.get("profile", "sdk") != "sdk":
            self.problems += unknown
        else:
            for problem in unknown:
                log.warning("%s (ignored)", problem)
        try:
            watch = Watch.model_validate(entry)
        except pydantic.ValidationError as error:
            for detail in error.errors():
                self._refuse((*location, *detail["loc"]), _fix(detail))
            return None
        # Operator SDK looks in the working directory; a native project can be run from anywhere.
        bases = [self._source.path.absolute().parent, Path.cwd()]
        bases = list(dict.fromkeys(bases if watch.native else reversed(bases)))
        finalizer = watch.finalizer and self._resolve(watch.finalizer, bases, (*location, "finalizer"))
        return self._resolve(watch, bases, location).model_copy(update={"finalizer": finalizer})

    def _known_keys(self, value: Any, section: type[Section], location: Location, unknown: list[str]) -> Any:
        """As Operator SDK reads them: in any case of letters, and an empty value counts as absent."""
        if not isinstance(value, dict):
            return value
        fields = {(field.alias or name): field for name, field in section.model_fields.items()}
        spellings = {name.lower(): name for name in fields}
        known = {}
        for key, item in value.items():
            name = spellings.get(str(key).lower())
            if not name:
                close = difflib.get_close_matches(str(key).lower(), spellings, n=1)
                fix = f"did you mean `{spellings[close[0]]}`?" if close else f"use one of {', '.join(sorted(fields))}"
                unknown.append(self._source.describe((*location, str(key)), f"unknown key; {fix}"))
            elif (inner := _section_in(fields[name].annotation)) and isinstance(item, list):
                known[name] = [self._known_keys(x, inner, (*location, name, n), unknown) for n, x in enumerate(item)]
            elif item is not None:
                known[name] = self._known_keys(item, inner, (*location, name), unknown) if inner else item
        return known

    def _resolve(self, content: ContentT, bases: list[Path], location: Location) -> ContentT:
        if content.playbook:
            key, candidates, exists = "playbook", paths.playbook_candidates(content.playbook, bases), Path.is_file
        elif content.role:
            key, candidates, exists = "role", paths.role_candidates(content.role, bases), Path.is_dir
        else:
            return content
        found = next(filter(exists, candidates), None)
        if not found:
            tried = ", ".join(dict.fromkeys(map(str, candidates)))
            self._refuse((*location, key), f"there is no such {key}; correct the name, or put it at one of: {tried}")
            return content
        return content.model_copy(update={"playbook": "", "role": "", key: str(found.absolute())})

    def _refuse(self, location: Location, problem: str) -> None:
        self.problems.append(self._source.describe(location, problem))


def _section_in(annotation: Any) -> type[Section] | None:
    options = typing.get_args(annotation) or (annotation,)
    return next((option for option in options if isinstance(option, type) and issubclass(option, Section)), None)


def _fix(detail: Mapping[str, Any]) -> str:
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] in _FIXES:
        return _FIXES[detail["type"]].format(input=detail["input"])
    return f"{detail['msg'].replace('Input should be', 'write')}, not {detail['input']!r}"
