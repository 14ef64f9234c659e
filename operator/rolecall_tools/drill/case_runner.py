"""Takes one case through its moves, in a namespace of its own, and records it."""

import asyncio
import contextlib
import dataclasses
import random
import secrets
import time
from collections.abc import AsyncIterator, Sequence

from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import ApiError
from rolecall.kube.objects import Key
from rolecall.loop import results
from rolecall.util import aio
from rolecall_tools.drill import checks, comparing, convergence, drift_injection, restoring, snapshot, user_actions
from rolecall_tools.drill.cases import Act, Case, Faults, Move
from rolecall_tools.drill.context import Bench
from rolecall_tools.drill.fault_proxy import Saboteur
from rolecall_tools.drill.operator_under_test import Operator
from rolecall_tools.drill.record import Deed, Record, Snapshot, Stage, Violation
from rolecall_tools.drill.scenario import Oracle, Part

_MUST_STRIKE = ("kill", "api", "hand")


class _Pointless(Exception):
    """The case would test nothing."""


async def walk(bench: Bench, case: Case, clean: Sequence[Stage], record: Record) -> None:
    """It ends at the first violation that shows without a comparison."""
    namespace = f"{bench.prefix}-{case.name}-{secrets.token_hex(3)}"
    manifest = user_actions.namespace_named(namespace)
    await bench.client.apply((await manifests.locate(bench.client, manifest)).path, manifest)
    walker = _Walker(
        bench, case, clean, record, namespace, await manifests.locate(bench.client, bench.loaded.subject, namespace)
    )
    record.note(f"in the namespace {namespace}")
    try:
        async with walker.counting_pods(), checks.witness(bench, namespace) as witness:
            for move in case.moves:
                await walker.make(move, witness)
        if case.name.startswith(_MUST_STRIKE) and not any(stage.faults for stage in record.stages):
            raise _Pointless("there was nothing for its fault to strike")
    except Violation as violation:
        record.violation, record.failed_at = violation, record.stage
    except _Pointless as reason:
        record.skipped = str(reason)
    except (ApiError, UsageError) as error:
        if not clean:
            raise
        # The clean runs got past this, so it is the faults' doing, and no reason to end the other cases.
        record.violation = Violation(Oracle.SAME_END, "the drill could not go on", str(error))
        record.failed_at = record.stage
    finally:
        await walker.operator.stop()
        record.note("the end")
        if not (bench.keep and record.violation):
            await walker.clear()


