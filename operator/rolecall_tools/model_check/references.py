"""Finds misspelt names and misplaced holds before the search, also in tasks that no run would reach."""

import fnmatch
import functools
import re
from collections.abc import Collection, Iterator
from typing import Any

import jinja2
from jinja2 import nodes

from rolecall_tools.model_check import conditions, expressions, tasks, variables
from rolecall_tools.model_check.runbook import KIT_FACTS, NEVER_SET, Runbook
from rolecall_tools.model_check.tasks import BUILTIN, OURS, Task


def verify(runbook: Runbook) -> None:
    """Raises UsageError for the first mistake."""
    model = runbook.model
    facts = model.observe(next(model.starts())[1])
    reached = [task for task, _ in runbook.with_parents()]
    _verify_step_files(runbook)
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
    _verify_view_is_set(runbook, reached)
    conditions.verify(runbook)


def _verify_step_files(runbook: Runbook) -> None:
    for step in (step for step, file in runbook.steps.items() if runbook.content.is_edited(file)):
        for task, name in runbook.names_begun(step).items():
            if name != step:
                raise task.error(
                    f"store_step.name is {name}, but a hold finds a step by the name of its file. Write `name: {step}`."
                )


def _verify_view_is_set(runbook: Runbook, reached: list[Task]) -> None:
    targets = [runbook.literal_target(task) for task in reached]
    for task in reached[: targets.index(runbook.observe) + 1] if runbook.observe in targets else ():
        for template in (expressions.as_template(each) for each in task.when if isinstance(each, str)):
            if re.search(rf"\b{runbook.model.view}[\w.]*\s*(is (not )?(un)?defined|\|\s*d(efault)?\b)", template):
                break
            if ("variable", runbook.model.view) in _references(runbook.jinja.environment, template):
                raise task.error(f"{runbook.view_too_early}.")


def verify_step_names(runbook: Runbook, task: Task, names: Collection[Any]) -> None:
    for name in names:
        if name not in runbook.steps:
            hint = tasks.suggestion(str(name), runbook.steps) or f" The steps are: {', '.join(runbook.steps)}."
            raise task.error(f"the hold names {name}, but there is no tasks/steps/{name}.yml.{hint}")
        if name not in runbook.names_begun(name).values():
            raise task.error(
                f"the hold would not stop steps/{name}.yml, which never includes begin_step.yml with store_step.name "
                f"set to {name}. Start that file as the bundled steps start."
            )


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
    for name in names:
        if not any(_may_include(runbook, each, name) for each in later):
            raise task.error(
                f"no task below this hold includes steps/{name}.yml. Move the hold above that step, or name the step "
                "that runs in its place."
            )


def _may_include(runbook: Runbook, task: Task, step: str) -> bool:
    if task.module not in tasks.INCLUDES:
        return False
    if target := runbook.literal_target(task):
        return target == runbook.steps[step]
    given = task.arguments
    written = given.get("file", given.get("tasks_from", "main")) if isinstance(given, dict) else given
    pattern = re.sub(r"\{[{%].*[}%]}", "*", str(written)).removesuffix(".yml")
    return any(fnmatch.fnmatch(name, pattern) for name in (step, f"steps/{step}"))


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
