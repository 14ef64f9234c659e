"""Parses a filter's docstring.

Its first sentence is the summary that `ansible-doc -l` shows. After the prose it may have these two sections:

    Args:
        pvcs: The store's PVCs. The first argument is the value that is piped in.
        size: A Kubernetes quantity. A description may go on
            in indented lines.

    Returns:
        What the result is.
        field: What this field of the result is.

An argument that is not listed gets the sentences of the prose that name it in backticks, or else its text from
`COMMON_ARGUMENTS`. A filter that returns a TypedDict needs no `Returns`, because each field describes itself.
"""

import re
import textwrap
from dataclasses import dataclass

# Names that mean the same in every filter that does not describe them itself.
COMMON_ARGUMENTS = {
    "cr": "The whole custom resource, with its metadata, spec and status.",
    "now": "The current time, in seconds since the Unix epoch.",
    "pods": "Pods, as the Kubernetes API returns them.",
    "pvcs": "The store's PersistentVolumeClaims, as the Kubernetes API returns them.",
    "record": "The store's record, from the filter `store_record`.",
    "reported": "The entries of the store's pods in its status, each with its `host` and `zone`.",
    "spec": "The spec of the custom resource.",
    "statefulsets": "The store's StatefulSets, as the Kubernetes API returns them.",
}


class DocsError(Exception):
    """A filter cannot be documented. The message says what to change."""


@dataclass(frozen=True)
class Docstring:
    paragraphs: list[str]
    arguments: dict[str, str]
    result: str
    result_fields: dict[str, str]

    @property
    def summary(self) -> str:
        return _sentences(self.paragraphs[0])[0].removesuffix(".")

    def argument(self, name: str) -> str:
        """The description of an argument, or "" if there is none."""
        naming = [each for text in self.paragraphs for each in _sentences(text) if f"`{name}`" in each]
        return self.arguments.get(name) or " ".join(filter(None, [COMMON_ARGUMENTS.get(name), *naming]))


def parse(text: str) -> Docstring:
    prose, *rest = re.split(r"^(Args|Returns):\n", text, flags=re.MULTILINE)
    if not prose.strip():
        raise DocsError("it needs a docstring that starts with a sentence about what it does")
    sections = {title: textwrap.dedent(body) for title, body in zip(rest[::2], rest[1::2], strict=True)}
    unnamed, arguments = _entries(sections.get("Args", ""))
    if unnamed:
        raise DocsError(f"write each line under Args as `name: description`, not `{unnamed}`")
    paragraphs = [each for block in prose.strip().split("\n\n") for each in _paragraphs(block)]
    return Docstring(paragraphs, arguments, *_entries(sections.get("Returns", "")))


def _entries(section: str) -> tuple[str, dict[str, str]]:
    """The text before the first `name: description`, and the descriptions by name."""
    before, *rest = re.split(r"^([a-z_]\w*): ", section, flags=re.MULTILINE)
    return _one_line(before), dict(zip(rest[::2], map(_one_line, rest[1::2]), strict=True))


def _paragraphs(block: str) -> list[str]:
    """A block as one paragraph. A list with dashes, or a table of names and texts, gives one for each row."""
    block = re.sub(r"^(\w+) {2,}", r"- `\1`: ", block, flags=re.MULTILINE)
    return [_one_line(each) for each in re.split(r"^- ", block, flags=re.MULTILINE) if each.strip()]


def _sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=\.) ", paragraph)


def _one_line(text: str) -> str:
    return " ".join(text.split())
