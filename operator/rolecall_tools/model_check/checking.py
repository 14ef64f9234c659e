"""Checks one role, and says what was found and what was not covered."""

import importlib
import pkgutil
import textwrap
from dataclasses import dataclass
from typing import Any

from rolecall_tools.model_check import coverage, references, stores, wording
from rolecall_tools.model_check.model import Model
from rolecall_tools.model_check.runbook import Runbook
from rolecall_tools.model_check.search import Finding, Search

_HEADLINES = {"safety": "is not safe", "convergence": "does not always reach the spec"}


@dataclass(frozen=True)
class Verdict:
    role: str
    finding: Finding | None
    safety: str
    states: int
    bounds: str
    edited: list[str]  # and covered
    conditions: list[str]
    not_covered: list[str]

    @property
    def is_edited(self) -> bool:
        return bool(self.edited or self.not_covered)


def models() -> dict[str, type[Model[Any]]]:
    """Returns the model of each role that has one."""
    modules = (
        importlib.import_module(f"{stores.__name__}.{each.name}") for each in pkgutil.iter_modules(stores.__path__)
    )
    return {module.MODEL.role: module.MODEL for module in modules}


def check(model: Model[Any], depth: int | None = None) -> Verdict:
    """`depth` is the most edits and faults in one series of events. Raises UsageError for a mistake in the role."""
    runbook, depth = Runbook(model), model.depth if depth is None else depth
    coverage.refuse_replaced(runbook)
    references.verify(runbook)
    search: Search[Any] = Search(runbook, depth)
    finding = search.finding()
    covered, not_covered = coverage.of_edits(runbook, search.notes, is_complete=not finding)
    return Verdict(
        model.role,
        finding,
        model.safety,
        len(search.runs),
        f"at most {depth} spec {'edit or fault' if depth == 1 else 'edits and faults'} in a series, with any number of "
        f"runs, killed runs and recoveries. {model.bounds}",
        covered,
        [f"{task.place}: {text}" for text, task in search.notes.conditions.items()],
        not_covered,
    )


def text(verdict: Verdict) -> str:
    role = verdict.role if verdict.is_edited else f"{verdict.role}, as bundled,"
    if finding := verdict.finding:
        parts = [f"{role} {_HEADLINES[finding.rule]}. The shortest series of events that shows it:"]
        parts += [wording.series(finding.start, finding.events), finding.conclusion]
    else:
        parts = [
            f"{role} passes.\n  {verdict.safety}\n  Once faults stop, runs reach the spec, unless a person is needed."
        ]
    lists = {
        "Edited files that were checked:": verdict.edited,
        "Conditions that the check cannot know. It tries both values, and the spec must be reached with one:": (
            verdict.conditions
        ),
        "Not covered:": verdict.not_covered,
    }
    parts += ["\n  ".join([title, *lines]) for title, lines in lists.items() if lines]
    return "\n\n".join([*parts, textwrap.fill(f"Tried {verdict.states:,} states: {verdict.bounds}", 120)])
