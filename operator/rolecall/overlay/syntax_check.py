"""Finds syntax errors that Ansible would report only when a run reached that line. Pure functions."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import jinja2
import jinja2.nodes
import yaml

from rolecall.util import safe_yaml

_JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_CONDITIONS = ("when", "changed_when", "failed_when", "until", "that")
_INCLUDES = ("include_tasks", "ansible.builtin.include_tasks")


class InvalidOverlay(Exception):
    """The overlay is invalid. The message says where and why."""


@dataclass
class References:
    """What the checked files refer to, and so must exist. Filters and tests map to the FILE:LINE that uses them."""

    filters: dict[str, str] = field(default_factory=dict)
    tests: dict[str, str] = field(default_factory=dict)
    includes: list[tuple[str, str, int]] = field(default_factory=list)  # the file, what it includes, the line
    roles: list[tuple[str, str]] = field(default_factory=list)  # the role, and its tasks file


def is_yaml(name: str) -> bool:
    return name.endswith((".yml", ".yaml"))


def conflict_line(content: bytes) -> int | None:
    """The line of the first marker that a merge has left."""
    marker = re.search(rb"(?m)^(<{7}|>{7}|\|{7})( |\r?$)", content)
    return content.count(b"\n", 0, marker.start()) + 1 if marker else None


def read(name: str, content: bytes, references: References) -> None:
    """Checks one file, and adds what it refers to to `references`. Raises InvalidOverlay."""
    if line := conflict_line(content):
        raise InvalidOverlay(f"{name}:{line}: a merge conflict is not resolved. Edit it, and remove its markers.")
    folders = name.split("/")[:-1]
    if "files" in folders or "molecule" in folders or content.startswith((b"$ANSIBLE_VAULT", b"#jinja2:")):
        return
    try:
        if name.endswith(".py"):
            ast.parse(content, name)
        elif name.endswith(".j2"):
            _check_template(name, 1, content.decode(), references)
        elif is_yaml(name) and "templates" not in folders:
            content.decode()  # PyYAML would also read UTF-16, which Ansible does not
            safe_yaml.check(content)
            root = yaml.compose(content, yaml.SafeLoader)
            if root and "meta" not in folders:
                _check_strings(name, root, references, has_tasks=not {"vars", "defaults"} & {*folders})
    except SyntaxError as error:
        raise InvalidOverlay(f"{name}:{error.lineno}: {error.msg}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        invalid = "" if isinstance(error, safe_yaml.TooLarge) else "not valid YAML: "
        raise InvalidOverlay(f"{name}:{line}: {invalid}{error.problem}.") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InvalidOverlay(f"{name}: cannot be read; save it as UTF-8 text. {error}") from None


def _check_strings(name: str, root: yaml.Node, references: References, has_tasks: bool) -> None:
    for key, node in _scalars(root, "", set()):
        line, text = node.start_mark.line + 1, node.value
        is_template = "{{" in text or "{%" in text
        if is_template:
            _check_template(name, line, text, references)
        elif has_tasks and key in _CONDITIONS and text:
            _check_template(name, line, f"{{{{ {text} }}}}", references)
        elif has_tasks and key.removesuffix(" file") in _INCLUDES and is_yaml(text):
            references.includes.append((name, text, line))
        elif has_tasks and key.endswith("include_role name"):
            references.roles.append((text, "main"))


def _scalars(node: yaml.Node, key: str, seen: set[int], is_data: bool = False) -> Iterator[tuple[str, yaml.Node]]:
    """Yields each scalar with the task keyword that it belongs to. In a module's arguments, `when` is not a keyword."""
    if node.tag in ("!unsafe", "!vault") or id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.ScalarNode):
        yield key, node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scalars(item, key, seen, is_data)
    else:
        for name, item in node.value:
            if key.endswith(("include_tasks", "include_role")):
                word = f"{key} {name.value}"
            else:
                word = "" if is_data else str(name.value)
            holds_tasks = word.endswith(("block", "rescue", "always", "tasks", "handlers", "assert"))
            yield from _scalars(item, word, seen, not holds_tasks)


def _check_template(name: str, line: int, text: str, references: References) -> None:
    try:
        tree = _JINJA.parse(text)
    except jinja2.TemplateSyntaxError as error:
        raise InvalidOverlay(f"{name}:{line + error.lineno - 1}: not valid Jinja: {error.message}") from None
    for kind, named in ((jinja2.nodes.Filter, references.filters), (jinja2.nodes.Test, references.tests)):
        for node in tree.find_all(kind):
            named.setdefault(node.name, f"{name}:{line + node.lineno - 1}")
