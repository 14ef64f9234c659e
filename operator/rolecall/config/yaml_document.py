"""Reads a hand-written YAML file, such as watches.yaml, and records the line of every key for error messages."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.util import safe_yaml

Location = tuple[str | int, ...]
_TAG = "tag:yaml.org,2002:"


class _SdkLoader(manifests.Loader):
    """Reads YAML as Operator SDK does. Go accepts more forms of booleans and numbers, and passes `1.0` on as `1`."""

    bool_values = manifests.Loader.bool_values | {"y": True, "n": False}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        for key, _ in node.value:
            key.tag = f"{_TAG}str" if key.value in ("y", "Y", "n", "N") else key.tag  # as a key, it is not a boolean

    def construct_number(self, node: yaml.ScalarNode) -> float:
        number = self.construct_yaml_float(node)
        return int(number) if number.is_integer() and abs(number) < 1e21 else number


_SdkLoader.add_implicit_resolver(f"{_TAG}bool", re.compile("[yYnN]$"), "yYnN")
_SdkLoader.add_implicit_resolver(f"{_TAG}int", re.compile("0o[0-7]+$"), "0")
_SdkLoader.add_implicit_resolver(f"{_TAG}float", re.compile(r"[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d\d?)?$"), None)
_SdkLoader.add_constructor(f"{_TAG}float", _SdkLoader.construct_number)


@dataclass
class Document:
    path: Path
    of_watches: bool = True
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)

    def describe(self, location: Location, problem: str) -> str:
        """Formats `file:line: key: problem`. A missing key gets the line of its parent."""
        known = _lowercase(location)
        while known and known not in self.lines:
            known = known[:-1]
        inner = location[1:] if self.of_watches else location
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in inner).lstrip(".")
        return f"{self.path}:{self.lines.get(known, 1)}: " + (f"{key}: {problem}" if key else problem)


def read(path: Path, of_watches: bool = True) -> Document:
    """Reads the file.

    If it is not a watches.yaml, environment variables are not expanded, and it is read like kubectl.
    """
    document = Document(path, of_watches)
    try:
        text = _expand_environment(_read_text(document)) if of_watches else _read_text(document)
        safe_yaml.check(text)
        root = yaml.compose(text, yaml.SafeLoader)
        if root:
            _record_lines(document, root, ())
        document.data = _watches_in(text) if of_watches else manifests.parse(text.encode())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if isinstance(error, safe_yaml.TooLarge):
            raise UsageError(f"{path}:{line}: {error.problem}") from None
        advice = _advice(error, text, of_watches)
        raise UsageError(f"{path}:{line}: not valid YAML: {error.problem}. {advice}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UsageError(f"{path}:{line}: remove the control character U+{error.character:04X}") from None
    except ValueError as error:
        raise UsageError(f"{path}: not valid YAML: {error}. Put quotes around the value if it is text.") from None
    return document


def _watches_in(text: str) -> Any:
    """Parses watches.yaml. An sdk watch is read as Operator SDK reads it: `12:30` is a string, and `y` is true."""
    entries, as_go = yaml.safe_load(text), safe_yaml.load(text, _SdkLoader)
    if not (isinstance(entries, list) and isinstance(as_go, list)):
        return entries
    return [
        sdk_style
        if isinstance(plain, dict) and "kind" in plain and plain.get("profile", "sdk") == "sdk" and "chart" not in plain
        else plain
        for plain, sdk_style in zip(entries, as_go, strict=True)
    ]


def _read_text(document: Document) -> str:
    """Reads UTF-8 or UTF-16. Environment variables are expanded before parsing, so PyYAML cannot be given the bytes."""
    path = document.path
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        advice = " Name the file with --watches-file." * document.of_watches
        raise UsageError(f"Cannot read {path}: {error.strerror}.{advice}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: this is not UTF-8; save the file as UTF-8") from None


def _expand_environment(text: str) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return os.environ.get(name, f"${{{name}}}")

    return re.sub(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*))", value, text, flags=re.ASCII)


def _advice(error: yaml.MarkedYAMLError, text: str, of_watches: bool) -> str:
    problem = error.problem or ""
    if "\xa0" in text:
        line = text.count("\n", 0, text.index("\xa0")) + 1
        return f"Line {line} has a no-break space, as pasted from a web page; type a plain one."
    if "\\t" in problem:
        return "Indent with spaces, not tabs."
    if "another document" in problem:
        return "Put all watches in one list, with no `---` between them." if of_watches else "Remove the `---`."
    if "unhashable" in problem:
        return 'Put quotes around a value that starts with "{{".'
    return "Check the indentation and the quotes at this line and the one before."


def _record_lines(document: Document, node: yaml.Node, location: Location) -> None:
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            document.lines[(*location, index)] = item.start_mark.line + 1
            _record_lines(document, item, (*location, index))
    elif isinstance(node, yaml.MappingNode):
        seen: set[str] = set()
        for key, value in node.value:
            name = str(key.value)
            document.lines[_lowercase((*location, name))] = key.start_mark.line + 1
            if name in seen:
                item = "watch" if document.of_watches else "item"
                problem = f"this key is given twice; remove one, or start a new {item} with `- `"
                raise UsageError(document.describe((*location, name), problem))
            seen.add(name)
            _record_lines(document, value, _lowercase((*location, name)))


def _lowercase(location: Location) -> Location:
    return tuple(part.lower() if isinstance(part, str) else part for part in location)
