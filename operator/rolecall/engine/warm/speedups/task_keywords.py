"""Spends no time on the keywords that a playbook does not use.

Why: a task has about fifty keywords, and a playbook sets three or four. Yet Ansible copies each with a call, several
times for each task, and looks for each in every enclosing block, include, role and play.

Guard: a keyword is looked for as usual if anything around the task has a value for it. Ansible's own code still gives
the defaults, and validates every value.
"""

import copy
import functools
from collections.abc import Iterator
from typing import Any

from ansible.playbook import attribute, base
from ansible.utils.sentinel import Sentinel

from rolecall.engine.warm import api, plain_data

_Base = base.FieldAttributeBase
_stock_copy = _Base.copy
_IMMUTABLE = plain_data.SCALARS | set(api.core.IMMUTABLE)
_KEPT_BY_A_COPY = ("_ds", "_finalized", "_loader", "_origin", "_uuid", "_validated", "_variable_manager")


def install() -> None:
    _Base.copy, _Base.squash = _copy, _squash
    _Base.__init_subclass__ = classmethod(_list_keywords)
    _list_keywords(_Base)


def _list_keywords(kind: Any) -> None:
    """Replaces the class property that lists the keywords by its value."""
    kind.fattributes = kind._fattributes()
    for subclass in kind.__subclasses__():
        _list_keywords(subclass)


@functools.cache
def _unset(kind: Any) -> dict[str, Any]:
    """The instance attributes that hold a class's keywords, with the value that means "not set"."""
    return {f"_{name}": Sentinel for name in kind.fattributes}


@functools.cache
def _plain_defaults(kind: Any) -> dict[str, Any]:
    """The defaults of the keywords that are not computed, merged with inherited values, or known by a second name."""
    return {
        f"_{name}": keyword.default
        for name, keyword in kind.fattributes.items()
        if type(keyword) in (attribute.FieldAttribute, attribute.NonInheritableFieldAttribute)
        and not (callable(keyword.default) or getattr(keyword, "extend", False) or name != keyword.name)
    }


def _copy(original: Any) -> Any:
    try:
        clone = type(original)()
    except RecursionError:
        clone = None
    if clone is None:
        return _stock_copy(original)  # for its error about roles that include each other
    unset, state = _unset(original.__class__), vars(clone)
    state |= unset
    for name, value in vars(original).items():
        if value is not Sentinel:
            if name in unset:
                state[name] = value if type(value) in _IMMUTABLE else copy.copy(value)
            elif name in _KEPT_BY_A_COPY:
                state[name] = value
    return clone


def _squash(task: Any) -> None:
    """Gives the task its inherited values. Once `_squashed` is set, reading a keyword gives its own or the default."""
    if task._squashed:
        return
    around = {name for outer in _around(task) for name, value in vars(outer).items() if value is not Sentinel}
    state, defaults = vars(task), _plain_defaults(task.__class__)
    values = {
        key: defaults[key] if key in defaults and key not in around else getattr(task, key[1:])
        for key in _unset(task.__class__)
        if key not in defaults or state.get(key, Sentinel) is Sentinel
    }
    state.update(values, _squashed=True)


def _around(task: Any) -> Iterator[Any]:
    """Everything that the task may inherit from, once each."""
    found, outer = {}, getattr(task, "_parent", None)
    while outer is not None:
        state = vars(outer)
        for each in (outer, state.get("_role"), state.get("_play"), *(state.get("_dep_chain") or ())):
            found[id(each)] = each
        outer = state.get("_parent")
    return filter(None, found.values())
