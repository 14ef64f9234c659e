"""What all the cases of a drill share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine.runner import Engine
from rolecall.kube.client import Client
from rolecall.kube.objects import Kind, Object
from rolecall.loop.options import Options
from rolecall_tools.drill import comparing, gate, snapshot
from rolecall_tools.drill.scenario import LoadedScenario


@dataclass(frozen=True)
class DrillContext:
    client: Client
    watches: Sequence[Watch]
    options: Options
    engine: Engine
    observers: dict[str, gate.RunObserver]
    loaded: LoadedScenario
    kubeconfig: Object  # with credentials, for the scenario's own checks
    prefix: str  # of the cases' namespace names
    seed: int
    keep: bool  # keep the namespace of a failed case
    kinds: set[Kind] = field(default_factory=lambda: set(snapshot.ALWAYS_READ))  # all kinds that any case has used

    @property
    def rules(self) -> comparing.Rules:
        scenario = self.loaded.scenario
        return comparing.Rules({watch.kind for watch in self.watches}, scenario.ignore, scenario.mask)

    @property
    def roots(self) -> list[Path]:
        """The folders that the file names of tasks are shown relative to."""
        collections = [watch.collection for watch in self.watches if watch.collection]
        return [path.resolve() for path in (self.options.project, *collections)]

    def is_watched(self, kind: Kind) -> bool:
        return any((watch.group, watch.version, watch.kind) == kind.full_name for watch in self.watches)

    def kubeconfig_in(self, namespace: str) -> Object:
        (context,) = self.kubeconfig["contexts"]
        return self.kubeconfig | {"contexts": [context | {"context": context["context"] | {"namespace": namespace}}]}
