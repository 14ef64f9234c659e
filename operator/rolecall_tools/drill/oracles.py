"""The oracles that compare a case with the clean runs. Pure."""

import dataclasses
from collections.abc import Sequence

from rolecall_tools.drill import comparing
from rolecall_tools.drill.cases import Case
from rolecall_tools.drill.record import Record, Stage, Violation
from rolecall_tools.drill.scenario import Oracle, Scenario

_MOST_LINES = 25
_SUMMARIES = {
    Oracle.SAME_END: "it has not ended as the clean run did",
    Oracle.ROUTE: "creating this spec does not end as editing into it did",
    Oracle.HEALS: "the good spec has not brought back what it made before",
    Oracle.COMES_BACK: "the namespace has not come back as it was",
    Oracle.NO_EXTRAS: "it has created or deleted more than the clean run did",
}


def judge(record: Record, case: Case, clean: Sequence[Record], scenario: Scenario, rules: comparing.Rules) -> None:
    """Keeps the earliest violation, since the later ones may follow from it."""
    for number, stage in enumerate(record.stages):
        if stage.like is not None and stage.end is not None:
            first, second = (each.stages[stage.like] for each in clean)
            if case.oracle is Oracle.COMES_BACK and not stage.same_route:
                violation = _not_as_it_was(record.stages[number - 1], stage, rules)
            else:
                violation = _violation(first, second, stage, case, scenario, rules)
            if violation:
                record.violation, record.failed_at = violation, stage
                return
    if record.violation and case.oracle is Oracle.HEALS and record.violation.oracle is Oracle.CONVERGES:
        record.violation.oracle = Oracle.HEALS if len(record.stages) == len(case.moves) else Oracle.CONVERGES


def _violation(
    first: Stage, second: Stage, stage: Stage, case: Case, scenario: Scenario, rules: comparing.Rules
) -> Violation | None:
    assert first.end is not None and second.end is not None and stage.end is not None
    usual = {point.place for point in (*first.late, *second.late)}
    late = [f"{point} changes something" for point in dict.fromkeys(stage.late) if point.place not in usual]
    if late and Oracle.STAYS_PUT not in scenario.skip:
        return Violation(Oracle.STAYS_PUT, "it said Ready, and the next run still had work to do", "\n".join(late))
    if not stage.same_route:
        rules = dataclasses.replace(rules, ignored=[*rules.ignored, *scenario.history])
    oracle = Oracle.SAME_END if case.oracle is Oracle.COMES_BACK else case.oracle
    found = {oracle: comparing.differences(first.end, second.end, stage.end, rules)}
    if stage.same_route:
        found[Oracle.NO_EXTRAS] = comparing.extras(first, second, stage, rules)
    for oracle, differences in found.items():
        if differences and oracle not in scenario.skip:
            return _explained(oracle, [_line(each, stage, first, rules) for each in differences])
    return None


def _not_as_it_was(before: Stage, stage: Stage, rules: comparing.Rules) -> Violation | None:
    """Compares with the case's own stage before, where a password or an ID that differs is no chance."""
    assert before.end is not None and stage.end is not None
    differences = comparing.changed_by_restore(before.end, stage, rules)
    lines = [_line(each, stage, before, rules) for each in differences]
    return _explained(Oracle.COMES_BACK, lines) if lines else None


def _explained(oracle: Oracle, lines: Sequence[str]) -> Violation:
    more = [f"and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
    return Violation(oracle, _SUMMARIES[oracle], "\n".join([*lines[:_MOST_LINES], *more]))


def _line(difference: comparing.Difference, stage: Stage, clean: Stage, rules: comparing.Rules) -> str:
    authors = [
        point
        for (kind, name), point in (*clean.authors.items(), *stage.authors.items())
        if kind == difference.kind and difference.name in ("*", rules.masked(name))
    ]
    return f"{difference.kind} {difference.name}: {difference.text}" + (
        f"; written by {authors[-1]}" if authors else ""
    )
