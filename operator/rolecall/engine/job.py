"""The input and the result of one Ansible run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rolecall.config import ansible_core

RESOURCE = "_rolecall_resource"  # holds the resource; `cr` defaults to it, so a role can override `cr`

Event = Mapping[str, Any]  # as ansible-runner emits it
EventHandler = Callable[[Event], object]


@dataclass
class DataUsage:
    """Estimates the operator memory, in bytes, taken by the data that one run has sent or fetched."""

    max_reply_bytes: int = 2**27
    total: int = 0

    def add(self, data: bytes) -> int:
        """Counts a piece of JSON, and returns its size once parsed. Each value takes about 100 bytes in Python."""
        cost = 3 * len(data) + 100 * sum(map(data.count, (b"{", b"[", b",")))
        self.total += cost
        return cost


@dataclass(frozen=True)
class Job:
    playbook: str = ""
    role: str = ""
    gather_facts: bool = False  # for a role; a playbook says so itself
    text_vars: Mapping[str, Any] = field(default_factory=dict)  # untrusted: Jinja in them is never evaluated
    wholly_unsafe: Collection[str] = ()  # the text_vars in which 2.18 marks every string, not only Jinja
    template_vars: Mapping[str, Any] = field(default_factory=dict)  # trusted: may hold Jinja; override text_vars
    kubeconfig: Mapping[str, Any] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict)
    core: ansible_core.Core = field(default_factory=ansible_core.current)
    runner_folder: Path | None = None  # GROUP/VERSION/KIND/NAMESPACE/NAME; see runner_folders.py
    deadline: float | None = None
    fast_modules: Sequence[str] = ()
    arguments: Sequence[str] = ()  # extra arguments for ansible-playbook
    # If given, only these actions' results are wanted, and nothing that is printed. See rolecall_fewer_events.py.
    only_results_of: Sequence[str] = ()
    data_usage: DataUsage = field(default_factory=DataUsage)


@dataclass(frozen=True)
class Fallback:
    """A task that the warm engine handed to stock Ansible. If `task` is empty, it was the whole run."""

    reason: str
    detail: str
    task: str = ""
    place: str = ""


@dataclass(frozen=True)
class ExitStatus:
    exit_code: int
    timed_out: bool = False
    fallbacks: Sequence[Fallback] = ()
    exceeded: str = ""  # the limit on memory or output that it was killed for, if any
