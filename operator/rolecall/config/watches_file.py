"""Loads watches.yaml. If it is invalid, reports every problem with its line, its key and the fix."""

import difflib
import logging
import re
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pydantic

from rolecall.config import content_paths, role_scan, yaml_document
from rolecall.config.watch import Content, Section, Watch
from rolecall.config.yaml_document import Location
from rolecall.errors import UsageError

log = logging.getLogger(__name__)
ContentT = TypeVar("ContentT", bound=Content)

_NOT_OVERRIDABLE = ("group", "version", "kind", "playbook", "role", "profile", "finalizer", "chart")
_CHART_DEFAULTS = {
    "role": "rolecall.ops.helm_chart",
    "overwriteExisting": True,  # Helm itself refuses objects that are not its release's
    "specVariables": False,
    "saveStatus": ["release"],
    # The role reads these only while a pod is missing.
    "blacklist": [{"version": "v1", "kind": "Event"}, {"group": "apps", "version": "v1", "kind": "ReplicaSet"}],
    "finalizer": {
        # The same name as in Operator SDK's Helm operator, so that we can take over its resources.
        "name": "helm.sdk.operatorframework.io/uninstall-release",
        "role": "rolecall.ops.helm_chart",
        "unlessOrphaned": True,
    },
}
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
    loader = _Loader(yaml_document.read(path))
    watches = loader.watches()
    if loader.problems:
        raise UsageError("\n".join(loader.problems))
    return watches


