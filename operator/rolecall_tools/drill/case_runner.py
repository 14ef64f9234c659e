"""Runs the actions of one case, in a namespace of its own, and records what happens."""

import asyncio
import contextlib
import dataclasses
import json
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
from rolecall_tools.drill.cases import Action, ActionType, Case, PendingFaults
from rolecall_tools.drill.context import DrillContext
from rolecall_tools.drill.fault_proxy import FaultInjectingProxy
from rolecall_tools.drill.operator_under_test import OperatorUnderTest
from rolecall_tools.drill.record import CaseRecord, Mutation, Snapshot, Stage, Unmasked, Violation
from rolecall_tools.drill.scenario import ObjectFilter, Oracle

_MUST_INJECT = ("kill", "api", "hand")  # cases with these name prefixes are skipped if no fault was injected


class _CaseNotApplicable(Exception):
    """The case would test nothing in this scenario, so it is reported as skipped."""


async def run_case(context: DrillContext, case: Case, clean: Sequence[Stage], record: CaseRecord) -> None:
    """Runs a case and fills `record`. `clean` has the stages of the clean run, and is empty during that run.

    Stops at the first violation that needs no comparison with the clean runs. oracles.py finds the others later.
    """
    namespace = f"{context.prefix}-{case.name}-{secrets.token_hex(3)}"
    manifest = user_actions.namespace_named(namespace)
    await context.client.apply((await manifests.locate(context.client, manifest)).path, manifest)
    runner = _CaseRunner(
        context,
        case,
        clean,
        record,
        namespace,
        await manifests.locate(context.client, context.loaded.subject, namespace),
    )
    record.log(f"in the namespace {namespace}")
    try:
        async with runner.counting_pods(), checks.witness(context, namespace) as witness:
            for action in case.actions:
                await runner.perform(action, witness)
        if case.name.startswith(_MUST_INJECT) and not any(stage.faults for stage in record.stages):
            raise _CaseNotApplicable("there was nowhere to inject its fault")
    except Violation as violation:
        record.violation, record.failed_at = violation, record.stage
    except _CaseNotApplicable as reason:
        record.skipped = str(reason)
    except (ApiError, UsageError) as error:
        if not clean:
            raise
        # The clean runs had no such error, so the faults caused it. Fail this case, and let the others continue.
        record.violation = Violation(Oracle.SAME_END, "an error stopped this case", str(error))
        record.failed_at = record.stage
    finally:
        await runner.operator.stop()
        record.log("case finished")
        if not (context.keep and record.violation):
            await runner.clean_up()


