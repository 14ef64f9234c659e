"""Every filter has documentation that ansible-doc can show, and it is current."""

from __future__ import annotations

import ast
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
import yaml

from rolecall.overlay import syntax_check
from scripts.filter_docs import outputs
from scripts.filter_docs.docstrings import DocsError


class Member(TypedDict):
    """One server."""

    name: Annotated[str, "Its name."]
    role: Annotated[Literal["voter", "learner"], "What it does."]
    zone: NotRequired[Annotated[str | None, "Its zone."]]


class View(TypedDict):
    leader: Annotated[Member | None, "The leader, or null."]
    members: Annotated[list[Member], "All members."]
    has_quorum: Annotated[bool, "Most voters answer: a | b."]


class Bare(TypedDict):
    members: Annotated[list[Member], "All members."]
    size: int


def toy_view(found: Sequence[str], now: float, limit: int = 3) -> View:
    """Returns facts about a toy. At most `limit` members are listed.

    Args:
        found: The names
            of the pods.
    """


def test_the_filter_docs_are_up_to_date():
    committed, generated = {path: path.read_text() for path in outputs.committed()}, outputs.generated()
    stale = sorted(path.name for path in committed | generated if committed.get(path) != generated.get(path))
    assert not stale, f"These files differ from the filters' source. Run `{outputs.COMMAND}`."


def test_ansible_doc_shows_every_filter():
    names = [f"rolecall.ops.{path.stem}" for path in outputs.FILTERS.glob("*.yml")]
    command = [Path(sys.executable).with_name("ansible-doc"), "--type", "filter", "--json", *names]
    shown = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    assert "[WARNING]" not in shown.stderr
    docs = json.loads(shown.stdout)
    assert sorted(docs) == sorted(names)
    assert docs["rolecall.ops.share_of"]["doc"]["options"]["fraction"]["type"] == "float"


def test_an_overlay_may_contain_the_filter_docs():
    for path in outputs.FILTERS.glob("*.yml"):
        references = syntax_check.References()
        syntax_check.read(f"plugins/filter/{path.name}", path.read_bytes(), references)
        assert references.filters.keys() <= {f"rolecall.ops.{path.stem}"}


def test_no_plugin_assigns_to_several_names_at_the_top_level():
    """Ansible warns about such a line each time it reads the file's documentation."""
    found = [
        f"{path.relative_to(outputs.ROOT)}:{node.lineno}"
        for folder in ("action", "filter", "lookup", "modules")
        for path in outputs.ROOT.glob(f"plugins/{folder}/*.py")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.Assign) and not all(isinstance(target, ast.Name) for target in node.targets)
    ]
    assert not found, "Assign to one name on each line."


def test_each_argument_is_described():
    doc = yaml.safe_load(outputs.sidecar("toy_view", toy_view))["DOCUMENTATION"]
    assert (doc["short_description"], doc["positional"]) == ("Returns facts about a toy", "_input, now, limit")
    assert doc["options"]["_input"]["description"].endswith("called `found` here. The names of the pods.")
    assert (doc["options"]["_input"]["type"], doc["options"]["_input"]["elements"]) == ("list", "str")
    assert "Unix epoch" in doc["options"]["now"]["description"] and doc["options"]["now"]["required"]
    assert doc["options"]["limit"] == {
        "description": "At most `limit` members are listed.",
        "type": "int",
        "default": 3,
    }


def test_a_view_lists_every_field_and_those_of_a_member_once():
    fields = yaml.safe_load(outputs.sidecar("toy_view", toy_view))["RETURN"]["_value"]["contains"]
    assert fields["leader"] == {"description": "The leader, or null. For its fields, see `members[]`.", "type": "dict"}
    assert fields["members"]["contains"] == {
        "name": {"description": "Its name.", "type": "str"},
        "role": {"description": "What it does. One of `voter`, `learner`.", "type": "str"},
        "zone": {"description": "Its zone. May be absent. May be null.", "type": "str"},
    }
    page = outputs.view_page("toy_view", toy_view)
    assert "| `leader` | [Member](#member) or null | The leader, or null. |" in page
    assert "| `has_quorum` | bool | Most voters answer: a \\| b. |" in page
    assert "## Member\n\nThe fields of `toy.members[]`.\n\nOne server." in page


def test_missing_or_outdated_documentation_is_refused():
    def silent(value: str) -> str: ...

    def renamed(value: str) -> str:
        """Does nothing.

        Args:
            text: Its old name.
        """

    def bare_view(value: str) -> Bare:
        """Has a field with no description."""

    with pytest.raises(DocsError, match="needs a docstring"):
        outputs.sidecar("silent", silent)
    with pytest.raises(DocsError, match="does not have: text"):
        outputs.sidecar("renamed", renamed)
    with pytest.raises(DocsError, match=r"Annotated.*: Bare\.size$"):
        outputs.view_page("bare_view", bare_view)
