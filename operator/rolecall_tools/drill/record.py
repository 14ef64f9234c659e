"""What a case leaves behind for the oracles and the report."""

import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rolecall.kube.objects import Object
from rolecall_tools.drill.scenario import Oracle


class Point(NamedTuple):
    """Where a fault can strike: after a task, or at one of its calls."""

    task: str
    place: str
    call: str = ""  # as in PATCH Secret

    def __str__(self) -> str:
        task = f"'{self.task}'" + (f" ({self.place})" if self.place else "")
        return f"{self.call} in {task}" if self.call else task


class Deed(NamedTuple):
    verb: str  # created, deleted, or for a Secret, rewrote
    kind: str
    name: str


Snapshot = dict[tuple[str, str], Object]  # by kind and name


@dataclass
class Stage:
    """From one edit until the resource has settled."""

    name: str
    like: int | None  # the stage of the clean run that it must end as
    same_route: bool = True
    changes: list[Point] = field(default_factory=list)  # tasks, in order
    writes: list[Point] = field(default_factory=list)
    deeds: Counter[Deed] = field(default_factory=Counter)
    authors: dict[tuple[str, str], Point] = field(default_factory=dict)  # the last to write each object
    faults: list[str] = field(default_factory=list)
    struck: list[Point] = field(default_factory=list)
    late: list[Point] = field(default_factory=list)  # changes by a run that followed Ready
    stumbles: list[str] = field(default_factory=list)  # failures of runs that no fault had touched
    end: Snapshot | None = None
    testimony: Object = field(default_factory=dict)


class Violation(Exception):
    def __init__(self, oracle: Oracle, summary: str, detail: str = "") -> None:
        super().__init__(summary)
        self.oracle, self.summary, self.detail = oracle, summary, detail


@dataclass
class Record:
    case: str
    file: Path | None = None  # gets the journal as it grows
    stages: list[Stage] = field(default_factory=list)
    journal: list[str] = field(default_factory=list)
    violation: Violation | None = None
    failed_at: Stage | None = None
    skipped: str = ""
    seconds: float = 0
    _started: float = field(default_factory=time.monotonic)

    @property
    def stage(self) -> Stage:
        return self.stages[-1]

    def note(self, text: str) -> None:
        self.seconds = time.monotonic() - self._started
        self.journal.append(f"{self.seconds:7.2f}  {text}")
        if self.file:
            with self.file.open("a" if self.journal[1:] else "w", errors="replace") as file:
                print(self.journal[-1], file=file)