class _Loader:
    def __init__(self, source: yaml_document.Document, outer: Sequence[Path] = ()) -> None:
        """`outer` holds the folders of the watches.yaml files that include this one, if it belongs to a collection."""
        self._source = source
        self._folders = [*outer, source.path.absolute().parent]
        self._implied: list[Watch] = []  # not chosen by name, so an entry that does name one wins
        self.problems: list[str] = []

    def watches(self) -> list[Watch]:
        entries = self._source.data
        if not isinstance(entries, list) or not entries:
            fix = "write a list of watches, each starting with `- `, with group, version, kind and role"
            self._refuse((), fix if entries else f"{fix}, or add one with `rolecall create api`")
            return []
        found: dict[tuple[str, str, str], Watch] = {}
        watched_with: dict[int, tuple[str, ...]] = {}
        for index, entry in enumerate(entries):
            is_collection = isinstance(entry, dict) and "collection" in entry
            for watch in filter(
                None, self._collection_watches(entry, (index,)) if is_collection else [self._watch(entry, (index,))]
            ):
                if (watch.group, watch.version, watch.kind) in found:
                    self._refuse((index, "kind"), f"{watch.kind} already has a watch above; remove one of the two")
                found[watch.group, watch.version, watch.kind] = watch
                if watch.watched_with and not is_collection:
                    watched_with[index] = watch.watched_with
        for watch in self._implied:
            found.setdefault((watch.group, watch.version, watch.kind), watch)
        kinds = [watch.kind for watch in found.values()]
        if not self.problems:  # otherwise the kind may be missing only because its entry was refused
            for index, named in watched_with.items():
                if not {*named} <= {*kinds}:
                    self._refuse((index, "watchedWith"), f"write one of the kinds in this file: {', '.join(kinds)}")
        return list(found.values())

    def _collection_watches(self, entry: dict[str, Any], location: Location) -> list[Watch]:
        """Expands a `collection:` entry to its watches, limited to `kinds`. The entry's other keys override theirs."""
        folder = self._collection(entry["collection"], (*location, "collection"))
        if not folder:
            return []
        inner = _Loader(yaml_document.read(folder / "watches.yaml"), self._folders)
        watches = inner.watches()
        self.problems += inner.problems
        offered = [watch.kind for watch in watches]
        kinds = entry.get("kinds", offered)
        if not inner.problems and not (isinstance(kinds, list) and kinds and all(kind in offered for kind in kinds)):
            self._refuse((*location, "kinds"), f"write a list of some of these: [{', '.join(offered)}]")
            return []
        settings = {key: value for key, value in entry.items() if key not in ("collection", "kinds")}
        if fixed := next((key for key in settings if str(key).lower() in _NOT_OVERRIDABLE), None):
            self._refuse((*location, fixed), "the collection sets this; remove it, and choose with `kinds: [...]`")
            return []
        placeholder = {"version": "v1", "kind": "Any", "role": "/", "profile": "native"}
        given = self._watch(placeholder | settings, location)
        names = given.model_fields_set - {*placeholder, "profile_name", "playbook", "finalizer"} if given else set()
        changes = {name: getattr(given, name) for name in names}
        if changes.get("reconcile_period"):  # the user's period must not yield to one that the collection sets
            changes.setdefault("reconcile_period_with_checks", 0)
        watches = [
            watch.model_copy(update=changes | {"vars": watch.vars | changes.get("vars", {})}).from_collection(folder)
            for watch in watches
        ]
        self._implied += [watch for watch in watches if {*watch.watched_with} & {*kinds}]
        return [watch for watch in watches if watch.kind in kinds]

    def _collection(self, name: object, location: Location) -> Path | None:
        if not (isinstance(name, str) and re.fullmatch(r"\w+\.\w+", name)):
            self._refuse(location, f"write its namespace and name, such as rolecall.ops, not {name!r}")
            return None
        candidates = list(content_paths.collection_candidates(name, self._folders))
        found = next((folder for folder in candidates if (folder / "watches.yaml").is_file()), None)
        if not found and any(map(Path.is_dir, candidates)):
            self._refuse(location, f"{name} brings no watches.yaml; name its role in a watch of your own")
        elif not found:
            self._refuse(location, f"it is not installed; run `ansible-galaxy collection install {name}`")
        elif found.resolve() in map(Path.resolve, self._folders):
            self._refuse(location, f"this file is part of {name} already; remove the entry")
            return None
        return found and found.absolute()

    def _watch(self, entry: Any, location: Location) -> Watch | None:
        unknown: list[str] = []
        entry = self._known_keys(entry, Watch, location, unknown)
        if isinstance(entry, dict) and entry.get("profile", "sdk") != "sdk":
            self.problems += unknown
        else:
            for problem in unknown:
                log.warning("%s (ignored)", problem)
        if isinstance(entry, dict) and "chart" in entry:
            if "role" in entry or "playbook" in entry:
                self._refuse((*location, "chart"), "a watch runs a chart or else a role or playbook; remove one")
            entry = _CHART_DEFAULTS | entry | {"profile": "native"}
        try:
            watch = Watch.model_validate(entry)
        except pydantic.ValidationError as error:
            for detail in error.errors():
                self._refuse((*location, *detail["loc"]), fix_for(detail))
            return None
        # Operator SDK looks in the working directory; a native project can be run from anywhere.
        bases = [self._folders[-1], Path.cwd()] if len(self._folders) == 1 else self._folders[-1:]
        bases = list(dict.fromkeys(reversed(bases) if watch.profile.prefers_working_directory else bases))
        finalizer = watch.finalizer and self._resolve(watch.finalizer, bases, (*location, "finalizer"))
        chart = watch.chart and self._chart(watch.chart, bases, (*location, "chart"))
        watch = self._resolve(watch, bases, location).model_copy(update={"finalizer": finalizer, "chart": chart})
        if not watch.profile.sdk_status or self.problems:
            return watch
        return watch.with_role_scan(role_scan.of(Path(watch.playbook or watch.role), bases[0]))

    def _chart(self, chart: str, bases: list[Path], location: Location) -> str:
        found = next(
            (path for path in (base / chart for base in bases) if (path / "Chart.yaml").is_file() or path.is_file()),
            None,
        )
        if not found:
            self._refuse(location, f"there is no {bases[0] / chart}/Chart.yaml; give a chart's folder or its .tgz")
        return str(found.absolute()) if found else ""

    def _known_keys(self, value: Any, section: type[Section], location: Location, unknown: list[str]) -> Any:
        """Normalizes keys as Operator SDK does: case is ignored, and a null value counts as absent.

        Unknown keys are dropped, and reported in `unknown`.
        """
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
            key, candidates, exists = (
                "playbook",
                content_paths.playbook_candidates(content.playbook, bases),
                Path.is_file,
            )
        elif content.role:
            key, candidates, exists = "role", content_paths.role_candidates(content.role, bases), Path.is_dir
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


def fix_for(detail: Mapping[str, Any]) -> str:
    """Turns one of pydantic's validation errors into advice for the user."""
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] in _FIXES:
        return _FIXES[detail["type"]].format(input=detail["input"])
    return f"{detail['msg'].replace('Input should be', 'write')}, not {detail['input']!r}"
