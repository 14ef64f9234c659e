"""An unsafe mark for ansible-core 2.18 that stays with its own text.

Ansible's mark spreads to the whole result of a template that reads a variable with marked text anywhere in it. Text
that Operator SDK would not have marked must not do that: the role's own templates in that result would stay literal.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from ansible.parsing.yaml import dumper
from ansible.template import AnsibleContext, native_helpers
from ansible.utils import unsafe_proxy
from ansible.utils.native_jinja import NativeJinjaText
from ansible.utils.unsafe_proxy import AnsibleUnsafeText

from rolecall.engine import jinja_text


class _Text(AnsibleUnsafeText):
    pass


class _NativeText(NativeJinjaText, _Text):
    """From a filter such as `to_json`. Ansible makes no list or map of it, but does of what its methods give."""

    def __new__(cls, text: str) -> Any:
        return _Text(text)

    def __reduce__(self) -> Any:
        return mark, (NativeJinjaText(self._strip_unsafe()),)


class _OwnKey(str):
    """A key with the role's own Jinja. Without `ansible_pos`, which those from YAML have, it would count as text."""

    ansible_pos = (None, 0, 0)


def install() -> None:
    """Only beside rolecall_text_guard, which marks the Jinja that a template makes of such text."""
    update, is_unsafe, wrap = AnsibleContext._update_unsafe, native_helpers._is_unsafe, unsafe_proxy.wrap_var

    def update_unsafe(context: Any, value: Any) -> None:
        if not context.unsafe:
            update(context, value)
            context.unsafe = context.unsafe and _spreads(value, dict)

    AnsibleContext._update_unsafe = update_unsafe
    native_helpers._is_unsafe = lambda value: is_unsafe(value) and _spreads(value, Mapping)
    unsafe_proxy.wrap_var = lambda value: wrap(value._strip_unsafe() if type(value) is _Text else value)  # for items
    dumper.AnsibleDumper.add_multi_representer(_Text, dumper.represent_unicode)
    dumper.AnsibleDumper.add_representer(_OwnKey, dumper.represent_unicode)
    _Text.__name__, _NativeText.__name__ = "AnsibleUnsafeText", "NativeJinjaUnsafeText"  # for `type_debug`


def mark(text: str) -> Any:
    return str.__new__(_NativeText, text) if isinstance(text, NativeJinjaText) else _Text(text)


def own_key(key: str) -> str:
    is_known = hasattr(key, "ansible_pos") or isinstance(key, AnsibleUnsafeText)
    return key if is_known or not jinja_text.OPENER.search(key) else _OwnKey(key)


def if_jinja(value: Any) -> Any:
    is_unmarked = isinstance(value, str) and not isinstance(value, AnsibleUnsafeText)
    return mark(value) if is_unmarked and jinja_text.OPENER.search(value) else value


def with_texts(value: Any, change: Callable[[str], str], change_key: Callable[[str], str] | None = None) -> Any:
    """The very same value if no text in it changes."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, dict | list | tuple):
        return value
    old = [*value, *value.values()] if isinstance(value, dict) else value
    keys = [with_texts(key, change_key or change) for key in value] if isinstance(value, dict) else []
    new = [*keys, *(with_texts(item, change, change_key) for item in old[len(keys) :])]
    if all(map(operator.is_, old, new)):
        return value
    if isinstance(value, dict):
        return dict(zip(new[: len(value)], new[len(value) :], strict=True))
    return getattr(value, "_make", type(value))(new)  # `groupby` gives named tuples


def _spreads(value: Any, maps: Any) -> bool:
    """Looks into the `maps` that Ansible does: `hostvars`, which is no dict, renders each variable as it is read."""
    if isinstance(value, maps):
        return any(_spreads(item, maps) for item in (*value, *value.values()))
    if isinstance(value, list | tuple):
        return any(_spreads(item, maps) for item in value)
    return getattr(value, "__UNSAFE__", False) is True and not isinstance(value, _Text)
