"""Finds expressions that fail a real run, and that the search would pass because it cannot know their values.

Ansible refuses a condition that is not true or false. It also refuses to use a label, an annotation or a status field
that the resource does not have.
"""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

import jinja2
from jinja2 import nodes

from rolecall_tools.model_check import expressions, outside, tasks
from rolecall_tools.model_check.runbook import Runbook
from rolecall_tools.model_check.tasks import BUILTIN, Task

_Path = tuple[str, ...]  # as in ("cr", "status", "leader")
_Variables = Mapping[str, Any]

_OPTIONAL = (("cr", "metadata", "labels"), ("cr", "metadata", "annotations"), ("cr", "status"))
_WRITTEN_PATH = re.compile(r"\bcr(?:\.\w+\b(?!\()|\[[^\]]+\])+")
_DEFAULT = ("default", "d")
_MAY_GIVE_A_BOOLEAN = ("vars", "config", "template")  # lookups
_NOT_EMPTY, _POSITIVE, _IS_TRUE = "| length > 0", "> 0", "== 'true'"
_LISTS_AND_TEXTS = (
    "dict2items", "difference", "flatten", "intersect", "join", "list", "map", "regex_findall", "regex_replace",
    "reject", "rejectattr", "replace", "select", "selectattr", "sort", "split", "union", "unique",
)  # fmt: skip
_TEST_AFTER_FILTER = {
    **dict.fromkeys(_LISTS_AND_TEXTS, _NOT_EMPTY),
    **dict.fromkeys(("count", "float", "int", "length", "sum"), _POSITIVE),
    **dict.fromkeys(("lower", "string", "trim"), _IS_TRUE),
    "regex_search": "is not none",
}


class _Fact(str):
    """The template of a set_fact. Unlike a variable's, it is evaluated where it is set, and not where it is used."""


def verify(runbook: Runbook) -> None:
    """Raises UsageError for the first such expression in an edited file."""
    reached = list(runbook.with_parents())
    is_edited = functools.cache(runbook.content.is_edited)
    set_facts = [each for task, _ in reached if task.module == f"{BUILTIN}set_fact" for each in task.arguments.items()]
    names = [name for name, _ in set_facts]
    facts = {name: _Fact(value) for name, value in set_facts if names.count(name) == 1}
    for task, parents in (each for each in reached if is_edited(each[0].file)):
        given = {name: value for each in (*parents, task) for name, value in each.keywords.get("vars", {}).items()}
        lazy = {name: value for name, value in (runbook.variables | given).items() if name not in names}
        variables = lazy | facts
        present: set[_Path] = {("cr", "status")}  # the CRDs give it a default
        asserted = tasks.as_tuple(task.arguments.get("that")) if task.module == f"{BUILTIN}assert" else ()
        inherited = [condition for parent in parents for condition in parent.when]
        for position, condition in enumerate((*inherited, *task.when, *asserted)):
            if isinstance(condition, str):
                if position >= len(inherited):
                    _verify_condition(task, condition, present, variables)
                present |= _present_if(_parsed(condition), True, variables)
        if "loop" not in task.keywords:  # a loop may be over the keys that exist
            for template in expressions.templates_in(task.arguments):
                for path in (path for node in _outputs(template) for path in _unguarded(node, present, variables)):
                    raise task.error(f"{_absent(path)} Add `| default(...)` where this task reads it.")


def conjuncts(condition: Any) -> dict[str, str]:
    """Returns the text of each part that `and` joins, by a key that ignores spaces, quotes and parentheses."""
    text = expressions.only_expression(condition) or str(condition)
    if isinstance(node := _parsed(text), nodes.And):
        return {key: part for operand in outside.split(text)[1] for key, part in conjuncts(operand).items()}
    return {repr(node): " ".join(text.split())}


def _verify_condition(task: Task, condition: str, present: set[_Path], variables: _Variables) -> None:
    fixed, problems = " ".join((expressions.only_expression(condition) or condition).split()), []
    for path in dict.fromkeys(_unguarded(_parsed(fixed), present, variables)):
        problems.append(_absent(path))
        fixed = _guarded(fixed, path)
    for part, test in _not_boolean(fixed, {True, False}, variables):
        # Ansible takes the text that `{{ }}` gives as a condition of its own.
        if not (test == _IS_TRUE and expressions.only_expression(condition)):
            problems.append(f"Ansible needs true or false from a condition, and `{part}` gives something else.")
            operand = f"({part})" if isinstance(_parsed(part), nodes.BinExpr | nodes.Concat) else part
            fixed = f"{operand} {test}".join(fixed.rsplit(part, 1))
    if problems:
        raise task.error(f"{problems[0]} Write the condition as: {fixed}")


