"""Defines the cases of a drill: the actions of each, and the faults to inject during them. No I/O."""

import enum
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rolecall.kube.objects import Object
from rolecall_tools.drill.record import FaultPoint, Stage
from rolecall_tools.drill.scenario import Edit, Oracle, Scenario

CLEAN = ("clean", "clean-again")
_API_FAULTS = ("conflict", "429", "5xx", "lost-reply", "failed-read")
FAMILIES = ("kill", "api", "down", "hasty", "recreate", "hand-edit", "hand-delete", "direct", "bad", "restore")
SKIPPABLE = (*FAMILIES, *map(str, (Oracle.STAYS_PUT, Oracle.SAME_END, Oracle.NO_EXTRAS)))


class ActionType(enum.Enum):
    CREATE = enum.auto()
    EDIT = enum.auto()
    SET_SPEC = enum.auto()
    RECREATE = enum.auto()
    DELETE = enum.auto()
    EDIT_CHILDREN = enum.auto()
    DELETE_CHILDREN = enum.auto()
    RESTORE_NAMESPACE = enum.auto()


@dataclass(frozen=True)
class Action:
    """One thing that a case does, such as editing the spec.

    The next action starts when the resource has settled, unless `after_changes`, `hold` or `operator_down` is set.
    """

    name: str
    type: ActionType
    clean_index: int | None = None  # as in Stage
    same_route: bool = True  # as in Stage
    spec: Object = field(default_factory=dict)
    edit: Edit | None = None
    after_changes: int | None = None  # continue once this many tasks have changed something
    hold: float | None = None  # continue after this many seconds, or once the resource is Stalled
    operator_down: bool = False
    kills: Sequence[FaultPoint] = ()  # a task listed N times is killed after each of its first N changes
    changes_before_kill: Sequence[FaultPoint] = ()  # changes to let through before `kills` applies


@dataclass(frozen=True)
class Case:
    name: str
    actions: Sequence[Action]
    api_fault: str = ""
    oracle: Oracle = Oracle.SAME_END  # the oracle to report if the final state is wrong


def merge_patch(base: object, patch: object) -> object:
    """Applies a JSON merge patch (RFC 7386)."""
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    result |= {name: merge_patch(result.get(name), item) for name, item in patch.items()}
    return {name: item for name, item in result.items() if patch.get(name, True) is not None}


def _patched_spec(spec: Object, patch: Object | None) -> Object:
    result = merge_patch(spec, patch or {})
    assert isinstance(result, dict)
    return result


def clean_actions(scenario: Scenario, spec: Object) -> list[Action]:
    """The actions of a clean run: create, each edit, delete."""
    actions = [Action("create", ActionType.CREATE, 0, spec=spec)]
    for number, edit in enumerate(scenario.edits, 1):
        spec = _patched_spec(spec, edit.spec)
        actions.append(Action(edit.name or f"edit {number}", ActionType.EDIT, number, spec=spec, edit=edit))
    return [*actions, Action("delete", ActionType.DELETE, len(actions))]


