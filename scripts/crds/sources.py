"""Reads a kind's file, and expands its `$use` keys and `${words}`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import pydantic
import yaml

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "deploy/crd-sources"
USE = "$use"
_RULES = "x-kubernetes-validations"

Schema = dict[str, Any]


class SourceError(Exception):
    """A source file is invalid. The message names the file and what to change."""


class Kind(pydantic.BaseModel, extra="forbid"):
    """One file in kinds/."""

    kind: str
    plural: str
    category: Literal["store", "backup", "restore", "backup-volume", "resource"]  # the fragment to start from
    abilities: str
    words: dict[str, str] = {}
    scale: Schema | None = None
    columns: list[str | Schema]
    own_schema: Schema = pydantic.Field(alias="schema")


def read(path: Path) -> tuple[Kind, list[Schema], Schema]:
    """Returns the file's settings, the kind's printer columns and its whole schema."""
    try:
        kind = Kind.model_validate(_load(path))
        shared = _fragment("columns")
        if unknown := [each for each in kind.columns if isinstance(each, str) and each not in shared]:
            raise SourceError(f"there is no column {unknown[0]} in fragments/columns.yaml")
        columns = [{"name": each, **shared[each]} if isinstance(each, str) else each for each in kind.columns]
        schema = _expand({USE: kind.category, **kind.own_schema}, ())
        if lacking := ", ".join(_incomplete(schema, "")):
            raise SourceError(f"give these fields a description and a type, or correct their names: {lacking}")
        words = {"kind": kind.kind, "specIsUnchanged": _unchanged(schema["properties"]["spec"]), **kind.words}
        return kind, columns, _with_words(schema, words)
    except pydantic.ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise SourceError(f"{path}: {problem}.") from None
    except SourceError as error:
        raise SourceError(f"{path}: {error}.") from None


def inherited_metadata() -> Schema:
    """The schema of spec.inheritedMetadata, for the CRDs that are written by hand."""
    return _fragment("inherited-metadata")


def _unchanged(spec: Schema) -> str:
    """A CEL rule that lets only inheritedMetadata change. CEL cannot compare two objects without one field."""
    fields = [name for name in spec.get("properties", {}) if name != "inheritedMetadata"]
    same = "(has(self.{0}) ? has(oldSelf.{0}) && self.{0} == oldSelf.{0} : !has(oldSelf.{0}))"
    return " && ".join(map(same.format, fields))


def _load(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            return yaml.load(stream, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise SourceError(f"not valid YAML: {error}") from None


def _fragment(name: str) -> Schema:
    path = FOLDER / f"fragments/{name}.yaml"
    if not path.is_file():
        raise SourceError(f"there is no file fragments/{name}.yaml")
    return dict(_load(path))


def _expand(value: Any, using: tuple[str, ...]) -> Any:
    if not isinstance(value, dict):
        return value
    own = {key: _expand(each, using) for key, each in value.items() if key != USE}
    if not (name := value.get(USE)):
        return own
    if name in using:
        raise SourceError(f"fragments/{name}.yaml uses itself")
    return merge(_expand(_fragment(name), (*using, name)), own)


def merge(shared: Schema, own: Schema) -> Schema:
    """Merges mappings key by key. Validation rules are added to the shared ones, and any other value replaces.

    The shared keys keep their order. A new key follows the key that is before it in `own`, or else comes first.
    """
    order, position = list(shared), 0
    for key in own:
        if key not in shared:
            order.insert(position, key)
        position = order.index(key) + 1
    merged = {key: (shared | own)[key] for key in order}
    for key in own.keys() & shared.keys():
        if key == _RULES:
            merged[key] = shared[key] + own[key]
        elif isinstance(shared[key], dict) and isinstance(own[key], dict):
            merged[key] = merge(shared[key], own[key])
    return merged


def _incomplete(schema: Schema, path: str) -> Iterator[str]:
    """Fields without a description or a type. A misspelt change to a shared field is one of these."""
    for name, field in schema.get("properties", {}).items():
        has_type = isinstance(field, dict) and field.keys() & {"type", "x-kubernetes-int-or-string"}
        if not has_type or (path and "description" not in field):
            yield path + name
        else:
            yield from _incomplete(field.get("items", field), f"{path}{name}.")


def _with_words(value: Any, words: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_words(each, words) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_words(each, words) for each in value]
    try:
        return re.sub(r"\$\{(\w+)\}", lambda match: words[match[1]], value) if isinstance(value, str) else value
    except KeyError as error:
        raise SourceError(f"add {error.args[0]} under words, because a fragment uses it") from None
