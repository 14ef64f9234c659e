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
_SKIPPABLE_ORACLES = (Oracle.STAYS_PUT, Oracle.SAME_END, Oracle.STAYS_EQUAL, Oracle.NO_EXTRAS)
SKIPPABLE = (*FAMILIES, "kill-inside", *map(str, _SKIPPABLE_ORACLES))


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
    # The run is killed after a listed task, or just before a listed API call. A point listed N times is killed N times.
    kills: Sequence[FaultPoint] = ()
    points_before_kill: Sequence[FaultPoint] = ()  # points to let through before `kills` applies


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
    after_tasks = _kill_cases("kill", actions, [stage.changes for stage in clean])
    later_writes = [stage.later_writes for stage in clean]
    inside_tasks = _kill_cases("kill-inside", actions, later_writes) if any(later_writes) else []
    cases = [
        after_tasks[0],
        *inside_tasks[:1],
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
    single_kills = [*after_tasks[1:], *inside_tasks[1:]]
    rng.shuffle(single_kills)
    return [case for case in [*cases, *single_kills] if not any(case.name.startswith(name) for name in scenario.skip)]


def _kill_cases(family: str, actions: Sequence[Action], points: Sequence[Sequence[FaultPoint]]) -> list[Case]:
    """FAMILY-all, which kills at all the `points` of each stage, and then FAMILY-N, which kills at the Nth of each.

    Every stage starts from a settled state, so the kills of FAMILY-N do not affect each other.
    """
    stages = list(zip(actions, points, strict=True))
    found = [Case(f"{family}-all", [replace(action, kills=each) for action, each in stages])]
    for index in range(max(map(len, points))):
        last = max(number for number, each in enumerate(points) if index < len(each))
        with_kills = [
            replace(action, kills=each[index : index + 1], points_before_kill=each[:index])
            for action, each in stages[: last + 1]
        ]
        found.append(Case(f"{family}-{index + 1}", with_kills))
    return found


class PendingFaults:
    """The faults still to inject in one stage. Their number is finite, so that the resource can converge."""

    def __init__(self, case: Case, action: Action, clean: Stage | None) -> None:
        self.api_fault = case.api_fault
        self._kills, self._points_before_kill = (
            Counter(map(_without_task_name, action.kills)),
            Counter(map(_without_task_name, action.points_before_kill)),
        )
        self.kills_inside_tasks = case.name.startswith("kill-inside")
        self._kills_unknown_points = case.name in ("kill-all", "kill-inside-all")
        self._writes = Counter(map(_without_task_name, clean.writes if clean else ()))

    def kills_after(self, task: FaultPoint) -> bool:
        """Whether to kill the run after this task, which has changed something."""
        return not self.kills_inside_tasks and self._kills_at(task)

    def kills_before(self, write: FaultPoint) -> bool:
        """Whether to kill the run before this write, which is not the first of its task."""
        return self.kills_inside_tasks and self._kills_at(write)

    def _kills_at(self, point: FaultPoint) -> bool:
        """A task that only repairs the effects of a kill is not in the clean run. The `-all` cases kill it once too."""
        return not _take(self._points_before_kill, point, 0) and _take(
            self._kills, point, int(self._kills_unknown_points)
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
