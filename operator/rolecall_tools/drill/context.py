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
from rolecall_tools.drill.scenario import Loaded


@dataclass(frozen=True)
class Bench:
    client: Client
    watches: Sequence[Watch]
    options: Options
    engine: Engine
    guards: dict[str, gate.Guard]
    loaded: Loaded
    kubeconfig: Object  # whole, for the scenario's own checks
    prefix: str  # of namespaces
    seed: int
    keep: bool
    kinds: set[Kind] = field(default_factory=lambda: set(snapshot.ALWAYS))  # that any case has met

    @property
    def rules(self) -> comparing.Rules:
        scenario = self.loaded.scenario
        return comparing.Rules({watch.kind for watch in self.watches}, scenario.ignore, scenario.mask)

    @property
    def roots(self) -> list[Path]:
        collections = [watch.collection for watch in self.watches if watch.collection]
        return [path.resolve() for path in (self.options.project, *collections)]

    def is_watched(self, kind: Kind) -> bool:
        return any((watch.group, watch.version, watch.kind) == kind.full_name for watch in self.watches)

    def kubeconfig_in(self, namespace: str) -> Object:
        (context,) = self.kubeconfig["contexts"]
        return self.kubeconfig | {"contexts": [context | {"context": context["context"] | {"namespace": namespace}}]}