def _absent(path: _Path) -> str:
    return f"the run fails for a resource that has no {'.'.join(path[1:])}."


def _guarded(text: str, path: _Path) -> str:
    """Returns the condition, corrected so that it works without this field."""
    found = [match for match in _WRITTEN_PATH.finditer(text) if _optional(_parsed(match[0])) == path]
    if not found or path[1] == "status":
        field = found[0][0] if found else "cr" + "".join(f"[{key!r}]" for key in path[1:])
        return f"{field} is defined and " + (
            f"({text})" if isinstance(_parsed(text), nodes.Or | nodes.CondExpr) else text
        )
    for match in reversed(found):
        before, after = text[: match.start()], text[match.end() :]
        if not re.match(r"\s*(\|\s*d(efault)?\b|is (not )?(un)?defined)", after):
            read = f"{match[0]} | default({'{}' if path in _OPTIONAL else repr('')})"
            text = before + (f"({read})" if after.startswith(".") else read) + after
    return text


@functools.cache
def _outputs(template: str) -> list[nodes.Expr]:
    """Returns the expressions of a template that are not within a statement such as `{% if %}`."""
    try:
        body = jinja2.Environment().parse(template).body
    except jinja2.TemplateSyntaxError:  # references.py reports it
        return []
    return [node for output in body if isinstance(output, nodes.Output) for node in output.nodes]


def _parsed(condition: str) -> nodes.Node:
    return next(iter(_outputs(expressions.as_template(condition))), nodes.Const(True))


def _definition(node: nodes.Node, variables: _Variables) -> tuple[nodes.Node, _Variables] | None:
    """If the node is a variable that is one expression, returns that, and the variables that it may use."""
    if isinstance(node, nodes.Name) and (text := expressions.only_expression(variables.get(node.name))):
        return _parsed(text), {name: value for name, value in variables.items() if name != node.name}
    return None


def _key(node: nodes.Node) -> str:
    return str(node.value) if isinstance(node, nodes.Const) else node.name if isinstance(node, nodes.Name) else "*"


def _path(node: nodes.Node | None) -> _Path:
    match node:
        case nodes.Name():
            return (node.name,)
        case nodes.Getattr(attr=attribute):
            return _path(node.node) if hasattr(dict, attribute) else (*_path(node.node), attribute)
        case nodes.Getitem():
            return (*_path(node.node), _key(node.arg))
    return ("?",)


def _optional(node: nodes.Node | None) -> _Path:
    """Returns the label, annotation or status field that the node reads, or the mapping of those. Else it is empty."""
    path = _path(node)
    return next((path[: len(root) + 1] for root in _OPTIONAL if path[: len(root)] == root), ())


def _is_default(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Filter) and node.name.removeprefix(BUILTIN) in _DEFAULT


def _source(node: nodes.Node) -> nodes.Node:
    """Returns `a.b` for `(a.b | default({})).keys() | list`."""
    while not _optional(node) and isinstance(inner := getattr(node, "node", None), nodes.Node):
        node = inner
    return node


def _present_if(node: nodes.Node, value: bool, variables: _Variables) -> set[_Path]:
    """Returns the fields that the resource has if the expression has this value. In doubt, it has them."""
    if definition := _definition(node, variables):
        return _present_if(definition[0], value, definition[1])
    match node:
        case nodes.Not():
            return _present_if(node.node, not value, variables)
        case nodes.And() | nodes.Or():
            left, right = (_present_if(each, value, variables) for each in (node.left, node.right))
            return left | right if value == isinstance(node, nodes.And) else left & right
        case nodes.Test(name="defined" | "undefined"):
            return {_optional(node.node)} if value == (node.name == "defined") else set()
        case nodes.Compare(ops=[nodes.Operand(op="in" | "notin" as operator, expr=within)]):
            if mapping := _optional(_source(within)) or _path(within)[:2] * (_path(within)[0] == "cr"):
                return {(*mapping, _key(node.expr))} if value == (operator == "in") else set()
    found = {_optional(each) for each in node.find_all((nodes.Getattr, nodes.Getitem))}
    gets = (call for call in (node, *node.find_all(nodes.Call)) if isinstance(call, nodes.Call) and call.args)
    return found | {(*_optional(_source(call)), _key(call.args[0])) for call in gets}


