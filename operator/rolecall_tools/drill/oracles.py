"""The oracles (pass-or-fail checks) that compare a finished case with the clean runs. No I/O."""

import dataclasses
from collections.abc import Sequence

from rolecall_tools.drill import comparing, equal_values
from rolecall_tools.drill.cases import Case
from rolecall_tools.drill.record import CaseRecord, Stage, Violation
from rolecall_tools.drill.scenario import Oracle, Scenario

_MAX_LINES = 25
_SUMMARIES = {
    Oracle.SAME_END: "the final state differs from the clean run",
    Oracle.ROUTE: "creating this spec directly gives a different state than reaching it by edits",
    Oracle.HEALS: "undoing the bad spec did not restore the earlier state",
    Oracle.COMES_BACK: "the namespace is not as it was before the restore",
    Oracle.STAYS_EQUAL: "fields that share a generated value in the clean runs now differ",
    Oracle.NO_EXTRAS: "it created or deleted more than the clean run did",
}


def evaluate(
    record: CaseRecord, case: Case, clean: Sequence[CaseRecord], scenario: Scenario, rules: comparing.Rules
) -> None:
    """Sets `record.violation` to the earliest violation, because later ones may only be its consequences."""
    for number, stage in enumerate(record.stages):
        if stage.clean_index is not None and stage.final_state is not None:
            first, second = (each.stages[stage.clean_index] for each in clean)
            if case.oracle is Oracle.COMES_BACK and not stage.same_route:
                violation = _restore_violation(record.stages[number - 1], stage, rules)
            else:
                violation = _violation(first, second, stage, case, scenario, rules)
            if violation:
                record.violation, record.failed_at = violation, stage
                return
    if record.violation and case.oracle is Oracle.HEALS and record.violation.oracle is Oracle.CONVERGES:
        record.violation.oracle = Oracle.HEALS if len(record.stages) == len(case.actions) else Oracle.CONVERGES


def _violation(
    first: Stage, second: Stage, stage: Stage, case: Case, scenario: Scenario, rules: comparing.Rules
) -> Violation | None:
    assert first.final_state is not None and second.final_state is not None and stage.final_state is not None
    usual = {point.place for point in (*first.late_changes, *second.late_changes)}
    late_changes = [
        f"{point} changes something" for point in dict.fromkeys(stage.late_changes) if point.place not in usual
    ]
    if late_changes and Oracle.STAYS_PUT not in scenario.skip:
        return Violation(
            Oracle.STAYS_PUT, "it reported Ready, but the next run had work to do", "\n".join(late_changes)
        )
    if not stage.same_route:
        rules = dataclasses.replace(rules, ignored=[*rules.ignored, *scenario.history])
    oracle = Oracle.SAME_END if case.oracle is Oracle.COMES_BACK else case.oracle
    found = {oracle: comparing.differences(first.final_state, second.final_state, stage.final_state, rules)}
    assert first.unmasked_state and second.unmasked_state and stage.unmasked_state
    found[Oracle.STAYS_EQUAL] = equal_values.differences(
        first.unmasked_state, second.unmasked_state, stage.unmasked_state, rules
    )
    if stage.same_route:
        found[Oracle.NO_EXTRAS] = comparing.extra_mutations(first, second, stage, rules)
    for oracle, differences in found.items():
        if differences and oracle not in scenario.skip:
            return _with_details(oracle, [_describe(each, stage, first, rules) for each in differences])
    return None


def _restore_violation(before: Stage, stage: Stage, rules: comparing.Rules) -> Violation | None:
    """Compares with the case's own previous stage, not the clean runs, so that a changed password or ID counts."""
    assert before.final_state is not None and stage.final_state is not None
    differences = comparing.changed_by_restore(before.final_state, stage, rules)
    lines = [_describe(each, stage, before, rules) for each in differences]
    return _with_details(Oracle.COMES_BACK, lines) if lines else None


def _with_details(oracle: Oracle, lines: Sequence[str]) -> Violation:
    more = [f"and {len(lines) - _MAX_LINES} more"] * (len(lines) > _MAX_LINES)
    return Violation(oracle, _SUMMARIES[oracle], "\n".join([*lines[:_MAX_LINES], *more]))


def _describe(difference: comparing.Difference, stage: Stage, clean: Stage, rules: comparing.Rules) -> str:
    last_writers = [
        point
        for (kind, name), point in (*clean.last_writers.items(), *stage.last_writers.items())
        if kind == difference.kind and difference.name in ("*", rules.masked(name))
    ]
    return f"{difference.kind} {difference.name}: {difference.text}" + (
        f"; written by {last_writers[-1]}" if last_writers else ""
    )
