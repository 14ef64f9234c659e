"""What a store must supply to be checked. Each file in `stores/` has one subclass of Model."""

import abc
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from rolecall_tools.model_check.content import Content

State = TypeVar("State", bound=Hashable)
Changes = Iterator[tuple[str, State]]  # each is a sentence that says what happens, and the state after it


class CannotModel(Exception):
    """A task asks for something that has no meaning in the model. The message says what."""


@dataclass(frozen=True)
class Effect(Generic[State]):
    """What one task does to the store."""

    state: State
    text: str = ""  # follows "A run", as in "restarts etcd-1". Empty if nobody needs to read about it
    harm: str = ""  # a sentence, if the task breaks the store's safety rule
    result: dict[str, Any] = field(default_factory=dict)  # the known part of what a module returns, or a file sets
    failed: bool = False  # the module fails after this much, as it does if one of its servers is silent


class Model(abc.ABC, Generic[State]):
    """A store and its Kubernetes objects, reduced to what decides safety. A state is immutable.

    Modules act here without their own refusals, because the check judges the runbook, unless the steps rely on them.
    """

    role: ClassVar[str]
    shared_roles: ClassVar[tuple[str, ...]] = ()  # besides `store`, the roles whose steps and variables it uses
    kind: ClassVar[str]
    view: ClassVar[str]  # the variable that observe.yml sets
    safety: ClassVar[str]  # the rule, as a sentence
    bounds: ClassVar[str]  # the sizes, edits and faults that the model has, for the output
    depth: ClassVar[int] = 2  # how many edits and faults a search can try in a few seconds
    parts: ClassVar[tuple[str, ...]] = ()  # task files outside steps/ that steps include, and that are interpreted
    observers: ClassVar[tuple[str, ...]] = ()  # the plugins that `observe` stands in for
    facts: ClassVar[dict[str, Any]] = {}  # what the files that are not interpreted would set

    def __init__(self, content: Content) -> None:
        self.content = content

    @classmethod
    def roles(cls) -> tuple[str, ...]:
        """Every role whose edits the check must run, with the store's own last."""
        return ("store", *cls.shared_roles, cls.role)

    @abc.abstractmethod
    def starts(self) -> Changes[State]:
        """The healthy stores that a search begins with."""

    @abc.abstractmethod
    def edits(self, state: State) -> Changes[State]:
        """What a person may change in the spec."""

    @abc.abstractmethod
    def faults(self, state: State) -> Changes[State]:
        """What may go wrong."""

    def may_change(self, state: State) -> bool:
        """Whether the search tries edits and faults here. Leaving them out after a rare start keeps it short."""
        return True

    @abc.abstractmethod
    def recoveries(self, state: State) -> Changes[State]:
        """What happens in the end without the runbook, such as a pod that starts. Repeating these must end."""

    @abc.abstractmethod
    def spec(self, state: State) -> dict[str, Any]:
        """The fields of cr.spec that the model knows."""

    @abc.abstractmethod
    def observe(self, state: State) -> dict[str, Any]:
        """The facts that observe.yml sets. The view comes from the role's real filter."""

    def observe_within_run(self, state: State, variable: Callable[[str], Any]) -> dict[str, Any]:
        """The same, for a view that also depends on what the run has read or set before."""
        return self.observe(state)

    @abc.abstractmethod
    def files(self) -> Mapping[str, Callable[[State, Callable[[str], Any]], Effect[State]]]:
        """The effect of the other task files that change the store, by path. Each gets a way to read variables."""

    @abc.abstractmethod
    def modules(self) -> Mapping[str, Callable[[State, Mapping[str, Any]], Effect[State]]]:
        """The effect of each module of rolecall.ops, by its short name, given the task's arguments."""

    @abc.abstractmethod
    def delete(self, state: State, kind: str, name: str) -> Effect[State]:
        """The effect of deleting a Pod, PersistentVolumeClaim or StatefulSet with kubernetes.core.k8s."""

    def patch(self, state: State, kind: str, name: str, definition: Mapping[str, Any]) -> Effect[State]:
        """The effect of changing the labels or annotations of such an object."""
        return Effect(state)

    def scale(self, state: State, name: str, replicas: int) -> Effect[State]:
        """The effect of setting the replicas of a StatefulSet."""
        return Effect(state) if replicas else self.delete(state, "StatefulSet", name)

    @abc.abstractmethod
    def unmet(self, state: State) -> str:
        """Says how the store differs from its spec. Empty if it does not."""

    @abc.abstractmethod
    def needs_person(self, state: State) -> bool:
        """Whether faults have done what no runbook may repair without a person's decision."""
