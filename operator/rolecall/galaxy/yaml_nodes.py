"""Reads YAML as nodes. Unlike loaded data, nodes have line numbers, and keep `2.10` as it was typed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from rolecall.errors import UsageError
from rolecall.util import safe_yaml

LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read(file: Path) -> yaml.Node | None:
    try:
        content = file.read_bytes()
        safe_yaml.check(content)
        root: yaml.Node | None = yaml.compose(content, LOADER)
    except OSError as error:
        raise UsageError(f"{display_path(file)}: cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        at = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise UsageError(f"{display_path(file)}:{at}: not valid YAML: {problem}.") from None
    except yaml.YAMLError:
        raise UsageError(f"{display_path(file)}: cannot be read; save it as UTF-8 text.") from None
    return None if is_null(root) else root


def is_null(node: yaml.Node | None) -> bool:
    return node is None or node.tag == "tag:yaml.org,2002:null"


def text(node: yaml.Node | None) -> str:
    return str(node.value).strip() if isinstance(node, yaml.ScalarNode) and not is_null(node) else ""


def items(node: yaml.Node | None) -> list[yaml.Node]:
    """The items of a list. A single value counts as a list of one, as it does in Ansible."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node] if node and not is_null(node) else []


def pairs(node: yaml.Node | None) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """The keys and values of a mapping. Those merged in with `<<` come first."""
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.tag == "tag:yaml.org,2002:merge":
            yield from (pair for merged in items(value) for pair in pairs(merged))
    if isinstance(node, yaml.MappingNode):
        yield from (pair for pair in node.value if pair[0].tag != "tag:yaml.org,2002:merge")


def fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {text(key): value for key, value in pairs(node)}


def scalars(node: yaml.Node | None) -> Iterator[yaml.Node]:
    """All scalar values that Ansible may evaluate as templates."""
    if node is None or node.tag in ("!unsafe", "!vault"):
        return
    if isinstance(node, yaml.ScalarNode):
        yield node
    else:
        for child in node.value:
            yield from scalars(child[1] if isinstance(node, yaml.MappingNode) else child)


def line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def display_path(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)
