"""Does one run of a runbook on a model's state, for every value of the outside conditions that the run meets."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

from rolecall.errors import UsageError
from rolecall_tools.model_check import outside, raw_objects, references, tasks
from rolecall_tools.model_check.expressions import templates_in
from rolecall_tools.model_check.model import Effect, State
from rolecall_tools.model_check.runbook import BEGIN_STEP, KIT_FACTS, Runbook, is_harmless
from rolecall_tools.model_check.tasks import BUILTIN, OURS, Task
from rolecall_tools.model_check.variables import NAMED_RESOURCE, OMIT, Scope, UnknownFact

MOST_OUTCOMES = 256  # of one run
_Conditions = tuple[tuple[Task, Any], ...]  # each with the task or block that has it
_DEEPEST_INCLUDE = 20
_CHANGE_VARIABLES = (f"{BUILTIN}include_vars", f"{BUILTIN}add_host", f"{BUILTIN}import_playbook")


@dataclass(frozen=True)
class Choice:
    """Something outside the model that a run depends on: a condition, or else whether a task fails."""

    text: str
    is_failure: bool = False
    meaning: str = ""  # tells apart equal texts that may differ within one run


@dataclass(frozen=True)
class Action(Generic[State]):
    effect: Effect[State]
    task: Task
    chosen_by: Task  # the task in main.yml that led to it


@dataclass
class Outcome(Generic[State]):
    state: State
    choices: dict[Choice, bool] = field(default_factory=dict)
    actions: list[Action[State]] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)  # the names of steps
    held: list[str] = field(default_factory=list)
    ended_by: Task | None = None  # a task that failed, or ended the run early

    @property
    def harm(self) -> str:
        return self.actions[-1].effect.harm if self.actions else ""


@dataclass
class Notes:
    """What the runs so far have met."""

    conditions: dict[str, Task] = field(default_factory=dict)
    unmodelled: dict[str, Task] = field(default_factory=dict)  # by place
    acted: set[Task] = field(default_factory=set)  # whose conditions have been true
    files: set[str] = field(default_factory=set)  # that have been included and interpreted
    evaluated: set[Task] = field(default_factory=set)  # inert tasks, which run only once, to find mistakes in them


def outcomes(runbook: Runbook, state: State, notes: Notes) -> list[Outcome[State]]:
    """Returns every way that a run can go. The first has every outside condition false."""
    found: list[Outcome[State]] = []
    pending: list[dict[Choice, bool]] = [{}]
    while pending:
        given = pending.pop(0)
        outcome = _Run(runbook, Outcome(state, dict(given)), notes).finish()
        made = list(outcome.choices.items())
        pending += [dict(made[:index]) | {made[index][0]: True} for index in range(len(given), len(made))]
        found.append(outcome)
        if len(found) > MOST_OUTCOMES:
            raise UsageError(
                f"{runbook.main}: one run can go more than {MOST_OUTCOMES} ways, because it has so many conditions "
                "that the check cannot know. Combine some of them."
            )
    return found


class _Failed(Exception):
    """A task has failed, so a rescue may run."""


class _Ended(Exception):
    """The run is over."""


class _Context(NamedTuple):
    """What a task inherits from the blocks and includes around it."""

    scope: Scope
    when: _Conditions = ()  # Ansible tests these again for each task
    includes: tuple[Task, ...] = ()
    is_rescued: bool = False  # if the task fails, something happens that matters
    ignores_errors: bool = False


class _Run(Generic[State]):
    def __init__(self, runbook: Runbook, outcome: Outcome[State], notes: Notes) -> None:
        self.runbook, self.model, self.outcome, self.notes = runbook, runbook.model, outcome, notes
        spec = self.model.spec(outcome.state)
        self.facts: dict[str, Any] = {"cr": runbook.resource(spec, False), NAMED_RESOURCE: runbook.resource(spec, True)}
        self._is_only_evaluating = False  # an inert task, whose outside conditions make no difference
        self._postponed: list[tuple[Task, Scope, _Conditions]] = []
        self.facts |= KIT_FACTS | self.model.facts | {"omit": OMIT}

    def finish(self) -> Outcome[State]:
        with contextlib.suppress(_Failed, _Ended):
            self._run_all(self.runbook.tasks(self.runbook.main), _Context(Scope(self.runbook, self.facts)))
        self.outcome.taken = [step["name"] for step in self.facts["store_steps_taken"]]
        self.outcome.held = [step["name"] for step in self.facts["store_steps_held"]]
        return self.outcome

    def _run_all(self, listed: Iterable[Task], context: _Context) -> None:
        for task in listed:
            if not (self.runbook.is_left_out(task) or (task in self.notes.evaluated and not context.is_rescued)):
                try:
                    self._run(task, context)
                except (_Failed, _Ended):
                    raise
                except (Exception, outside.Unknown) as error:
                    raise self._explained(error, task) from error

    def _explained(self, error: BaseException, task: Task) -> UsageError:
        """Words what a template, a filter or the model has raised."""
        match error:
            case UsageError():
                return UsageError(str(error))
            case outside.Unknown():
                return task.error(
                    "the check cannot tell what this task does, because that depends on a value from outside the "
                    f"model. Take its arguments and its loop from `{self.model.view}`, and use the rest in `when`."
                )
            case RecursionError():
                return task.error("a variable refers to itself. Give one of the two another name.")
            case KeyError():
                return task.error(f"{error} is missing.")
        return task.error(f"{str(error).rstrip('.')}.")

    def _run(self, task: Task, context: _Context) -> None:
        scope = context.scope
        if given := task.keywords.get("vars"):
            if task.module in tasks.INCLUDES and task.module not in tasks.IMPORTS:
                scope = scope._replace(parameters={**scope.parameters, **given})
            else:
                scope = scope._replace(task_vars={**scope.task_vars, **given})
            context = context._replace(scope=scope)
        if task.keywords.get("ignore_errors"):
            context = context._replace(ignores_errors=True)
        when = (*context.when, *((task, condition) for condition in task.when))
        self._is_only_evaluating = self.runbook.is_inert(task) and not context.is_rescued
        if not task.module:
            self._block(task, context._replace(when=when))
        elif task.module in tasks.IMPORTS:
            self.notes.acted.add(task)
            self._include(task, context._replace(when=when))
        elif "loop" in task.keywords or "with_items" in task.keywords:
            self._loop(task, context, when)
        elif not self._postpone_hold(task, scope, when):
            result = self._act(task, context) if self._all_hold(when, scope) else _result(skipped=True)
            self._register(task, result)

    def _block(self, task: Task, context: _Context) -> None:
        matters = not all(map(self.runbook.is_inert, (*task.rescue, *task.always)))
        try:
            try:
                self._run_all(task.block, context._replace(is_rescued=True) if matters else context)
            except _Failed:
                if not task.rescue:
                    raise
                self.outcome.ended_by = None
                self._run_all(task.rescue, context)
        except _Failed:
            self._run_all(task.always, context)
            raise
        self._run_all(task.always, context)

    def _loop(self, task: Task, context: _Context, when: _Conditions) -> None:
        control = task.keywords.get("loop_control") or {}
        try:
            items = context.scope.named().value(task.keywords.get("loop", task.keywords.get("with_items")))
        except outside.Unknown:
            items = [UnknownFact()] if self._choose(task, Choice(f"the loop at {task.place} has an item")) else []
        except Exception:
            if self._all_hold(when, context.scope):  # else Ansible skips the task, and ignores its loop
                raise
            items = []
        if "with_items" in task.keywords:
            items = [each for item in tasks.as_tuple(items) for each in tasks.as_tuple(item)]
        if not isinstance(items, list | tuple | range):
            raise task.error(f"a loop needs a list, but this gives {type(items).__name__}.")
        variable, results = control.get("loop_var", "item"), []
        scopes = (
            context.scope._replace(items={**context.scope.items, variable: item} | index)
            for number, item in enumerate(items)
            for index in [{control["index_var"]: number} if "index_var" in control else {}]
        )
        decided: Iterable[tuple[Scope, bool]] = ((scope, self._all_hold(when, scope)) for scope in scopes)
        # Ansible tests the condition of an include for all items before it runs the first.
        for scope, is_due in list(decided) if task.module in tasks.INCLUDES else decided:
            result = self._act(task, context._replace(scope=scope)) if is_due else _result(skipped=True)
            if isinstance(result, dict):
                result[variable] = scope.items[variable]
            results.append(result)
        if any(isinstance(each, UnknownFact) for each in (*items, *results)):
            self._register(task, UnknownFact(task.place))
        else:
            changed = any(result["changed"] for result in results)
            self._register(task, {"changed": changed, "failed": False, "results": results})

    def _all_hold(self, when: Iterable[tuple[Task, Any]], scope: Scope) -> bool:
        for task, condition in when:

            def choose(text: str, within: Scope, task: Task = task) -> bool:
                return self._choose(task, Choice(text, meaning=within.meaning(text)))

            try:
                if not scope.holds(condition, choose):
                    return False
            except Exception as error:
                raise self._explained(error, task) from error
        return True

    def _choose(self, task: Task, choice: Choice) -> bool:
        if self._is_only_evaluating:
            return not choice.is_failure
        if not choice.is_failure:
            self.notes.conditions.setdefault(choice.text, task)
        return self.outcome.choices.setdefault(choice, False)

    def _register(self, task: Task, result: Any) -> None:
        if name := task.keywords.get("register"):
            self.facts[name] = result

    def _act(self, task: Task, context: _Context) -> Any:
        """Runs a task whose conditions hold, and returns its result."""
        self.notes.acted.add(task)
        result = self._result_of(task, context)
        failed_when = tasks.as_tuple(task.keywords.get("failed_when"))
        # A module that is not modelled may fail anyway.
        if failed_when and (task.module == f"{BUILTIN}debug" or not isinstance(result, UnknownFact)):
            self._register(task, result)
            if self._all_hold(((task, condition) for condition in failed_when), context.scope):
                return self._fail(task, context)
        return result

    def _result_of(self, task: Task, context: _Context) -> Any:
        scope, module = context.scope, task.module
        if module in tasks.INCLUDES:
            self._include(task, context)
        elif module == f"{BUILTIN}set_fact":
            self.facts |= {name: scope.fact(template, task.place) for name, template in task.arguments.items()}
        elif module == f"{BUILTIN}meta":
            self._meta(task)
        elif module == f"{BUILTIN}fail":
            return self._fail(task, context)
        elif module == f"{BUILTIN}assert":
            if not self._all_hold(((task, each) for each in tasks.as_tuple(task.arguments.get("that"))), scope):
                return self._fail(task, context)
        elif module == f"{OURS}hold":
            self._hold(task, scope)
        elif module in _CHANGE_VARIABLES:
            raise task.error(f"the check does not support {module}. Use vars/main.yml or set_fact.")
        else:
            return self._module(task, context)
        return _result()

    def _meta(self, task: Task) -> None:
        if task.arguments in ("end_role", "end_play", "end_host"):
            self.outcome.ended_by = task
            raise _Ended
        if task.arguments != "noop":
            raise task.error(f"the check does not support `meta: {task.arguments}`. Write the runbook without it.")

    def _fail(self, task: Task, context: _Context) -> Any:
        if context.ignores_errors or task.keywords.get("failed_when") is False:
            return _result(failed=context.ignores_errors)
        self._register(task, _result(failed=True))
        self.outcome.ended_by = task
        raise _Failed

    def _module(self, task: Task, context: _Context) -> Any:
        effect_of = self.runbook.modules.get(task.module)
        is_modelled = bool(effect_of) or task.module in raw_objects.MODULES
        goes_on = is_modelled and (context.ignores_errors or task.keywords.get("failed_when") is False)
        failure = Choice(f'"{task.name}" ({task.place})', is_failure=True, meaning=context.scope.meaning(""))
        # Any other failure ends the run, and the search has that as a killed run.
        if (context.is_rescued or goes_on) and task.module != f"{BUILTIN}debug" and self._choose(task, failure):
            return self._fail(task, context)
        if effect_of:
            effect = effect_of(self.outcome.state, context.scope.named().arguments(task.arguments))
            self._apply(effect, task, context)
            return self._fail(task, context) if effect.failed else _result(**effect.result)
        if is_modelled:
            for each in raw_objects.effects(
                self.model, self.outcome.state, context.scope.named().arguments(task.arguments)
            ):
                if each:
                    self._apply(each, task, context)
                else:
                    self.notes.unmodelled[task.place] = task
            return _result()
        if not is_harmless(task):
            self.notes.unmodelled[task.place] = task
        with contextlib.suppress(outside.Unknown):
            context.scope.named().arguments(task.arguments)
        if self._is_only_evaluating:
            self.notes.evaluated.add(task)
        return UnknownFact(task.place)

    def _apply(self, effect: Effect[State], task: Task, context: _Context) -> None:
        if effect.text or effect.harm or effect.state != self.outcome.state:
            self.outcome.actions.append(Action(effect, task, (*context.includes, task)[0]))
        self.outcome.state = effect.state
        if effect.harm:
            raise _Ended

    def _include(self, task: Task, context: _Context) -> None:
        runbook, scope = self.runbook, context.scope
        file = runbook.literal_target(task) or tasks.included_file(runbook.content, task, scope.value(task.arguments))
        stand_in: Callable[..., Effect[State]] | None = runbook.files.get(file)
        if not (stand_in or file in (BEGIN_STEP, runbook.observe) or runbook.is_skipped(file)):
            if len(context.includes) > _DEEPEST_INCLUDE:
                raise task.error(f"includes are nested more than {_DEEPEST_INCLUDE} deep. Does {file} include itself?")
            self.notes.files.add(file)
            self._run_all(runbook.tasks(file), context._replace(includes=(*context.includes, task)))
        elif task.module in tasks.IMPORTS and not self._all_hold(context.when, scope):
            return
        elif stand_in:
            effect = stand_in(self.outcome.state, scope.lookup)
            self._apply(effect, task, context)
            self.facts |= effect.result
        elif file == runbook.observe:
            self.facts |= self.model.observe_within_run(self.outcome.state, scope.lookup) | {"store_view_used": None}
        elif file == BEGIN_STEP:
            self._begin_step(task, scope)

    def _postpone_hold(self, task: Task, scope: Scope, when: _Conditions) -> bool:
        """Leaves a hold's outside conditions open until its step is due. Otherwise each would double every run."""
        if task.module != f"{OURS}hold" or "register" in task.keywords or any(templates_in(task.arguments["step"])):
            return False
        try:
            all(scope.holds(condition, outside.unknown) for _, condition in when)
        except outside.Unknown:
            self._postponed.append((task, scope._replace(facts=dict(self.facts)), when))
            return True
        return False

    def _hold(self, task: Task, scope: Scope) -> None:
        names = references.step_names(scope.value(task.arguments["step"]))
        references.verify_step_names(self.runbook, task, names)
        if late := [step["name"] for step in scope.facts["store_steps_taken"] if step["name"] in names]:
            raise task.error(f"{late[0]} has already run when this hold is reached. Move the hold above that step.")
        hold = {"step": names, "reason": "Held", "message": ""}
        self.facts["store_holds"] = [*self.facts["store_holds"], hold]

    def _begin_step(self, task: Task, scope: Scope) -> None:
        """Does what roles/store/tasks/begin_step.yml does, with the same rules. The spec never changes within a run."""
        given = scope.named().arguments(task.keywords.get("vars", {}).get("store_step", "{{ store_step }}"))
        step = {key: given.get(key) for key in ("name", "shares_view", "keeps_view")} | {"message": ""}
        for hold, then, when in self._postponed:
            if step["name"] in references.step_names(hold.arguments["step"]) and self._all_hold(when, then):
                self.notes.acted.add(hold)
                self._hold(hold, then)
        facts, rules = self.facts, self.runbook.rules
        before = {"taken": facts["store_steps_taken"], "held": facts["store_steps_held"]}
        before |= {"view_used": facts["store_view_used"], "result": {}}
        after = rules.begin_step(step, before, rules.hold_on(step["name"], facts["store_holds"]))
        facts |= {"store_step_allowed": after["allowed"], "store_view_used": after["view_used"]}
        facts["store_step_result"] = {}
        facts |= {"store_steps_taken": after["taken"], "store_steps_held": after["held"]}


def _result(failed: bool = False, skipped: bool = False, **more: Any) -> dict[str, Any]:
    known = {"changed": not (failed or skipped), "failed": failed, **more}
    if skipped:
        return known | {"skipped": True}
    return outside.PartlyKnown(known, absent=("deferred", "skipped", "results", "unreachable"))
