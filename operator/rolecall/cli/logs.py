"""`rolecall logs`: a resource's recent runs, task by task."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

import typer

from rolecall.cli import cluster, common, output
from rolecall.errors import UsageError

if TYPE_CHECKING:
    from rolecall.kube.client import Client
    from rolecall.kube.objects import Object

_NO_RUNS = (
    "No run of {} is recorded. Check with `rolecall catalog` that an operator serves it. To record runs, the operator "
    "needs the CRD runlogs.rolecall.dev, which `rolecall install` adds, and RBAC permission to write RunLogs."
)


def logs(
    resource: Annotated[list[str], cluster.resource_argument("Such as app/web.")],
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new runs.")] = False,
    last: Annotated[int, typer.Option("--runs", "--tail", min=0, help="How many recent runs to show.")] = 5,
    changed_only: Annotated[
        bool, typer.Option("--changed", help="Only the tasks that changed something or failed.")
    ] = False,
    namespace: cluster.Namespace = None,
    output_format: output.FormatOption = output.Format.TEXT,
    kubeconfig: common.Kubeconfig = None,
    context: common.Context = None,
) -> None:
    """Show recent runs task by task, with what caused each, how long it took and what it changed."""
    from rolecall_tools.inspection import kinds, reports

    async def work(client: "Client") -> None:
        key = await kinds.key_of(client, resource, namespace or client.credentials.default_namespace())
        printer = None
        async for runs in cluster.poll(lambda: reports.runs(client, key)):
            if not runs and not follow:
                raise UsageError(_NO_RUNS.format(key))
            older = runs[: max(len(runs) - last, 0)]
            if not follow and output_format is not output.Format.TEXT:
                return output.dump({"resource": str(key), "runs": runs[len(older) :]}, output_format)
            printer = printer or _Printer(output_format, changed_only, {run["id"] for run in older})
            for run in runs:
                printer.show(run)
            if not follow:
                return None

    cluster.run(kubeconfig, context, work)


@dataclass
class _Printer:
    """Prints runs as they progress. It remembers what it has printed, so that --follow repeats nothing."""

    output_format: output.Format
    changed_only: bool
    printed_runs: set[str]
    _tasks_shown: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def show(self, run: "Object") -> None:
        from rolecall_tools.display import runs

        name, has_ended = run["id"], run["result"] != "running"
        if name in self.printed_runs:
            return
        self.printed_runs |= {name} if has_ended else set()
        if self.output_format is not output.Format.TEXT:
            return output.dump(run, self.output_format, streaming=True) if has_ended else None
        lines = [] if name in self._tasks_shown else [runs.header(run)]
        shown = self._tasks_shown.get(name, [])
        for task in run["tasks"]:
            if (identity := (task["place"], task["result"])) in shown:
                shown.remove(identity)
            elif not (self.changed_only and task["result"] == "ok"):
                lines.append(runs.task(task))
        self._tasks_shown[name] = [] if has_ended else [(task["place"], task["result"]) for task in run["tasks"]]
        output.show(*lines, *runs.footer(run))