class _Walker:
    def __init__(self, bench: Bench, case: Case, clean: Sequence[Stage], record: Record, namespace: str, subject: Key):
        self._bench, self._case, self._clean, self._record = bench, case, clean, record
        self._namespace, self._subject = namespace, subject
        self._chance = random.Random(f"{bench.seed} {case.name}")
        self._saboteur = Saboteur(bench.client, bench.guards, bench.roots, record, self._chance, self._kill)
        options = dataclasses.replace(bench.options, namespaces=[namespace], engine=bench.engine, proxy=self._saboteur)
        self.operator = Operator(bench.client, bench.watches, options, subject, self._on_result)
        self._hands = user_actions.Hands(bench, namespace, subject, self.operator)
        self._found: Snapshot = {}

    async def make(self, move: Move, witness: checks.Witness | None) -> None:
        if move.act not in (Act.EDIT_CHILDREN, Act.DELETE_CHILDREN):
            self._begin(move, move.name)
            await (self._restore() if move.act is Act.RESTORE_NAMESPACE else self._act(move))
            await self._wait(move, witness)
            return
        scenario, written = self._bench.loaded.scenario, self._saboteur.written
        left = [Part(each.kind, each.name, each.path) for watch in self._bench.watches for each in watch.leave_fields]
        spared = [*scenario.spare, *scenario.ignore, *left]
        for key in drift_injection.victims(self._saboteur.created & written.keys(), self._found, spared, self._chance):
            stage = self._begin(move, f"{move.name} {key.kind.name} {key.name} by hand")
            if move.act is Act.DELETE_CHILDREN:
                done = "was deleted" if await self._hands.delete(key) else ""
            else:
                field = await self._hands.edit_child(key, written[key], spared, self._chance)
                done = f"got another {field}" if field else ""
            if not done:
                self._record.stages.pop()
                continue
            stage.faults.append(f"{key.kind.name} {key.name} {done}")
            self._record.note(f"FAULT {stage.faults[-1]}")
            for each in list(self.operator.last):
                self.operator.ask(each)
            await self._wait(move, witness)

    def _begin(self, move: Move, name: str) -> Stage:
        authors = dict(self._record.stage.authors) if self._record.stages else {}
        self._record.stages.append(Stage(name, move.like, move.same_route, authors=authors))
        self._record.note(f"STAGE {name}")
        clean = self._clean[move.like] if self._clean and move.like is not None else None
        self._saboteur.faults = Faults(self._case, move, clean)
        return self._record.stage

    async def _restore(self) -> None:
        await self.operator.stop()
        count = await restoring.restore(self._bench, self._namespace, self._settling().wait)
        self._record.stage.faults.append(f"the namespace was deleted, and its {count} objects were created again")
        self._record.note(f"FAULT {self._record.stage.faults[-1]}")
        self.operator.start()

    async def _act(self, move: Move) -> None:
        if move.operator_down:
            await self.operator.stop()
            self._record.stage.faults.append("the operator was down")
        else:
            self.operator.start()
        try:
            if move.act is Act.CREATE:
                await self._hands.create(move.spec)
            elif move.edit:
                await self._hands.edit(move.edit, move.spec)
            elif move.act is Act.SET_SPEC:
                await self._hands.set_spec(move.spec)
            else:
                await self._hands.delete(self._subject)
        except ApiError as error:
            if error.status not in (400, 422) and "typed patch" not in str(error):  # an unknown field gives a 500
                raise
            if move.hold is None or error.status == 500:
                raise UsageError(f"{self._bench.loaded.path}: {move.name}: {error}") from None
            raise _Pointless(f"the API server has refused the bad spec: {error}") from None
        if move.operator_down and move.like is not None:
            self.operator.start()
        if move.act in (Act.DELETE, Act.RECREATE):
            await self._gone()
        if move.act is Act.RECREATE:
            await self._hands.set_spec(move.spec)

    async def _gone(self) -> None:
        waiting = self._settling()
        while await self._bench.client.get(self._subject.path, metadata_only=True):
            state = convergence.said(self.operator.last.get(self._subject))
            await waiting.wait(0.1, [f"{self._subject.kind.name} {self._subject.name} is still there. {state}"])
        self.operator.last.pop(self._subject, None)

    async def _wait(self, move: Move, witness: checks.Witness | None) -> None:
        stage = self._record.stage

        def last() -> results.Result | None:
            return self.operator.last.get(self._subject)

        def verdict_is(state: str) -> bool:
            return isinstance(result := last(), results.Ran) and getattr(result.verdict, state)

        if move.after_changes is not None:
            wanted = move.after_changes
            await self._settling().until(lambda: len(stage.changes) >= wanted or verdict_is("ready"))
        elif move.hold is not None:
            with contextlib.suppress(Violation):  # a bad spec may make a run hang, and the good one must heal that too
                await self._settling().until(lambda: last() is not None)
            end = time.monotonic() + move.hold * bool(stage.changes or not verdict_is("ready"))
            while time.monotonic() < end and not verdict_is("stalled"):
                await asyncio.sleep(0.1)
        elif move.like is not None:
            self._found = await self._settling().settled(rounds=1 if self._clean else 2)
            stage.end = self._found
            self._record.note("settled")
            if move.act is not Act.DELETE:
                await self._check(stage, witness)

    async def _check(self, stage: Stage, witness: checks.Witness | None) -> None:
        bench, hidden = self._bench, self._saboteur.secrets
        resource = await bench.client.request("GET", self._subject.path)
        if bench.loaded.scenario.verify:
            await checks.verify(bench, bench.loaded.scenario.verify, self._namespace, resource, stage.name, hidden)
        if witness:
            news = {"case": self._case.name, "stage": stage.name, "resource": resource}
            stage.testimony = await witness.ask(news, hidden)
            self._record.note(f"the witness says {stage.testimony}")
            if problem := stage.testimony.get("problem"):
                raise Violation(Oracle.WITNESS, "the witness has seen a problem", str(problem))

    def _settling(self) -> convergence.Settling:
        return convergence.Settling(self._bench, self.operator, self._record, self._look)

    async def _look(self) -> Snapshot:
        bench = self._bench
        bench.kinds.update(key.kind for key in (*self._saboteur.written, *self.operator.last))
        found = await snapshot.snapshot(bench.client, self._namespace, bench.kinds, self._elsewhere())
        return await asyncio.to_thread(comparing.portable, found, self._namespace, self._saboteur.secrets)

    def _elsewhere(self) -> list[Key]:
        return [key for key in {self._subject, *self._saboteur.written} if key.namespace != self._namespace]

    async def clear(self) -> None:
        await self._hands.clear(key for key in self._saboteur.created if key.namespace != self._namespace)

    @contextlib.asynccontextmanager
    async def counting_pods(self) -> AsyncIterator[None]:
        """Those that Kubernetes makes, since a restart that nobody asked for shows nowhere else."""
        client, path = self._bench.client, snapshot.POD.path(self._namespace)

        async def count(since: str) -> None:
            while True:
                async for change, pod in client.watch_metadata(path, since):
                    since = pod["resourceVersion"]
                    if change == "ADDED" and pod.get("generateName"):
                        self._record.stage.deeds[Deed("created", "Pod", "*")] += 1
                        self._record.note(f"Pod {pod['name']} appears")

        counter = asyncio.create_task(count(await client.current_version(path)))
        try:
            yield
            if counter.done():
                counter.result()
        finally:
            await aio.cancel(counter)

    def _kill(self) -> None:
        self.operator.kill()

    def _on_result(self, key: Key, result: results.Result) -> bool:
        was_disturbed = key in self._saboteur.disturbed
        self._saboteur.disturbed.discard(key)
        self._record.note(f"{key.kind.name} {key.name}: {convergence.said(result)}")
        if results.has_failed(result) and not was_disturbed:
            self._record.stage.stumbles.append(convergence.said(result))
        return was_disturbed
