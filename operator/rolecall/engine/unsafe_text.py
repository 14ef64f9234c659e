"""Keeps a resource's text from being evaluated on ansible-core 2.18, which evaluates all that is not marked unsafe.

A mark has a price: a condition such as `when: "'{{ mode }}' == 'fast'"` refuses marked text, and Operator SDK marks
nothing by default. So a plain word, which can be neither a template nor a call, is left as it is.
"""

import base64
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import yaml

GUARD = "ROLECALL_TEXT_GUARD"  # for for_2_18/rolecall_text_guard.py: a pattern for text that must not be evaluated
_JSON_MARK = "__ansible_unsafe"
_MISREAD_IN_JSON = {_JSON_MARK, "__ansible_vault"}
_WORD = re.compile(r"[\w./:@+-]*")
_TEMPLATE = r"\{[{%#]"
_CALL = r"""\([^()]*['"]|['"][^'"]*\("""
_MAY_BECOME_A_TEMPLATE = re.compile(rf"{_TEMPLATE}|\{{\Z|(\\u00|\\x|%)7[bB]")


class _Unsafe(str):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, style='"'))


def files(variables: Mapping[str, Any], wholly_unsafe: Collection[str]) -> dict[str, str]:
    """The text of each file of variables, by its name.

    JSON where it can be, as from Operator SDK, since 2.18 gives strings from YAML another type.
    """
    in_json, in_yaml = {}, {}
    for name, value in variables.items():
        if _MISREAD_IN_JSON.isdisjoint([name, *_keys(value)]):
            in_json[name] = _marked(value, lambda text: {_JSON_MARK: text}, name in wholly_unsafe)
        else:
            in_yaml[name] = _marked(value, _Unsafe, name in wholly_unsafe)
    texts = {"text.json": json.dumps(in_json)}
    return texts | ({"text.yml": yaml.dump(in_yaml, Dumper=_Dumper, sort_keys=False)} if in_yaml else {})


def guard_for(variables: Mapping[str, Any]) -> dict[str, str]:
    """More for the run's environment, if marks alone would not keep these variables text."""
    keys = set(_keys(variables))
    if any(re.search(_CALL, key) for key in keys):
        return {GUARD: f"{_TEMPLATE}|{_CALL}"}
    return {GUARD: _TEMPLATE} if any(map(_hides_a_template, {*keys, *_strings(variables)})) else {}


def _marked(value: Any, mark: Callable[[str], Any], words_too: bool) -> Any:
    if isinstance(value, dict):
        return {key: _marked(item, mark, words_too) for key, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, mark, words_too) for item in value]
    if isinstance(value, str) and (words_too or not _WORD.fullmatch(value)):
        return mark(value)
    return value


def _hides_a_template(text: str) -> bool:
    """Roles decode many fields from Base64. Any name decodes to some bytes, so those must hold a whole template."""
    if _MAY_BECOME_A_TEMPLATE.search(text):
        return True
    while (text := _decoded(text)) and text.isascii():
        if re.search(_TEMPLATE, text):
            return True
    return any(end in text.partition(start)[2] for start, end in (("{{", "}}"), ("{%", "%}")))


def _decoded(text: str) -> str:
    """Empty if it is not Base64."""
    try:
        return base64.b64decode(text + "==").decode("latin-1")
    except ValueError:
        return ""


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
    for item in _items(value):
        yield from _keys(item)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in _items(value):
        yield from _strings(item)


def _items(value: Any) -> Collection[Any]:
    return value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
