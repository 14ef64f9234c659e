"""The cases of a drill: for each, the moves that it makes and the faults that strike meanwhile. Pure."""

import enum
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rolecall.kube.objects import Object
from rolecall_tools.drill.record import Point, Stage
from rolecall_tools.drill.scenario import Edit, Oracle, Scenario

CLEAN = ("clean", "clean-again")
_API_FAULTS = ("conflict", "429", "5xx", "lost-reply", "failed-read")
FAMILIES = ("kill", "api", "down", "hasty", "recreate", "hand-edit", "hand-delete", "direct", "bad", "restore")
SKIPPABLE = (*FAMILIES, *map(str, (Oracle.STAYS_PUT, Oracle.SAME_END, Oracle.NO_EXTRAS)))


class Act(enum.Enum):
    CREATE = enum.auto()
    EDIT = enum.auto()
    SET_SPEC = enum.auto()
    RECREATE = enum.auto()
    DELETE = enum.auto()
    EDIT_CHILDREN = enum.auto()
    DELETE_CHILDREN = enum.auto()
    RESTORE_NAMESPACE = enum.auto()


@dataclass(frozen=True)
class Move:
    """The next one follows when the resource has settled, unless `after_changes`, `hold` or `operator_down` is set."""

    name: str
    act: Act
    like: int | None = None
    same_route: bool = True
    spec: Object = field(default_factory=dict)
    edit: Edit | None = None
    after_changes: int | None = None  # so many changing tasks
    hold: float | None = None  # seconds, or until it is Stalled
    operator_down: bool = False
    kills: Sequence[Point] = ()  # each after as many changes by that task as it is named
    spared: Sequence[Point] = ()  # changes that pass before those


@dataclass(frozen=True)
class Case:
    name: str
    moves: Sequence[Move]
    api_fault: str = ""
    oracle: Oracle = Oracle.SAME_END  # that a wrong end breaks


def merged(base: object, patch: object) -> object:
    """As a JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    result |= {name: merged(result.get(name), item) for name, item in patch.items()}
    return {name: item for name, item in result.items() if patch.get(name, True) is not None}


def _with(spec: Object, patch: Object | None) -> Object:
    result = merged(spec, patch or {})
    assert isinstance(result, dict)
    return result


def clean_moves(scenario: Scenario, spec: Object) -> list[Move]:
    moves = [Move("create", Act.CREATE, 0, spec=spec)]
    for number, edit in enumerate(scenario.edits, 1):
        spec = _with(spec, edit.spec)
        moves.append(Move(edit.name or f"edit {number}", Act.EDIT, number, spec=spec, edit=edit))
    return [*moves, Move("delete", Act.DELETE, len(moves))]


def after(clean: Sequence[Stage], scenario: Scenario, spec: Object, seed: int) -> list[Case]:
    """The broad ones first, so that a short budget still reaches every crash point and each kind of fault."""
    moves, chance = clean_moves(scenario, spec), random.Random(seed)
    create = moves[0]
    # Those before the first that applies or deletes something, which no spec alone could lead to.
    edits = moves[1 : next(n for n, move in enumerate(moves) if n and not (move.edit and move.edit.is_of_the_spec))]

    def midway(move: Move) -> Move:
        assert move.like is not None
        count = len(clean[move.like].changes)
        return replace(move, like=None, after_changes=chance.randint(1, max(1, count - 1)) if count else 0)

    def detour(move: Move) -> Move:
        return replace(move, same_route=False)

    again = Move("delete and create again", Act.RECREATE, 0, same_route=False, spec=spec)
    # After all the edits, so that finished backups and restores are among the objects.
    restore = Move("delete and restore the namespace", Act.RESTORE_NAMESPACE, moves[-2].like, same_route=False)
    cases = [
        Case("kill-all", [replace(move, kills=stage.changes) for move, stage in zip(moves, clean, strict=True)]),
        *(Case(f"api-{fault}", moves, fault) for fault in _API_FAULTS),
        Case("down", [replace(move, operator_down=True) for move in moves]),
        Case("recreate", [create, again]),
        Case("recreate-midway", [midway(create), again]),
        Case("restore", [*moves[:-1], restore], oracle=Oracle.COMES_BACK),
        Case("hand-edit", [create, Move("edit", Act.EDIT_CHILDREN, 0, same_route=False)]),
        Case("hand-delete", [create, Move("delete", Act.DELETE_CHILDREN, 0, same_route=False)]),
    ]
    if len(edits) > 1:
        missed = [replace(move, like=None, operator_down=True) for move in edits[:-1]]
        cases.append(Case("down-for-all", [create, *missed, detour(replace(edits[-1], operator_down=True))]))
    if edits:
        cases.append(Case("hasty", [*map(midway, [create, *edits[:-1]]), detour(edits[-1])]))
    for move in edits:
        direct = Move(f"create as after {move.name}", Act.CREATE, move.like, same_route=False, spec=move.spec)
        cases.append(Case(f"direct-{move.like}", [direct], oracle=Oracle.ROUTE))
    for number, bad in enumerate(scenario.bad, 1):
        name = bad.name or f"bad spec {number}"
        wrong = Move(name, Act.SET_SPEC, spec=_with(spec, bad.spec), hold=bad.hold)
        back = Move(f"undo {name}", Act.SET_SPEC, 0, same_route=False, spec=spec)
        cases.append(Case(f"bad-{number}", [create, wrong, back], oracle=Oracle.HEALS))
    single = [_one_kill(moves, clean, index) for index in range(max(len(stage.changes) for stage in clean))]
    chance.shuffle(single)
    return [case for case in [*cases, *single] if not any(case.name.startswith(name) for name in scenario.skip)]


def _one_kill(moves: Sequence[Move], clean: Sequence[Stage], index: int) -> Case:
    """One in each stage that has so many changes. Every stage starts settled, so each kill stands alone."""
    last = max(number for number, stage in enumerate(clean) if index < len(stage.changes))
    armed = [
        replace(move, kills=stage.changes[index : index + 1], spared=stage.changes[:index])
        for move, stage in zip(moves[: last + 1], clean, strict=False)
    ]
    return Case(f"kill-{index + 1}", armed)


class Faults:
    """Those that are still to strike in one stage. Their number is finite, so that a resource can converge."""

    def __init__(self, case: Case, move: Move, clean: Stage | None) -> None:
        self.api_fault = case.api_fault
        self._kills, self._spared = Counter(map(_site, move.kills)), Counter(map(_site, move.spared))
        self._kills_strangers = case.name == "kill-all"
        self._writes = Counter(map(_site, clean.writes if clean else ()))

    def kills_after(self, point: Point) -> bool:
        """A task that only repairs what a kill has left is not in the clean run, and gets one kill too."""
        return not _take(self._spared, point, 0) and _take(self._kills, point, int(self._kills_strangers))

    def is_aimed_at(self, point: Point) -> bool:
        method = point.call.partition(" ")[0]
        if not self.api_fault or (method == "GET") != (self.api_fault == "failed-read"):
            return False
        # To a create, 409 says that the object exists, which would be a lie and no fault.
        return (self.api_fault, method) != ("conflict", "POST") and self._writes.get(_site(point), 1) > 0

    def spend(self, point: Point) -> None:
        _take(self._writes, point, 1)


def _site(point: Point) -> Point:
    """A task's name may hold a time or an address."""
    return point._replace(task="") if point.place else point


def _take(stock: Counter[Point], point: Point, if_unknown: int) -> bool:
    left = stock.get(_site(point), if_unknown)
    stock[_site(point)] = max(0, left - 1)
    return left > 0
