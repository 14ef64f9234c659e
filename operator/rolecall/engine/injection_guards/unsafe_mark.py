"""A variant of ansible-core 2.18's unsafe mark that does not spread.

If a template reads a variable with marked text anywhere in it, Ansible marks the template's whole result. The role's
own templates in that result are then not evaluated. That must not happen because of text that Operator SDK would have
left unmarked.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from ansible.parsing.yaml import dumper
from ansible.template import AnsibleContext, native_helpers
from ansible.utils import unsafe_proxy
from ansible.utils.native_jinja import NativeJinjaText
from ansible.utils.unsafe_proxy import AnsibleUnsafeText

from rolecall.engine.injection_guards import jinja_text


class _Text(AnsibleUnsafeText):
    """A string that Ansible never evaluates, and that does not make other strings unsafe."""


class _NativeText(NativeJinjaText, _Text):
    """Marked output of a filter such as `to_json`.

    Ansible does not parse such a string back into a list or dict, but does parse what the string's methods return.
    """

    def __new__(cls, text: str) -> Any:
        return _Text(text)

    def __reduce__(self) -> Any:
        return mark, (NativeJinjaText(self._strip_unsafe()),)


class _TrustedKey(str):
    """A dict key with trusted Jinja. The guards recognise those by `ansible_pos`, which keys from YAML have."""

    ansible_pos = (None, 0, 0)


def install() -> None:
    """Patches Ansible so that this mark does not spread.

    This is safe only together with rolecall_text_guard, which marks any Jinja that a template builds from such text.
    """
    update, is_unsafe, wrap = AnsibleContext._update_unsafe, native_helpers._is_unsafe, unsafe_proxy.wrap_var

    def update_unsafe(context: Any, value: Any) -> None:
        if not context.unsafe:
            update(context, value)
            context.unsafe = context.unsafe and _spreads(value, dict)

    AnsibleContext._update_unsafe = update_unsafe
    native_helpers._is_unsafe = lambda value: is_unsafe(value) and _spreads(value, Mapping)
    unsafe_proxy.wrap_var = lambda value: wrap(value._strip_unsafe() if type(value) is _Text else value)  # for items
    dumper.AnsibleDumper.add_multi_representer(_Text, dumper.represent_unicode)
    dumper.AnsibleDumper.add_representer(_TrustedKey, dumper.represent_unicode)
    _Text.__name__, _NativeText.__name__ = "AnsibleUnsafeText", "NativeJinjaUnsafeText"  # for `type_debug`


def mark(text: str) -> Any:
    return str.__new__(_NativeText, text) if isinstance(text, NativeJinjaText) else _Text(text)


def trusted_key(key: str) -> str:
    is_known = hasattr(key, "ansible_pos") or isinstance(key, AnsibleUnsafeText)
    return key if is_known or not jinja_text.OPENER.search(key) else _TrustedKey(key)


def mark_if_jinja(value: Any) -> Any:
    is_unmarked = isinstance(value, str) and not isinstance(value, AnsibleUnsafeText)
    return mark(value) if is_unmarked and jinja_text.OPENER.search(value) else value


def map_strings(value: Any, change: Callable[[str], str], change_key: Callable[[str], str] | None = None) -> Any:
    """Applies `change` to every string in `value`. Returns the same object if no string changes."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, dict | list | tuple):
        return value
    old = [*value, *value.values()] if isinstance(value, dict) else value
    keys = [map_strings(key, change_key or change) for key in value] if isinstance(value, dict) else []
    new = [*keys, *(map_strings(item, change, change_key) for item in old[len(keys) :])]
    if all(map(operator.is_, old, new)):
        return value
    if isinstance(value, dict):
        return dict(zip(new[: len(value)], new[len(value) :], strict=True))
    return getattr(value, "_make", type(value))(new)  # `groupby` gives named tuples


def _spreads(value: Any, mapping_type: Any) -> bool:
    """Whether `value` contains a string with Ansible's own, spreading mark.

    It searches only the `mapping_type` that Ansible searches at that point. `hostvars` is a mapping but not a dict, and
    reading it renders every variable.
    """
    if isinstance(value, mapping_type):
        return any(_spreads(item, mapping_type) for item in (*value, *value.values()))
    if isinstance(value, list | tuple):
        return any(_spreads(item, mapping_type) for item in value)
    return getattr(value, "__UNSAFE__", False) is True and not isinstance(value, _Text)
