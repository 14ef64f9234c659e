"""What the loop asks of an engine, and what it gets back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecall.config import ansible_core

RESOURCE = "_rolecall_resource"  # the variable that `cr` falls back on

Event = Mapping[str, Any]  # as ansible-runner emits it
EventHandler = Callable[[Event], object]


@dataclass
class Intake:
    """What one run has sent to the operator or fetched through it, as the bytes that this takes once parsed."""

    largest_reply: int = 2**27
    total: int = 0

    def add(self, data: bytes) -> int:
        """Counts a piece of JSON, and returns what it costs. A value takes about 100 bytes in Python."""
        cost = 3 * len(data) + 100 * sum(map(data.count, (b"{", b"[", b",")))
        self.total += cost
        return cost


@dataclass(frozen=True)
class Job:
    playbook: str = ""
    role: str = ""
    gather_facts: bool = False  # for a role; a playbook says so itself
    text_vars: Mapping[str, Any] = field(default_factory=dict)  # never evaluated
    wholly_unsafe: Collection[str] = ()  # those of text_vars in which 2.18 gets plain words marked too
    template_vars: Mapping[str, Any] = field(default_factory=dict)  # may hold Jinja, and outrank text_vars
    kubeconfig: Mapping[str, Any] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict)
    core: ansible_core.Core = field(default_factory=ansible_core.current)
    runner_folder: Path | None = None  # for Operator SDK's surroundings: GROUP/VERSION/KIND/NAMESPACE/NAME
    deadline: float | None = None
    fast_modules: Sequence[str] = ()
    arguments: Sequence[str] = ()  # more for ansible-playbook
    intake: Intake = field(default_factory=Intake)


@dataclass(frozen=True)
class Fallback:
    """A task, or with no task the whole run, that the warm engine left to stock Ansible."""

    reason: str
    detail: str
    task: str = ""
    place: str = ""


@dataclass(frozen=True)
class ExitStatus:
    exit_code: int
    timed_out: bool = False
    fallbacks: Sequence[Fallback] = ()
    exceeded: str = ""  # why it was stopped for its memory
