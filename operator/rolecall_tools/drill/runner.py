"""Runs a drill: first the two clean runs, then the cases derived from them, until the time budget is spent."""

import asyncio
import dataclasses
import fnmatch
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.errors import UsageError
from rolecall.kube import heartbeat, manifests
from rolecall.kube.client import Client
from rolecall.kube.objects import Object
from rolecall.loop import runtime
from rolecall.loop.options import Options
from rolecall_tools.drill import case_runner, cases, gate, oracles
from rolecall_tools.drill.context import DrillContext
from rolecall_tools.drill.record import CaseRecord
from rolecall_tools.drill.scenario import LoadedScenario
from rolecall_tools.install import crds


@dataclass(frozen=True)
class Settings:
    journals: Path
    seed: int = 0
    budget: float = 0  # seconds; 0 for none
    only: Sequence[str] = ()  # patterns of case names
    jobs: int = 1
    prefix: str = "drill"
    keep: bool = False
    replace_crds: bool = False


Progress = Callable[[CaseRecord, int, int | None], None]  # a finished case, its number, and the total


async def drill(
    client: Client,
    kubeconfig: Object,
    watches: Sequence[Watch],
    options: Options,
    loaded: LoadedScenario,
    settings: Settings,
    records: list[CaseRecord],
    progress: Progress,
) -> None:
    """Appends each finished case to `records`, so that the caller has partial results after an interruption."""
    deadline = time.monotonic() + (settings.budget or float("inf"))
    scenario, spec = loaded.scenario, loaded.subject.get("spec") or {}
    await _install_crds(client, watches, options.project, settings.replace_crds)
    await _refuse_other_operator(client, loaded.subject)
    engine_options = dataclasses.replace(options, workers=3 * settings.jobs)
    async with gate.serving(options.project) as observers, runtime.start_engine(watches, engine_options) as engine:
        context = DrillContext(
            client,
            watches,
            options,
            engine,
            observers,
            loaded,
            kubeconfig,
            settings.prefix,
            settings.seed,
            settings.keep,
        )
        documents = [*scenario.resource, *(each for edit in scenario.edits for each in edit.apply)]
        has_cluster_scoped = not all([(await manifests.locate(client, each)).kind.namespaced for each in documents])
        slots = asyncio.Semaphore(1 if has_cluster_scoped else settings.jobs)

        async def run(case: cases.Case, clean: Sequence[CaseRecord], total: int | None) -> None:
            async with slots:
                record = CaseRecord(case.name, settings.journals / f"{case.name}.log")
                if clean and time.monotonic() > deadline:
                    record.skipped = "the budget was spent"
                elif not clean and any(each.violation for each in records):
                    return
                else:
                    await case_runner.run_case(context, case, clean[0].stages if clean else (), record)
                if clean and not record.skipped:
                    oracles.evaluate(record, case, clean, scenario, context.rules)
                records.append(record)
                progress(record, len(records), total)

        async def run_all(batch: Sequence[cases.Case], clean: Sequence[CaseRecord], total: int | None) -> None:
            try:
                async with asyncio.TaskGroup() as group:
                    for case in batch:
                        group.create_task(run(case, clean, total))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        await run_all([cases.Case(name, cases.clean_actions(scenario, spec)) for name in cases.CLEAN], (), None)
        if not any(record.violation for record in records):
            clean = sorted(records, key=lambda record: record.case)
            chosen = _select(cases.derive(clean[0].stages, scenario, spec, settings.seed), settings.only)
            await run_all(chosen, clean, len(chosen) + len(clean))


def _select(known: Sequence[cases.Case], patterns: Sequence[str]) -> list[cases.Case]:
    names = [*cases.CLEAN, *(case.name for case in known)]
    if unknown := [pattern for pattern in patterns if not fnmatch.filter(names, pattern)]:
        raise UsageError(f"--case: there is no case {unknown[0]}. This scenario has: {', '.join(names)}.")
    return [case for case in known if any(fnmatch.fnmatch(case.name, pattern) for pattern in patterns or "*")]


async def _install_crds(client: Client, watches: Sequence[Watch], project: Path, replace: bool) -> None:
    for crd in crds.of_project(project, watches):
        if replace or not await crds.is_installed(client, crd):
            await manifests.install_crd(client, crd)
    for crd in crds.third_party(project, watches):
        if not await crds.is_installed(client, crd):
            await manifests.install_crd(client, crd)


async def _refuse_other_operator(client: Client, resource: Object) -> None:
    kind = (await manifests.locate(client, resource)).kind
    for other in await heartbeat.find(client) or ():
        if other.host and kind.with_group in other.kinds and not (other.namespaces and kind.namespaced):
            raise UsageError(
                f"The operator {other.name} on {other.host} serves {kind.name} in every namespace, and would undo the "
                "faults. Stop it, or start another sandbox: ROLECALL_SANDBOX=FOLDER rolecall sandbox up"
            )