def derive(clean: Sequence[Stage], scenario: Scenario, spec: Object, seed: int) -> list[Case]:
    """Derives all other cases from the stages of the clean run.

    The broad cases come first, so that a short budget still covers every crash point and each type of fault.
    """
    actions, rng = clean_actions(scenario, spec), random.Random(seed)
    create = actions[0]
    # Only the edits before the first `apply` or `delete`. A spec alone cannot reproduce the state after that one.
    edits = actions[
        1 : next(n for n, action in enumerate(actions) if n and not (action.edit and action.edit.changes_only_spec))
    ]

    def midway(action: Action) -> Action:
        assert action.clean_index is not None
        count = len(clean[action.clean_index].changes)
        return replace(action, clean_index=None, after_changes=rng.randint(1, max(1, count - 1)) if count else 0)

    def by_other_route(action: Action) -> Action:
        return replace(action, same_route=False)

    recreate = Action("delete and create again", ActionType.RECREATE, 0, same_route=False, spec=spec)
    # After all the edits, so that finished backups and restores are among the objects.
    restore = Action(
        "delete and restore the namespace", ActionType.RESTORE_NAMESPACE, actions[-2].clean_index, same_route=False
    )
    cases = [
        Case("kill-all", [replace(action, kills=stage.changes) for action, stage in zip(actions, clean, strict=True)]),
        *(Case(f"api-{fault}", actions, fault) for fault in _API_FAULTS),
        Case("down", [replace(action, operator_down=True) for action in actions]),
        Case("recreate", [create, recreate]),
        Case("recreate-midway", [midway(create), recreate]),
        Case("restore", [*actions[:-1], restore], oracle=Oracle.COMES_BACK),
        Case("hand-edit", [create, Action("edit", ActionType.EDIT_CHILDREN, 0, same_route=False)]),
        Case("hand-delete", [create, Action("delete", ActionType.DELETE_CHILDREN, 0, same_route=False)]),
    ]
    if len(edits) > 1:
        missed = [replace(action, clean_index=None, operator_down=True) for action in edits[:-1]]
        cases.append(Case("down-for-all", [create, *missed, by_other_route(replace(edits[-1], operator_down=True))]))
    if edits:
        cases.append(Case("hasty", [*map(midway, [create, *edits[:-1]]), by_other_route(edits[-1])]))
    for action in edits:
        direct = Action(
            f"create as after {action.name}", ActionType.CREATE, action.clean_index, same_route=False, spec=action.spec
        )
        cases.append(Case(f"direct-{action.clean_index}", [direct], oracle=Oracle.ROUTE))
    for number, bad in enumerate(scenario.bad, 1):
        name = bad.name or f"bad spec {number}"
        break_it = Action(name, ActionType.SET_SPEC, spec=_patched_spec(spec, bad.spec), hold=bad.hold)
        undo = Action(f"undo {name}", ActionType.SET_SPEC, 0, same_route=False, spec=spec)
        cases.append(Case(f"bad-{number}", [create, break_it, undo], oracle=Oracle.HEALS))
    single_kills = [
        _single_kill_case(actions, clean, index) for index in range(max(len(stage.changes) for stage in clean))
    ]
    rng.shuffle(single_kills)
    return [case for case in [*cases, *single_kills] if not any(case.name.startswith(name) for name in scenario.skip)]


def _single_kill_case(actions: Sequence[Action], clean: Sequence[Stage], index: int) -> Case:
    """A case with one kill in each stage, after the change at `index`, if the stage has that many changes.

    Every stage starts from a settled state, so the kills do not affect each other.
    """
    last = max(number for number, stage in enumerate(clean) if index < len(stage.changes))
    with_kills = [
        replace(action, kills=stage.changes[index : index + 1], changes_before_kill=stage.changes[:index])
        for action, stage in zip(actions[: last + 1], clean, strict=False)
    ]
    return Case(f"kill-{index + 1}", with_kills)


class PendingFaults:
    """The faults still to inject in one stage. Their number is finite, so that the resource can converge."""

    def __init__(self, case: Case, action: Action, clean: Stage | None) -> None:
        self.api_fault = case.api_fault
        self._kills, self._changes_before_kill = (
            Counter(map(_without_task_name, action.kills)),
            Counter(map(_without_task_name, action.changes_before_kill)),
        )
        self._kills_unknown_tasks = case.name == "kill-all"
        self._writes = Counter(map(_without_task_name, clean.writes if clean else ()))

    def kills_after(self, point: FaultPoint) -> bool:
        """Whether to kill the run after this change.

        A task that only repairs the effects of a kill is not in the clean run. `kill-all` kills it once too.
        """
        return not _take(self._changes_before_kill, point, 0) and _take(
            self._kills, point, int(self._kills_unknown_tasks)
        )

    def should_fail(self, point: FaultPoint) -> bool:
        """Whether to inject the case's API fault into this call."""
        method = point.call.partition(" ")[0]
        if not self.api_fault or (method == "GET") != (self.api_fault == "failed-read"):
            return False
        # A 409 for a POST means "already exists". That is not a transient error, so it is never injected.
        return (self.api_fault, method) != ("conflict", "POST") and self._writes.get(_without_task_name(point), 1) > 0

    def mark_failed(self, point: FaultPoint) -> None:
        _take(self._writes, point, 1)


def _without_task_name(point: FaultPoint) -> FaultPoint:
    """Identifies a task by its file and line, because its name may contain a time or an address."""
    return point._replace(task="") if point.place else point


def _take(budget: Counter[FaultPoint], point: FaultPoint, if_unknown: int) -> bool:
    """Takes one from the point's budget, and returns whether any was left."""
    left = budget.get(_without_task_name(point), if_unknown)
    budget[_without_task_name(point)] = max(0, left - 1)
    return left > 0
