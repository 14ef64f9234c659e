"""The variables that one task sees, with Ansible's precedence, and the evaluation of its conditions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import jinja2

from rolecall_tools.model_check import expressions, outside
from rolecall_tools.model_check.runbook import NEVER_SET, Runbook

OMIT = object()
NAMED_RESOURCE = "named cr"  # a fact that no template can name
# Ansible or the operator sets these.
FROM_THE_ENGINE = re.compile(
    r"ansible_\w+|rolecall_(turn|hooks|sets_owners|unapplied_edits)|role_(name|path)|playbook_dir|inventory_hostname|hostvars|vars"
)
Choose = Callable[[str, "Scope"], bool]  # gives the value of an outside condition


@dataclass(frozen=True)
class UnknownFact:
    """A fact whose value the check cannot know. As a condition, its template may still be known in part."""

    origin: str = ""  # the task that set it
    template: Any = None
    scope: "Scope | None" = None


class Scope(NamedTuple):
    runbook: Runbook
    facts: dict[str, Any]  # shared by all tasks of a run
    task_vars: Mapping[str, Any] = {}  # of tasks and blocks. A fact hides them
    parameters: Mapping[str, Any] = {}  # the `vars` of includes. They hide a fact
    items: Mapping[str, Any] = {}  # of loops

    def _find(self, name: str) -> tuple[Any, bool]:
        """Returns a variable as it is stored, and whether its templates are still to be evaluated."""
        if name in self.items:
            return self.items[name], False
        if name in self.parameters:
            return self.parameters[name], True
        if name in self.facts:
            return self.facts[name], False
        if name in self.task_vars:
            return self.task_vars[name], True
        runbook = self.runbook
        if name in runbook.variables:
            return runbook.variables[name], True
        if name in expressions.GLOBALS:
            return expressions.GLOBALS[name], False
        if name not in NEVER_SET and (name in runbook.set_elsewhere or FROM_THE_ENGINE.fullmatch(name)):
            return UnknownFact(), False
        problem = runbook.view_too_early if name == runbook.model.view else f"{name} is undefined"
        return expressions.Undefined(problem), False

    def named(self) -> "Scope":
        """The scope for a module's arguments and for loops, where the resource has the model's name."""
        return self._replace(items={**self.items, "cr": self.facts[NAMED_RESOURCE]})

    def meaning(self, condition: str) -> str:
        """Differs between two places where the same text may have different values, such as for two members."""
        words = re.findall(r"\w+", condition)
        local = [self.parameters.get(word, self.task_vars.get(word)) for word in words]
        origins = [fact.origin for word in words if isinstance(fact := self.facts.get(word), UnknownFact)]
        try:
            return str([*filter(None, local), *origins, *self.items.values()])
        except outside.Unknown:
            return "?"

    def lookup(self, name: str) -> Any:
        value, is_lazy = self._find(name)
        if isinstance(value, UnknownFact):
            if value.scope and "cr" in self.items:  # perhaps only the resource's name was unknown
                return value.scope.named().value(value.template)
            raise outside.Unknown
        return self.runbook.jinja.resolve(value, self.lookup) if is_lazy else value

    def value(self, template: Any) -> Any:
        """Evaluates a YAML value. Raises Unknown."""
        return expressions.defined(self.runbook.jinja.resolve(template, self.lookup))

    def fact(self, template: Any, origin: str) -> Any:
        """Evaluates a YAML value for set_fact."""
        try:
            return self.value(template)
        except outside.Unknown:
            return UnknownFact(origin, template, self._replace(facts=dict(self.facts)))

    def arguments(self, template: Any) -> Any:
        """Evaluates a module's arguments one by one, so that an unknown one matters only if the model reads it."""
        if not isinstance(template, dict):
            return self.value(template)
        known, unknown = {}, []
        for name, item in template.items():
            try:
                known[name] = self.arguments(item)
            except outside.Unknown:
                unknown.append(name)
        known = {name: item for name, item in known.items() if item is not OMIT}
        return outside.PartlyKnown(known, unknown) if unknown else known

    def holds(self, condition: Any, choose: Choose) -> bool:
        """Evaluates one entry of `when`."""
        if isinstance(condition, str):
            try:
                condition = self._evaluate(condition)
            except outside.Unknown:
                return self._partly_known(expressions.only_expression(condition) or condition, choose)
        if isinstance(condition, bool):
            return condition
        kind = type(expressions.defined(condition)).__name__
        raise jinja2.TemplateRuntimeError(
            f"Ansible needs true or false from a condition, but this gives {kind}. Test it, as in `| length > 0`"
        )

    def _evaluate(self, expression: str) -> Any:
        return self.runbook.jinja.render(expressions.as_template(expression), self.lookup)

    def _partly_known(self, text: str, choose: Choose) -> bool:
        def part(operand: str) -> bool:
            try:
                return bool(self._evaluate(operand))
            except outside.Unknown:
                return self._partly_known(operand, choose)

        operator, operands = outside.split(text)
        match operator:
            case "if":
                return part(operands[1] if part(operands[0]) else operands[2])
            case "or":
                return any(map(part, operands))
            case "and" | "same":
                return all(map(part, operands))
            case "not":
                return not part(operands[0])
        if text.isidentifier():
            value, _ = self._find(text)
            template, scope = (value.template, value.scope) if isinstance(value, UnknownFact) else (value, self)
            if scope and (inner := expressions.only_expression(template)):
                return scope._partly_known(inner, choose)
        return choose(" ".join(text.split()), self)