class _CaseRunner:
    def __init__(
        self,
        context: DrillContext,
        case: Case,
        clean: Sequence[Stage],
        record: CaseRecord,
        namespace: str,
        subject: Key,
    ):
        self._context, self._case, self._clean, self._record = context, case, clean, record
        self._namespace, self._subject = namespace, subject
        self._rng = random.Random(f"{context.seed} {case.name}")
        self._proxy = FaultInjectingProxy(
            context.client, context.observers, context.roots, record, self._rng, self._kill
        )
        options = dataclasses.replace(context.options, namespaces=[namespace], engine=context.engine, proxy=self._proxy)
        self.operator = OperatorUnderTest(context.client, context.watches, options, subject, self._on_result)
        self._user = user_actions.UserActions(context, namespace, subject, self.operator)
        self._last_snapshot: Snapshot = {}
        self._last_unmasked: Unmasked | None = None

    async def perform(self, action: Action, witness: checks.Witness | None) -> None:
        """Performs an action as a new stage, and waits for it.

        A hand edit or delete takes one stage for each object.
        """
        if action.type not in (ActionType.EDIT_CHILDREN, ActionType.DELETE_CHILDREN):
            self._begin_stage(action, action.name)
            await (self._restore() if action.type is ActionType.RESTORE_NAMESPACE else self._apply(action))
            await self._wait(action, witness)
            return
        scenario, written = self._context.loaded.scenario, self._proxy.written
        leave_fields = [
            ObjectFilter(each.kind, each.name, each.path)
            for watch in self._context.watches
            for each in watch.leave_fields
        ]
        excluded = [*scenario.spare, *scenario.ignore, *leave_fields]
        for key in drift_injection.choose_targets(
            self._proxy.created & written.keys(), self._last_snapshot, excluded, self._rng
        ):
            stage = self._begin_stage(action, f"{action.name} {key.kind.name} {key.name} by hand")
            if action.type is ActionType.DELETE_CHILDREN:
                what_happened = "was deleted" if await self._user.delete(key) else ""
            else:
                field = await self._user.edit_child(key, written[key], excluded, self._rng)
                what_happened = f"had its {field} changed" if field else ""
            if not what_happened:
                self._record.stages.pop()
                continue
            stage.faults.append(f"{key.kind.name} {key.name} {what_happened}")
            self._record.log(f"FAULT {stage.faults[-1]}")
            for each in list(self.operator.last):
                self.operator.enqueue(each)
            await self._wait(action, witness)

    def _begin_stage(self, action: Action, name: str) -> Stage:
        last_writers = dict(self._record.stage.last_writers) if self._record.stages else {}
        self._record.stages.append(Stage(name, action.clean_index, action.same_route, last_writers=last_writers))
        self._record.log(f"STAGE {name}")
        clean = self._clean[action.clean_index] if self._clean and action.clean_index is not None else None
        self._proxy.faults = PendingFaults(self._case, action, clean)
        return self._record.stage

    async def _restore(self) -> None:
        await self.operator.stop()
        count = await restoring.restore(self._context, self._namespace, self._waiter().wait)
        self._record.stage.faults.append(f"the namespace was deleted, and its {count} objects were created again")
        self._record.log(f"FAULT {self._record.stage.faults[-1]}")
        self.operator.start()

    async def _apply(self, action: Action) -> None:
        if action.operator_down:
            await self.operator.stop()
            self._record.stage.faults.append("the operator was down")
        else:
            self.operator.start()
        try:
            if action.type is ActionType.CREATE:
                await self._user.create(action.spec)
            elif action.edit:
                await self._user.edit(action.edit, action.spec)
            elif action.type is ActionType.SET_SPEC:
                await self._user.set_spec(action.spec)
            else:
                await self._user.delete(self._subject)
        except ApiError as error:
            if error.status not in (400, 422) and "typed patch" not in str(error):  # an unknown field gives a 500
                raise
            if action.hold is None or error.status == 500:
                raise UsageError(f"{self._context.loaded.path}: {action.name}: {error}") from None
            raise _CaseNotApplicable(f"the API server refused the bad spec: {error}") from None
        if action.operator_down and action.clean_index is not None:
            self.operator.start()
        if action.type in (ActionType.DELETE, ActionType.RECREATE):
            await self._wait_until_deleted()
        if action.type is ActionType.RECREATE:
            await self._user.set_spec(action.spec)

    async def _wait_until_deleted(self) -> None:
        waiter = self._waiter()
        while await self._context.client.get(self._subject.path, metadata_only=True):
            state = convergence.describe(self.operator.last.get(self._subject))
            await waiter.wait(
                0.1, [f"{self._subject.kind.name} {self._subject.name} has not been deleted yet. {state}"]
            )
        self.operator.last.pop(self._subject, None)

    async def _wait(self, action: Action, witness: checks.Witness | None) -> None:
        """Waits until the next action may start. See `Action`."""
        stage = self._record.stage

        def last() -> results.Result | None:
            return self.operator.last.get(self._subject)

        def verdict_is(state: str) -> bool:
            return isinstance(result := last(), results.Ran) and getattr(result.verdict, state)

        if action.after_changes is not None:
            wanted = action.after_changes
            await self._waiter().until(lambda: len(stage.changes) >= wanted or verdict_is("ready"))
        elif action.hold is not None:
            with contextlib.suppress(Violation):  # a bad spec may hang the run; the good spec must fix that too
                await self._waiter().until(lambda: last() is not None)
            deadline = time.monotonic() + action.hold * bool(stage.changes or not verdict_is("ready"))
            while time.monotonic() < deadline and not verdict_is("stalled"):
                await asyncio.sleep(0.1)
        elif action.clean_index is not None:
            self._last_snapshot = await self._waiter().wait_until_stable(rounds=1 if self._clean else 2)
            stage.final_state, stage.unmasked_state = self._last_snapshot, self._last_unmasked
            self._record.log("settled")
            if action.type is not ActionType.DELETE:
                await self._check(stage, witness)

    async def _check(self, stage: Stage, witness: checks.Witness | None) -> None:
        """Runs the scenario's `verify` playbook, and asks its witness."""
        context, known_secrets = self._context, self._proxy.secrets
        resource = await context.client.request("GET", self._subject.path)
        if context.loaded.scenario.verify:
            await checks.verify(
                context, context.loaded.scenario.verify, self._namespace, resource, stage.name, known_secrets
            )
        if witness:
            message = {"case": self._case.name, "stage": stage.name, "resource": resource}
            stage.witness_reply = await witness.ask(message, known_secrets)
            self._record.log(f"the witness replied {json.dumps(stage.witness_reply)}")
            if problem := stage.witness_reply.get("problem"):
                raise Violation(Oracle.WITNESS, "the witness reported a problem", str(problem))

    def _waiter(self) -> convergence.ConvergenceWaiter:
        return convergence.ConvergenceWaiter(self._context, self.operator, self._record, self._take_snapshot)

    async def _take_snapshot(self) -> Snapshot:
        context = self._context
        context.kinds.update(key.kind for key in (*self._proxy.written, *self.operator.last))
        found = await snapshot.snapshot(context.client, self._namespace, context.kinds, self._keys_outside_namespace())
        self._last_unmasked = Unmasked(self._namespace, found)
        return await asyncio.to_thread(comparing.normalized, found, self._namespace, self._proxy.secrets)

    def _keys_outside_namespace(self) -> list[Key]:
        return [key for key in {self._subject, *self._proxy.written} if key.namespace != self._namespace]

    async def clean_up(self) -> None:
        await self._user.clean_up(key for key in self._proxy.created if key.namespace != self._namespace)

    @contextlib.asynccontextmanager
    async def counting_pods(self) -> AsyncIterator[None]:
        """Records each pod that a workload controller creates, because an unwanted restart shows nowhere else."""
        client, path = self._context.client, snapshot.POD.path(self._namespace)

        async def count(since: str) -> None:
            while True:
                async for change, pod in client.watch_metadata(path, since):
                    since = pod["resourceVersion"]
                    if change == "ADDED" and pod.get("generateName"):
                        self._record.stage.mutations[Mutation("created", "Pod", "*")] += 1
                        self._record.log(f"Pod {pod['name']} was created")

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
        """Records the result of a run, and returns whether the drill injected a fault into it."""
        was_faulted = key in self._proxy.faulted
        self._proxy.faulted.discard(key)
        self._record.log(f"{key.kind.name} {key.name}: {convergence.describe(result)}")
        if results.has_failed(result) and not was_faulted:
            self._record.stage.failed_runs.append(convergence.describe(result))
        return was_faulted
