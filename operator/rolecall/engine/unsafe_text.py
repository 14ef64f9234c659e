"""Keeps a resource's text from being evaluated on ansible-core 2.18, which evaluates all that is not marked unsafe.

A mark spreads to all that a template makes of the variable that holds it, which Operator SDK's roles do not expect. So
only text that is or may become a template is marked. The two guards in for_2_18/ see to the rest.
"""

import base64
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

_JSON_MARK = "__ansible_unsafe"
_MISREAD_IN_JSON = {_JSON_MARK, "__ansible_vault"}
_WORD = re.compile(r"[\w./:@+-]*")
_TEMPLATE = r"\{[{%#]"
_MAY_BECOME_A_TEMPLATE = re.compile(r"""\{[\s'"\\]*[{%]|\{#|\{\s*\Z|(\\u00|\\x|%)7[bB]""")
_LOOKUP = re.compile(r"lookup|query|q\s*\(.*,.*\)")
_ESCAPED_BRACKET = re.compile(r"(\\u00|\\x|%)28")


class _Unsafe(str):
    pass


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", text, style='"'))


def files(variables: Mapping[str, Any], wholly_unsafe: Collection[str]) -> dict[str, str]:
    """The text of each file of variables, by its name.

    JSON with sorted keys where it can be, as from Operator SDK, since 2.18 gives strings from YAML another type.
    """
    in_json, in_yaml = {}, {}
    for name, value in variables.items():
        if _MISREAD_IN_JSON.isdisjoint([name, *_keys(value)]):
            in_json[name] = _marked(value, lambda text: {_JSON_MARK: text}, name in wholly_unsafe)
        else:
            in_yaml[name] = _marked(value, _Unsafe, all_text=True)
    texts = {"text.json": json.dumps(in_json, sort_keys=True)}
    return texts | ({"text.yml": yaml.dump(in_yaml, Dumper=_Dumper, sort_keys=False)} if in_yaml else {})


def guards_for(variables: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """The environment that the guards need for these variables. Writes a file for them into the run's folder."""
    texts = {*_keys(variables), *_strings(variables)}
    environment = {"ROLECALL_RESOURCE_HAS_JINJA": "1"} if any(map(_hides_a_template, texts)) else {}
    texts |= {layer for text in texts for layer in _layers(text) if layer.isascii() or _LOOKUP.search(layer)}
    others = {text for text in map(str.strip, texts) if not _WORD.fullmatch(text)}
    others |= {"("} if any(map(_ESCAPED_BRACKET.search, others)) else set()
    if others:
        (folder / "texts.json").write_text(json.dumps(sorted(others)))
        environment["ROLECALL_RESOURCE_TEXTS"] = str(folder / "texts.json")
    return environment


def _marked(value: Any, mark: Callable[[str], Any], all_text: bool) -> Any:
    if isinstance(value, dict):
        return {key: _marked(item, mark, all_text) for key, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, mark, all_text) for item in value]
    if isinstance(value, str) and (all_text or _hides_a_template(value)):
        return mark(value)
    return value


def _layers(text: str) -> Iterator[str]:
    """What it gives if it is decoded from Base64, once or again."""
    while text := _decoded(text):
        yield text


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
