"""`rolecall logs`: a resource's recent runs, task by task."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object

_NONE = (
    "No run of {} is recorded. `rolecall catalog` shows whether an operator serves it; "
    "that needs the CRD runlogs.rolecall.dev, from `rolecall install`, and the right to write them."
)


def logs(
    resource: Annotated[list[str], cluster.resource_argument("Such as app/web.")],
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on showing runs as they come.")] = False,
    last: Annotated[int, typer.Option("--runs", "--tail", min=0, help="How many of the last runs.")] = 5,
    brief: Annotated[bool, typer.Option("--changed", help="Only the tasks that changed something or failed.")] = False,
    namespace: cluster.Namespace = None,
    choice: output.Choice = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Show recent runs task by task, with what caused each, how long it took and what it changed."""
    from rolecall_tools.inspection import kinds, reports

    async def work(client: "Client") -> None:
        key = await kinds.key_of(client, resource, namespace or client.credentials.default_namespace())
        printer = None
        async for runs in cluster.again_and_again(lambda: reports.runs(client, key)):
            if not runs and not follow:
                raise UsageError(_NONE.format(key))
            older = runs[: max(len(runs) - last, 0)]
            if not follow and choice is not output.Format.TEXT:
                return output.dump({"resource": str(key), "runs": runs[len(older) :]}, choice)
            printer = printer or _Printer(choice, brief, {run["id"] for run in older})
            for run in runs:
                printer.show(run)
            if not follow:
                return None

    cluster.run(kubeconfig, context, work)


@dataclass
class _Printer:
    """Prints of each run only what it has not yet."""

    choice: output.Format
    brief: bool
    done: set[str]
    _tasks_shown: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def show(self, run: "Object") -> None:
        from rolecall_tools.display import runs

        name, has_ended = run["id"], run["result"] != "running"
        if name in self.done:
            return
        self.done |= {name} if has_ended else set()
        if self.choice is not output.Format.TEXT:
            return output.dump(run, self.choice, in_a_stream=True) if has_ended else None
        lines = [] if name in self._tasks_shown else [runs.opening(run)]
        shown = self._tasks_shown.get(name, [])
        for task in run["tasks"]:
            if (identity := (task["place"], task["result"])) in shown:
                shown.remove(identity)
            elif not (self.brief and task["result"] == "ok"):
                lines.append(runs.task(task))
        self._tasks_shown[name] = [] if has_ended else [(task["place"], task["result"]) for task in run["tasks"]]
        output.show(*lines, *runs.closing(run))
