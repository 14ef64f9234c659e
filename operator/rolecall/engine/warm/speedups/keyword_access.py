"""Reads, writes and validates the keywords of a task with fewer steps.

Why: Ansible does that about a thousand times for each task. Each time it builds attribute names from strings, and for
the connection's settings it raises and catches an exception.

Guard: a value that may be inherited is still looked for by Ansible. Validation skips only what it would leave as it is.
"""

import functools
from collections.abc import Callable
from typing import Any

from ansible.playbook import attribute, base
from ansible.playbook.block import Block
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.utils.sentinel import Sentinel

_Base = base.FieldAttributeBase
_stock_read_own, _stock_read_inheritable = attribute.Attribute.__get__, attribute.FieldAttribute.__get__
_VALID_TYPES = {"bool": bool, "int": int}


class _Keys(dict[str, str]):
    """The name of the instance attribute that holds each keyword."""

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, f"_{name}")


_keys = _Keys()


def install() -> None:
    attribute.Attribute.__get__, attribute.FieldAttribute.__get__ = _read_own, _read_inheritable
    attribute.Attribute.__set__ = _write
    _Base.post_validate = _validating_less(_Base.post_validate)


def _read_own(keyword: Any, owner: Any, kind: Any = None) -> Any:
    """For a keyword that is never inherited."""
    if owner is not None:
        if (value := owner.__dict__.get(_keys[keyword.name], Sentinel)) is not Sentinel:
            return value
        if not callable(keyword.default):
            return keyword.default
    return _stock_read_own(keyword, owner, kind)


def _read_inheritable(keyword: Any, owner: Any, kind: Any = None) -> Any:
    if owner is not None:
        state = owner.__dict__
        value = state.get(_keys[keyword.name], Sentinel)
        if kind is PlayContext or state.get("_squashed") or not (value is Sentinel or keyword.extend):
            if value is not Sentinel:
                return value
            return keyword.default() if callable(keyword.default) else keyword.default
    return _stock_read_inheritable(keyword, owner, kind)


def _write(keyword: Any, owner: Any, value: Any) -> None:
    owner.__dict__[_keys[keyword.name]] = value
    if keyword.alias is not None:
        owner.__dict__[_keys[keyword.alias]] = value


class _Chosen(dict[str, Any]):
    """Lists only some of a class's keywords, but still finds the others by name."""

    everything: dict[str, Any]

    def __missing__(self, name: str) -> Any:
        return self.everything[name]


def _validating_less(validate: Callable[..., None]) -> Callable[..., None]:
    def post_validate(owner: Any, templar: Any) -> None:
        kind, state = type(owner), vars(owner)
        if kind is Block:  # Ansible looks up all of a block's keywords, only to leave most of them to its tasks
            chosen = _Chosen(_validated_in_a_block())
        elif kind is PlayContext or (kind is Task and owner._squashed):
            chosen = _Chosen(
                (name, keyword)
                for name, keyword, key, valid_types in _keywords_of(kind)
                if type(keyword.default if (value := state.get(key, Sentinel)) is Sentinel else value)
                not in valid_types
            )
        else:
            return validate(owner, templar)
        chosen.everything, state["fattributes"] = kind.fattributes, chosen
        try:
            return validate(owner, templar)
        finally:
            del state["fattributes"]

    return post_validate


@functools.cache
def _validated_in_a_block() -> dict[str, Any]:
    return {
        name: each
        for name, each in Block.fattributes.items()
        if each.static or each.required or each.always_post_validate
    }


@functools.cache
def _keywords_of(kind: Any) -> list[tuple[str, Any, str, set[Any]]]:
    """Each keyword, with its key and the types of value that validation leaves as they are."""

    def valid_types(name: str, keyword: Any) -> set[Any]:
        if keyword.required:
            return set()
        return {type(None), None if hasattr(kind, f"_post_validate_{name}") else _VALID_TYPES.get(keyword.isa)}

    return [(name, each, _keys[each.name], valid_types(name, each)) for name, each in kind.fattributes.items()]
