"""What happened during a case. The oracles and the report read this."""

import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rolecall.kube.objects import Object
from rolecall_tools.drill.scenario import Oracle


class FaultPoint(NamedTuple):
    """Where a fault can be injected: after a task, or in one of its API calls."""

    task: str
    place: str  # the task's file and line
    call: str = ""  # such as "PATCH Secret"

    def __str__(self) -> str:
        task = f"'{self.task}'" + (f" ({self.place})" if self.place else "")
        return f"{self.call} in {task}" if self.call else task


class Mutation(NamedTuple):
    """A write that should not happen more often than in a clean run."""

    verb: str  # "created", "deleted", or "rewrote" for the data of a Secret
    kind: str
    name: str


Snapshot = dict[tuple[str, str], Object]  # by kind and name


@dataclass(frozen=True)
class Unmasked:
    """A snapshot as it was read, with the values of Secrets. It must never be printed."""

    namespace: str
    objects: Snapshot = field(repr=False)


@dataclass
class Stage:
    """The part of a case from one action until the resource has settled."""

    name: str
    clean_index: int | None  # the stage of the clean run whose final state this one must match
    same_route: bool = True  # whether it reaches that state by the same actions as the clean run
    changes: list[FaultPoint] = field(default_factory=list)  # the tasks that changed something, in order
    writes: list[FaultPoint] = field(default_factory=list)  # the API calls that changed something
    later_writes: list[FaultPoint] = field(default_factory=list)  # those of them that were not their task's first
    mutations: Counter[Mutation] = field(default_factory=Counter)
    last_writers: dict[tuple[str, str], FaultPoint] = field(default_factory=dict)  # by kind and name
    faults: list[str] = field(default_factory=list)  # a description of each injected fault
    late_changes: list[FaultPoint] = field(default_factory=list)  # changes made after the role reported Ready
    failed_runs: list[str] = field(default_factory=list)  # runs that failed without an injected fault
    final_state: Snapshot | None = None
    unmasked_state: Unmasked | None = None  # the same moment as final_state
    witness_reply: Object = field(default_factory=dict)


class Violation(Exception):
    """An oracle's check has failed."""

    def __init__(self, oracle: Oracle, summary: str, detail: str = "") -> None:
        super().__init__(summary)
        self.oracle, self.summary, self.detail = oracle, summary, detail


@dataclass
class CaseRecord:
    case: str
    file: Path | None = None  # the journal is also written here, line by line
    stages: list[Stage] = field(default_factory=list)
    journal: list[str] = field(default_factory=list)
    violation: Violation | None = None
    failed_at: Stage | None = None
    skipped: str = ""  # the reason, if the case was skipped
    seconds: float = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def stage(self) -> Stage:
        return self.stages[-1]

    def log(self, text: str) -> None:
        self.seconds = time.monotonic() - self._started
        self.journal.append(f"{self.seconds:7.2f}  {text}")
        if self.file:
            with self.file.open("a" if self.journal[1:] else "w", errors="replace") as file:
                print(self.journal[-1], file=file)
