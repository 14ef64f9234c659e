"""Refuses YAML that is small as text and huge as data, before anything builds it.

Nine levels of aliases make a billion values out of a few hundred bytes. Every reader of YAML that comes from a user, a
run or a server calls `check` first, also in the collection's plugins. docs/operate/security.md lists the limits.
"""

import contextlib
from dataclasses import dataclass
from typing import Any

import yaml

MOST_VALUES = 250_000  # in one document. The largest CRDs have about a fifth of that
MOST_COPIED_VALUES, MOST_COPIED_TEXT = 100_000, 8 * 2**20  # by all aliases together
DEEPEST = 150
_MISTAKES = (yaml.reader.ReaderError, yaml.scanner.ScannerError, yaml.parser.ParserError, ValueError)
_TOO_MANY = f"one document has more than {MOST_VALUES:,} values; split it"
_TOO_DEEP = f"it is nested more than {DEEPEST} levels deep; flatten it"


class TooLarge(yaml.MarkedYAMLError):
    """Valid YAML that is beyond a limit. Its `problem` says what to change."""


@dataclass
class _Size:
    """Of a node, with its aliases expanded."""

    values: int = 1
    text: int = 0
    depth: int = 0
    is_open: bool = False

    def add(self, child: "_Size") -> None:
        self.values += child.values
        self.text += child.text
        self.depth = max(self.depth, child.depth + 1)


def check(text: str | bytes) -> None:
    """Raises TooLarge. A mistake in the syntax is left for the caller's own loader to report."""
    plain = str.__str__(text) if isinstance(text, str) else text  # the C parser takes no subclass, such as Ansible's
    # The two parsers differ in what they accept, so what the quick one refuses may still be loaded by the other.
    for loader in (getattr(yaml, "CBaseLoader", yaml.BaseLoader), yaml.BaseLoader):
        with contextlib.suppress(*_MISTAKES):
            return _measure(plain, loader)


def load(text: str | bytes, loader: Any = yaml.SafeLoader) -> Any:
    check(text)
    return yaml.load(text, loader)


def load_all(text: str | bytes, loader: Any = yaml.SafeLoader) -> list[Any]:
    check(text)
    return list(yaml.load_all(text, loader))


def _measure(text: str | bytes, loader: Any) -> None:
    """Goes through the parser's events, and so takes time in proportion to the text."""
    anchors: dict[str, _Size] = {}
    parents: list[_Size] = []
    copied, written = _Size(0), 0
    for event in yaml.parse(text, loader):
        if isinstance(event, yaml.DocumentStartEvent):
            anchors, parents, written = {}, [_Size()], 0
        elif isinstance(event, yaml.CollectionEndEvent):
            node = parents.pop()
            node.is_open = False
            parents[-1].add(node)
        elif isinstance(event, yaml.AliasEvent):
            node = anchors.get(event.anchor or "", _Size())
            copied.add(node)
            parents[-1].add(node)
            _refuse_if(node.is_open, event, "this alias refers to itself; write the value out")
            _refuse_if(
                copied.values > MOST_COPIED_VALUES or copied.text > MOST_COPIED_TEXT,
                event,
                f"its aliases expand to more than {MOST_COPIED_VALUES:,} values or {MOST_COPIED_TEXT // 2**20} MiB; "
                "use fewer aliases within aliases",
            )
            _refuse_if(len(parents) + node.depth > DEEPEST, event, _TOO_DEEP)
        elif isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent):
            node = _Size(text=len(event.value)) if isinstance(event, yaml.ScalarEvent) else _Size(is_open=True)
            if event.anchor:
                anchors[event.anchor] = node
            if node.is_open:
                parents.append(node)
            else:
                parents[-1].add(node)
            written += 1
            _refuse_if(written > MOST_VALUES, event, _TOO_MANY)
            _refuse_if(len(parents) > DEEPEST, event, _TOO_DEEP)


def _refuse_if(is_too_large: bool, event: yaml.Event, problem: str) -> None:
    if is_too_large:
        at: Any = event.start_mark
        # A mark without the text, which the message would quote, and which may hold a secret.
        raise TooLarge(problem=problem, problem_mark=yaml.Mark("the text", 0, at.line, at.column, None, 0))
