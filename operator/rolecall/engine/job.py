"""What the loop asks of an engine, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

RESOURCE = "_rolecall_resource"  # the variable that `cr` falls back on

Event = Mapping[str, Any]  # as ansible-runner emits it
EventHandler = Callable[[Event], object]


@dataclass(frozen=True)
class Job:
    playbook: str = ""
    role: str = ""
    gather_facts: bool = False  # for a role; a playbook says so itself
    text_vars: Mapping[str, Any] = field(default_factory=dict)  # never evaluated
    template_vars: Mapping[str, Any] = field(default_factory=dict)  # may hold Jinja, and outrank text_vars
    kubeconfig: Mapping[str, Any] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict)
    deadline: float | None = None
    fast_modules: Sequence[str] = ()
    arguments: Sequence[str] = ()  # more for ansible-playbook


@dataclass(frozen=True)
class Fallback:
    """A task, or with no task the whole run, that the warm engine left to stock Ansible."""

    reason: str
    detail: str
    task: str = ""
    place: str = ""


@dataclass(frozen=True)
class Ending:
    exit_code: int
    timed_out: bool = False
    fallbacks: Sequence[Fallback] = ()
