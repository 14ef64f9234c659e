"""Waits until the resources of a case have converged, and checks that further runs change nothing."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from rolecall.loop import results
from rolecall_tools.drill import comparing, snapshot
from rolecall_tools.drill.context import DrillContext
from rolecall_tools.drill.operator_under_test import OperatorUnderTest
from rolecall_tools.drill.record import CaseRecord, Snapshot, Violation
from rolecall_tools.drill.scenario import Oracle

_MAX_CHANGING_ROUNDS = 4
_POLL_SECONDS, _SNAPSHOT_POLL_SECONDS = 0.05, 0.5


def describe(result: results.Result | None) -> str:
    if isinstance(result, results.Ran):
        return f"{result.verdict.reason}: {result.verdict.message}"
    return f"not run, as {result.why}" if isinstance(result, results.Skipped) else str(result or "no run has finished")


class ConvergenceWaiter:
    def __init__(
        self,
        context: DrillContext,
        operator: OperatorUnderTest,
        record: CaseRecord,
        take_snapshot: Callable[[], Awaitable[Snapshot]],
    ):
        self._context, self._operator, self._record, self._take_snapshot = context, operator, record, take_snapshot
        self._faults, self._since = 0, time.monotonic()

    async def wait_until_stable(self, rounds: int) -> Snapshot:
        """Reconciles all resources until `rounds` rounds in a row change nothing, and returns the final state.

        Raises Violation if they do not converge in time, or keep changing.
        """
        stage, quiet_rounds, changing_rounds = self._record.stage, 0, 0
        found = await self._converged()
        while quiet_rounds < rounds:
            changes, faults, earlier = len(stage.changes), len(stage.faults), found
            for key in list(self._operator.last):
                self._operator.enqueue(key)
            found = await self._converged()
            differences = comparing.changes_between(earlier, found, self._context.rules)
            stage.late_changes += stage.changes[changes:] if len(stage.faults) == faults else []
            if len(stage.faults) > faults:
                quiet_rounds = changing_rounds = 0
            elif not differences and len(stage.changes) == changes:
                quiet_rounds += 1
            elif (changing_rounds := changing_rounds + 1) < _MAX_CHANGING_ROUNDS:
                quiet_rounds = 0
            elif Oracle.STAYS_PUT in self._context.loaded.scenario.skip:
                break
            else:
                lines = [f"{point} changes something" for point in dict.fromkeys(stage.changes[changes:])]
                lines += [f"{each.kind} {each.name}: {each.text}" for each in differences]
                raise Violation(Oracle.STAYS_PUT, "it is Ready, but every run changes it again", "\n".join(lines))
        return found

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self.wait(_POLL_SECONDS, self._unready())

    async def _converged(self) -> Snapshot:
        """Waits until all resources are Ready and their workloads have rolled out, and returns a snapshot."""
        while True:
            await self.until(lambda: not self._unready())
            changes_before = len(self._record.stage.changes)
            found = await self._take_snapshot()
            if unfinished := snapshot.unfinished(found, self._context.kinds):
                await self.wait(_SNAPSHOT_POLL_SECONDS, unfinished)
            elif not self._unready() and changes_before == len(self._record.stage.changes):
                return found

    def _unready(self) -> list[str]:
        return [
            f"{key.kind.name} {key.name}: {describe(result)}"
            for key, result in self._operator.last.items()
            if not (isinstance(result, results.Ran) and result.verdict.ready)
            and not (isinstance(result, results.Skipped) and result is not results.SKIPPED_PAUSED)
        ]

    async def wait(self, seconds: float, reasons: list[str]) -> None:
        """Sleeps, or raises Violation with these reasons once the timeout has passed.

        Each fault restarts the timeout.
        """
        self._operator.raise_if_crashed()
        stage, timeout = self._record.stage, self._context.loaded.scenario.timeout
        if len(stage.faults) != self._faults:
            self._faults, self._since = len(stage.faults), time.monotonic()
        if time.monotonic() > self._since + timeout:
            raise Violation(Oracle.CONVERGES, f"it did not converge within {timeout:g}s", "\n".join(reasons))
        await asyncio.sleep(seconds)