def _unguarded(node: nodes.Node, present: set[_Path], variables: _Variables, may_lack: bool = False) -> Iterator[_Path]:
    """Yields the fields that the expression needs. `may_lack` says that `default` or `is defined` gets its value."""
    if definition := _definition(node, variables):
        if not isinstance(variables[_key(node)], _Fact):
            yield from _unguarded(definition[0], present, definition[1], may_lack)
    elif path := _optional(node):
        if not (may_lack or any(each[: len(path)] == path for each in present)):
            yield path
    elif isinstance(node, nodes.And | nodes.Or):
        yield from _unguarded(node.left, present, variables)
        left = _present_if(node.left, isinstance(node, nodes.And), variables)
        yield from _unguarded(node.right, present | left, variables, may_lack)
    elif isinstance(node, nodes.CondExpr):
        yield from _unguarded(node.test, present, variables)
        for branch, value in ((node.expr1, True), (node.expr2, False)):
            if branch:
                yield from _unguarded(branch, present | _present_if(node.test, value, variables), variables, may_lack)
    else:
        tolerates = _is_default(node) or (isinstance(node, nodes.Test) and node.name in ("defined", "undefined"))
        passes_on = isinstance(node, nodes.Filter | nodes.Call | nodes.Getattr | nodes.Getitem)
        for child in node.iter_child_nodes():
            is_input = child is getattr(node, "node", None)
            is_branch = isinstance(node, nodes.Filter) and node.name == "ternary" and not is_input
            is_spared = (tolerates and is_input) or (passes_on and may_lack) or is_branch
            yield from _unguarded(child, present, variables, is_spared)


def _not_boolean(text: str, results: set[bool], variables: _Variables) -> Iterator[tuple[str, str]]:
    """Yields each part whose value may be the condition's and is no boolean, with the test that makes it one.

    The value of `text` is the condition's only if its truth is among `results`, as for the left side of `and`.
    """
    node = _parsed(text)
    operator, operands = outside.split(text) if isinstance(node, nodes.And | nodes.Or | nodes.CondExpr) else ("", ())
    if operator in ("and", "or"):
        yield from _not_boolean(operands[0], results & {operator == "or"}, variables)
    if operator:
        for operand in operands[1:] or operands:
            yield from _not_boolean(operand, results, variables)
    elif results and (test := _needed_test(node, variables)):
        yield text, test


def _needed_test(node: nodes.Node, variables: _Variables) -> str | None:
    """Returns None unless the value is plainly not a boolean."""
    if definition := _definition(node, variables):
        return _needed_test(*definition)
    if (path := _optional(node)) in _OPTIONAL:
        return _NOT_EMPTY
    match node:
        case _ if path[:2] == ("cr", "metadata"):
            return _IS_TRUE
        case nodes.Getattr() if _path(node)[:2] == ("cr", "metadata"):
            return "is defined"
        case nodes.Call(node=nodes.Name(name="query" | "q")) | nodes.List() | nodes.Dict() | nodes.Concat():
            return _NOT_EMPTY
        case nodes.Call(node=nodes.Name(name="lookup"), args=[plugin, *_]):
            name = _key(plugin).removeprefix(BUILTIN)
            return None if name in _MAY_GIVE_A_BOOLEAN else _IS_TRUE if name in ("env", "file") else _NOT_EMPTY
        case nodes.Call(node=nodes.Getattr(attr="get", node=mapping)) if _optional(_source(mapping)) in _OPTIONAL[:2]:
            return _IS_TRUE
        case nodes.Getattr(node=nodes.Call(node=nodes.Name(name="now"))) | nodes.Add() | nodes.Sub() | nodes.Mod():
            return _POSITIVE
        case nodes.Const(value=value) if not isinstance(value, bool):
            return _IS_TRUE if isinstance(value, str) else _POSITIVE
        case nodes.Filter(node=nodes.Node() as given) if _is_default(node):
            return _needed_test(given, variables) or next((_needed_test(each, {}) for each in node.args), None)
        case nodes.Filter():
            return _TEST_AFTER_FILTER.get(node.name.removeprefix(BUILTIN))
    return None
