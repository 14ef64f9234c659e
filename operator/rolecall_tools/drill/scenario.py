"""Loads and validates a drill's scenario file. Errors name the line and the fix."""

import difflib
import enum
import fnmatch
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import pydantic
from pydantic.alias_generators import to_camel

from rolecall.config import watches_file, yaml_document
from rolecall.config.watch import Duration, Name, Watch
from rolecall.errors import UsageError
from rolecall.kube import field_paths, manifests
from rolecall.kube.objects import Object


class Oracle(enum.StrEnum):
    """The checks that a case can fail. docs/write-roles/drill.md defines each."""

    CONVERGES = "converges"
    STAYS_PUT = "stays-put"
    SAME_END = "same-end"
    STAYS_EQUAL = "stays-equal"
    NO_EXTRAS = "no-extras"
    ROUTE = "route"
    HEALS = "heals"
    COMES_BACK = "comes-back"
    VERIFY = "verify"
    WITNESS = "witness"


class ObjectFilter(NamedTuple):
    """Selects objects by kind and optionally by name. With a path it selects one field, otherwise the whole object."""

    kind: str
    name: str | None
    path: field_paths.Path

    def covers(self, kind: str, name: str) -> bool:
        return self.kind == kind.lower() and fnmatch.fnmatchcase(name, self.name or "*")


def _parse_filter(text: object) -> ObjectFilter:
    if whole := re.fullmatch(r"(\w+)(?:/([^\s:]+))?", str(text)):
        return ObjectFilter(whole[1].lower(), whole[2], ())
    field = field_paths.parse_ignored_field(text)
    return ObjectFilter(field.kind, field.name, field.path)


def _file(name: object, info: pydantic.ValidationInfo) -> Path:
    assert info.context
    path: Path = info.context["folder"] / str(name)
    if not isinstance(name, str) or not path.is_file():
        raise ValueError(f"there is no file {path}; paths are relative to the scenario's folder")
    return path.absolute()


def _objects(given: object, info: pydantic.ValidationInfo) -> list[Object]:
    if isinstance(given, str):
        try:
            given = manifests.read(_file(given, info))
        except UsageError as error:
            raise ValueError(str(error)) from None
    found: list[Any] = given if isinstance(given, list) else [given]
    for each in found or [None]:
        match each:
            case {"apiVersion": str(), "kind": str(), "metadata": {"name": str()}}:
                each["metadata"].pop("namespace", None)  # each case has its own namespace
            case _:
                raise ValueError("give a file, or objects that each have apiVersion, kind and metadata.name")
    return found


File = Annotated[Path, pydantic.PlainValidator(_file)]
Objects = Annotated[list[Object], pydantic.PlainValidator(_objects)]
ObjectFilters = list[Annotated[ObjectFilter, pydantic.PlainValidator(_parse_filter)]]


class _Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, frozen=True, extra="forbid")

    @pydantic.model_validator(mode="before")
    @classmethod
    def _drop_empty_keys(cls, given: object) -> object:
        return {name: item for name, item in given.items() if item is not None} if isinstance(given, dict) else given


class Edit(_Section):
    name: str = ""
    spec: Object | None = None
    apply: Objects = []
    delete: list[str] = []

    @pydantic.field_validator("delete")
    @classmethod
    def _kinds_and_names(cls, given: list[str]) -> list[str]:
        if wrong := [each for each in given if not re.fullmatch(r"[\w.]+/[\w.:*-]+", each)]:
            raise ValueError(f"write KIND/NAME, such as pod/web-0 or pod/web-*, not {wrong[0]!r}")
        return given

    @pydantic.model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.spec or self.apply or self.delete):
            raise ValueError("give it `spec`, `apply` or `delete`")
        return self

    @property
    def changes_only_spec(self) -> bool:
        return not (self.apply or self.delete)


class InvalidEdit(_Section):
    """An entry of `bad`: a patch that breaks the spec, and how long to leave it in place."""

    name: str = ""
    spec: Object
    hold: Duration = 10.0


class Scenario(_Section):
    resource: Objects
    edits: list[Edit] = []
    bad: list[InvalidEdit] = []
    verify: File | None = None
    witness: list[Name] = []
    timeout: Duration = 180.0
    ignore: ObjectFilters = []
    history: ObjectFilters = []
    spare: ObjectFilters = []
    mask: list[re.Pattern[str]] = []
    skip: list[str] = []


class LoadedScenario(NamedTuple):
    scenario: Scenario
    subject: Object  # the resource that is edited
    path: Path


def load(path: Path, watches: Sequence[Watch], skippable: Sequence[str]) -> LoadedScenario:
    source = yaml_document.read(path, of_watches=False)
    if not isinstance(source.data, dict) or "apiVersion" in source.data:
        raise UsageError(
            source.describe((), "this is not a drill scenario; start one with `resource: FILE`, and add `edits`")
        )
    try:
        scenario = Scenario.model_validate(source.data, context={"folder": path.parent})
    except pydantic.ValidationError as error:
        raise UsageError(
            "\n".join(source.describe(each["loc"], _error_message(each)) for each in error.errors())
        ) from None
    for index, name in enumerate(scenario.skip):
        if name not in skippable:
            raise UsageError(source.describe(("skip", index), f"write one of {', '.join(skippable)}, not {name!r}"))
    watched = {(f"{watch.group}/{watch.version}".lstrip("/"), watch.kind) for watch in watches}
    subject = next((each for each in scenario.resource if (each["apiVersion"], each["kind"]) in watched), None)
    if not subject:
        known = ", ".join(f"{kind} ({version})" for version, kind in sorted(watched))
        problem = f"its kind is not watched. Watched kinds: {known}. Run this in its project, or use --watches-file"
        raise UsageError(source.describe(("resource",), problem))
    return LoadedScenario(scenario, subject, path)


def _error_message(detail: Any) -> str:
    if detail["type"] == "pattern_regex":
        return f"{detail['input']!r} is not a valid regular expression; escape a literal bracket with a backslash"
    if detail["type"] != "extra_forbidden":
        return watches_file.fix_for(detail)
    inner: dict[str, type[_Section]] = {"edits": Edit, "bad": InvalidEdit}
    section = inner.get(detail["loc"][0], Scenario)
    keys = list(section.model_fields)
    close = difflib.get_close_matches(str(detail["loc"][-1]).lower(), keys, n=1)
    under_spec = "" if section is Scenario else "; a field of the resource goes under `spec`"
    return (
        f"unknown key; did you mean `{close[0]}`?"
        if close
        else f"unknown key; use one of {', '.join(keys)}{under_spec}"
    )
