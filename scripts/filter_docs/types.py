"""Describes a Python annotation in Ansible's terms, with the fields of any TypedDict in it."""

import json
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union

from scripts.filter_docs.docstrings import DocsError

_SCALARS = {bool: "bool", int: "int", float: "float", str: "str"}


@dataclass
class Type:
    name: str  # Ansible's: bool, int, float, str, list, dict, or raw for anything else
    item: "Type | None" = None  # of a list, or of a dict's values
    typed_dict: type | None = None
    choices: list[object] = field(default_factory=list)
    description: str = ""
    nullable: bool = False
    optional: bool = False  # its key may be absent

    @property
    def record(self) -> type | None:
        """The TypedDict that the value is, or that its items are."""
        return self.item.record if self.item else self.typed_dict

    @property
    def notes(self) -> list[str]:
        """Sentences for what the name of the type does not say."""
        choices = ", ".join(
            f"`{each if each and isinstance(each, str) else json.dumps(each)}`" for each in self.choices
        )
        return [f"One of {choices}."] * bool(choices) + ["May be absent."] * self.optional

    def __str__(self) -> str:
        has_item = self.item and self.item.name != "raw"
        return self.name + (f" of {self.item}" if has_item else "") + (" or null" if self.nullable else "")


def describe(annotation: Any) -> Type:
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (Annotated, Required, NotRequired):
        result = describe(arguments[0])
        result.optional |= origin is NotRequired
        texts = [" ".join(each.split()) for each in arguments[1:] if isinstance(each, str)]
        result.description = texts[-1] if texts else result.description
        return result
    if origin in (Union, UnionType):
        options = [describe(each) for each in arguments if each is not NoneType]
        result = options[0] if len(options) == 1 else Type(_common_name(options))
        result.nullable |= NoneType in arguments
        return result
    if origin is Literal:
        return Type(_common_name([describe(type(each)) for each in arguments]), choices=list(arguments))
    if typing.is_typeddict(origin):
        return Type("dict", typed_dict=origin)
    if origin in _SCALARS:
        return Type(_SCALARS[origin])
    if isinstance(origin, type) and issubclass(origin, Mapping):
        return Type("dict", describe(arguments[1]) if arguments else None)
    if isinstance(origin, type) and issubclass(origin, Iterable):
        return Type("list", describe(arguments[0]) if arguments else None)
    return Type("raw")


def _common_name(options: list[Type]) -> str:
    return options[0].name if len({each.name for each in options}) == 1 else "raw"


def fields_of(typed_dict: type) -> dict[str, Type]:
    hints = typing.get_type_hints(typed_dict, include_extras=True)
    return {name: describe(annotation) for name, annotation in hints.items()}


def places(root: type) -> dict[type, str]:
    """For each TypedDict in `root`, the path of the one field under which its fields are listed.

    A view has many lists of the same kind of member, and repeating the member's fields under each would bury the rest.
    The first list wins, or else the first field. `root` itself has the path "".
    """
    found, pending = {root: ""}, [root]
    for parent in pending:
        for name, each in sorted(fields_of(parent).items(), key=lambda pair: pair[1].name != "list"):
            if each.record and each.record not in found:
                found[each.record] = f"{found[parent]}.{name}{step_into(each)}".lstrip(".")
                pending.append(each.record)
    return found


def step_into(container: Type) -> str:
    """What follows a field's name in a path to its items: `[]` for a list, and `.*` for a dict."""
    return ("[]" if container.name == "list" else ".*") + step_into(container.item) if container.item else ""


def require_descriptions(root: type) -> None:
    lacking = [
        f"{parent.__name__}.{name}"
        for parent in places(root)
        for name, each in fields_of(parent).items()
        if not each.description
    ]
    if lacking:
        raise DocsError(f'write these fields as Annotated[TYPE, "A description."]: {", ".join(lacking)}')
