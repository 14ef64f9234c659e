"""Runs a drill: the two clean runs, and then the cases that they give rise to, until the budget is spent."""

import asyncio
import contextlib
import dataclasses
import fnmatch
import time
from collections.abc import AsyncIterator, Callable, Sequence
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
from rolecall_tools.drill.context import Bench
from rolecall_tools.drill.record import Record
from rolecall_tools.drill.scenario import Loaded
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


Progress = Callable[[Record, int, int | None], None]  # a case that has ended, its number, and how many there are


async def drill(
    client: Client,
    kubeconfig: Object,
    watches: Sequence[Watch],
    options: Options,
    loaded: Loaded,
    settings: Settings,
    records: list[Record],
    progress: Progress,
) -> None:
    """Fills `records`, so that an interrupted drill has its results too."""
    end = time.monotonic() + (settings.budget or float("inf"))
    scenario, spec = loaded.scenario, loaded.subject.get("spec") or {}
    async with _bench(client, kubeconfig, watches, options, loaded, settings) as bench:
        documents = [*scenario.resource, *(each for edit in scenario.edits for each in edit.apply)]
        alone = not all([(await manifests.locate(client, each)).kind.namespaced for each in documents])
        lanes = asyncio.Semaphore(1 if alone else settings.jobs)

        async def run(case: cases.Case, clean: Sequence[Record], total: int | None) -> None:
            async with lanes:
                record = Record(case.name, settings.journals / f"{case.name}.log")
                if clean and time.monotonic() > end:
                    record.skipped = "the budget was spent"
                elif not clean and any(each.violation for each in records):
                    return
                else:
                    await case_runner.walk(bench, case, clean[0].stages if clean else (), record)
                if clean and not record.skipped:
                    oracles.judge(record, case, clean, scenario, bench.rules)
                records.append(record)
                progress(record, len(records), total)

        async def run_all(some: Sequence[cases.Case], clean: Sequence[Record], total: int | None) -> None:
            try:
                async with asyncio.TaskGroup() as group:
                    for case in some:
                        group.create_task(run(case, clean, total))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        await run_all([cases.Case(name, cases.clean_moves(scenario, spec)) for name in cases.CLEAN], (), None)
        if not any(record.violation for record in records):
            clean = sorted(records, key=lambda record: record.case)
            chosen = _chosen(cases.after(clean[0].stages, scenario, spec, settings.seed), settings.only)
            await run_all(chosen, clean, len(chosen) + len(clean))


def _chosen(known: Sequence[cases.Case], patterns: Sequence[str]) -> list[cases.Case]:
    names = [*cases.CLEAN, *(case.name for case in known)]
    if unknown := [pattern for pattern in patterns if not fnmatch.filter(names, pattern)]:
        raise UsageError(f"--case: there is no case {unknown[0]}. This scenario has: {', '.join(names)}.")
    return [case for case in known if any(fnmatch.fnmatch(case.name, pattern) for pattern in patterns or "*")]


@contextlib.asynccontextmanager
async def _bench(
    client: Client,
    kubeconfig: Object,
    watches: Sequence[Watch],
    options: Options,
    loaded: Loaded,
    settings: Settings,
) -> AsyncIterator[Bench]:
    for crd in crds.of_project(options.project, watches):
        if settings.replace_crds or not await client.get(
            (await manifests.locate(client, crd)).path, metadata_only=True
        ):
            await manifests.install_crd(client, crd)
    for crd in crds.borrowed(options.project, watches):
        if not await client.get((await manifests.locate(client, crd)).path, metadata_only=True):
            await manifests.install_crd(client, crd)
    kind = (await manifests.locate(client, loaded.subject)).kind
    for rival in await heartbeat.find(client) or ():
        if rival.host and kind.with_group in rival.kinds and not (rival.namespaces and kind.namespaced):
            raise UsageError(
                f"The operator {rival.name} on {rival.host} serves {kind.name} in every namespace, and would undo the "
                "faults. Stop it, or start another sandbox: ROLECALL_SANDBOX=FOLDER rolecall sandbox up"
            )
    roomy = dataclasses.replace(options, workers=3 * settings.jobs)
    async with gate.opened(options.project) as guards, runtime.start_engine(watches, roomy) as engine:
        yield Bench(
            client, watches, options, engine, guards, loaded, kubeconfig, settings.prefix, settings.seed, settings.keep
        )
