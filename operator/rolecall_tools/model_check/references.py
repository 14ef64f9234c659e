"""Finds misspelt names and misplaced holds before the search, also in tasks that no run would reach."""

import functools
from collections.abc import Collection, Iterator
from typing import Any

import jinja2
from jinja2 import nodes

from rolecall_tools.model_check import expressions, tasks, variables
from rolecall_tools.model_check.runbook import KIT_FACTS, NEVER_SET, Runbook
from rolecall_tools.model_check.tasks import BUILTIN, OURS, Task


def verify(runbook: Runbook) -> None:
    """Raises UsageError for the first mistake."""
    model = runbook.model
    facts = model.observe(next(model.starts())[1])
    reached = list(runbook.in_order())
    names = {
        *runbook.variables,
        *facts,
        *model.facts,
        *KIT_FACTS,
        *NEVER_SET,
        *expressions.GLOBALS,
        "cr",
        "omit",
        "item",
    }
    names |= {name for task in reached for name in _names_given(task)} | runbook.set_elsewhere
    fields = {model.view: set(facts[model.view]), "cr.spec": runbook.spec_fields}
    followed: set[str] = set()

    def verify_template(task: Task, template: str, within: str = "") -> None:
        try:
            used = _references(runbook.jinja.environment, template)
        except jinja2.TemplateSyntaxError as error:
            raise task.error(f"{within}not valid Jinja: {error.message}") from None
        for kind, name in used:
            if problem := _problem(runbook, kind, name, names, fields):
                raise task.error(within + problem)
            if kind == "variable" and name in runbook.variables and name not in followed:
                followed.add(name)
                for inner in expressions.templates_in(runbook.variables[name]):
                    verify_template(task, inner, f"in the variable {name}: ")

    for position, task in enumerate(reached):
        for template in _templates(task):
            verify_template(task, template)
        if task.module == f"{OURS}hold":
            _verify_hold(runbook, task, reached[position:])


def verify_step_names(runbook: Runbook, task: Task, names: Collection[Any]) -> None:
    for name in names:
        if name not in runbook.steps:
            hint = tasks.suggestion(str(name), runbook.steps) or f" The steps are: {', '.join(runbook.steps)}."
            raise task.error(f"the hold names {name}, but there is no tasks/steps/{name}.yml.{hint}")


def step_names(step: Any) -> list[Any]:
    """A hold's `step` as a list. Ansible splits a string at commas."""
    return step if isinstance(step, list) else str(step).split(",")


def _verify_hold(runbook: Runbook, task: Task, later: list[Task]) -> None:
    if task.arguments.keys() != {"step", "reason", "message"}:
        raise task.error(f"a hold takes step, reason and message, but this has: {', '.join(task.arguments)}.")
    if not expressions.is_template(reason := str(task.arguments["reason"])):
        try:
            runbook.content.plugin("plugin_utils.reporting").check_reason("reason", reason)
        except Exception as error:  # one of Ansible's
            raise task.error(f"{error}.") from None
    if any(expressions.templates_in(task.arguments["step"])):
        return  # the interpreter checks it when it is evaluated
    names = step_names(task.arguments["step"])
    verify_step_names(runbook, task, names)
    targets = [runbook.literal_target(each) for each in later if each.module in tasks.INCLUDES]
    for name in names:
        if f"{runbook.folder}steps/{name}.yml" not in targets and None not in targets:
            raise task.error(f"no task below this hold includes steps/{name}.yml. Move the hold above that step.")


def _problem(runbook: Runbook, kind: str, name: str, names: set[str], fields: dict[str, set[str]]) -> str | None:
    environment = runbook.jinja.environment
    if kind == "variable" and name not in names and not variables.FROM_THE_ENGINE.fullmatch(name):
        hint = tasks.suggestion(name, names) or " If it comes from watches.yaml, give it a value in defaults/main.yml."
        return f"nothing sets the variable {name}.{hint}"
    if kind in ("filter", "test"):
        table = environment.filters if kind == "filter" else environment.tests
        return None if table.get(name) else f"there is no {kind} {name}.{tasks.suggestion(name, table)}"
    if kind in fields and name not in fields[kind] and not hasattr(dict, name):
        return f"{kind} has no field {name}.{tasks.suggestion(name, fields[kind])}"
    return None


@functools.cache
def _references(environment: jinja2.Environment, template: str) -> list[tuple[str, str]]:
    """Returns pairs such as ("variable", "etcd"), ("filter", "length") and, for a field, ("etcd", "has_quorum")."""
    tree = environment.parse(template)
    found = [("variable", name) for name in sorted(expressions.variables_in(tree))]
    found += [("filter", node.name) for node in tree.find_all(nodes.Filter)]
    found += [("test", node.name) for node in tree.find_all(nodes.Test)]
    paths = (_dotted(node).rpartition(".") for node in tree.find_all((nodes.Getattr, nodes.Getitem)))
    return found + [(parent, name) for parent, _, name in paths if parent not in ("variable", "filter", "test")]


def _dotted(node: nodes.Node) -> str:
    match node:
        case nodes.Name():
            return node.name
        case nodes.Getattr():
            return f"{_dotted(node.node)}.{node.attr}"
        case nodes.Getitem(arg=nodes.Const(value=str(key))):
            return f"{_dotted(node.node)}.{key}"
    return "?"


def _templates(task: Task) -> Iterator[str]:
    asserted = tasks.as_tuple(task.arguments.get("that")) if task.module == f"{BUILTIN}assert" else ()
    for condition in (*task.when, *asserted):
        if isinstance(condition, str):
            yield expressions.as_template(condition)
    yield from expressions.templates_in([task.arguments, *map(task.keywords.get, ("vars", "loop", "with_items"))])


def _names_given(task: Task) -> Iterator[str]:
    yield from task.keywords.get("vars", ())
    yield from tasks.as_tuple(task.keywords.get("register"))
    yield from filter(None, map((task.keywords.get("loop_control") or {}).get, ("loop_var", "index_var")))
    if task.module == f"{BUILTIN}set_fact":
        yield from task.arguments
