"""The checks that a run has left, with all that the loop needs to repeat them after the run has ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rolecall.config.ansible_core import Core
from rolecall.engine.checks.check import Check
from rolecall.kube.client import Client


@dataclass(frozen=True)
class LeftChecks:
    checks: Sequence[Check]
    core: Core
    environment: Mapping[str, str]
    client: Client  # acts as the run did
    uid: str
    mask: Callable[[str], str] = field(repr=False)  # knows the Secrets of the run
    is_all_watched: bool  # the operator may watch every kind that the run has read
