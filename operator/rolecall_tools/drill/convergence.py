"""Waits until a case's resources have converged, and sees whether they then stay put."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from rolecall.loop import results
from rolecall_tools.drill import comparing, snapshot
from rolecall_tools.drill.context import Bench
from rolecall_tools.drill.operator_under_test import Operator
from rolecall_tools.drill.record import Record, Snapshot, Violation
from rolecall_tools.drill.scenario import Oracle

_MOST_RESTLESS = 4
_GLANCE, _LOOK = 0.05, 0.5


def said(result: results.Result | None) -> str:
    if isinstance(result, results.Ran):
        return f"{result.verdict.reason}: {result.verdict.message}"
    return f"not run, as {result.why}" if isinstance(result, results.Skipped) else str(result or "no run has ended")


class Settling:
    def __init__(self, bench: Bench, operator: Operator, record: Record, look: Callable[[], Awaitable[Snapshot]]):
        self._bench, self._operator, self._record, self._look = bench, operator, record, look
        self._faults, self._since = 0, time.monotonic()

    async def settled(self, rounds: int) -> Snapshot:
        """After so many rounds of runs in a row that have changed nothing. Raises Violation."""
        stage, quiet, restless = self._record.stage, 0, 0
        found = await self._converged()
        while quiet < rounds:
            changes, faults, earlier = len(stage.changes), len(stage.faults), found
            for key in list(self._operator.last):
                self._operator.ask(key)
            found = await self._converged()
            moved = comparing.moved(earlier, found, self._bench.rules)
            stage.late += stage.changes[changes:] if len(stage.faults) == faults else []
            if len(stage.faults) > faults:
                quiet = restless = 0
            elif not moved and len(stage.changes) == changes:
                quiet += 1
            elif (restless := restless + 1) < _MOST_RESTLESS:
                quiet = 0
            elif Oracle.STAYS_PUT in self._bench.loaded.scenario.skip:
                break
            else:
                lines = [f"{point} changes something" for point in dict.fromkeys(stage.changes[changes:])]
                lines += [f"{each.kind} {each.name}: {each.text}" for each in moved]
                raise Violation(Oracle.STAYS_PUT, "it is Ready, and each further run changes it", "\n".join(lines))
        return found

    async def until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self.wait(_GLANCE, self._unready())

    async def _converged(self) -> Snapshot:
        while True:
            await self.until(lambda: not self._unready())
            activity = len(self._record.stage.changes)
            found = await self._look()
            if unfinished := snapshot.unfinished(found, self._bench.kinds):
                await self.wait(_LOOK, unfinished)
            elif not self._unready() and activity == len(self._record.stage.changes):
                return found

    def _unready(self) -> list[str]:
        return [
            f"{key.kind.name} {key.name}: {said(result)}"
            for key, result in self._operator.last.items()
            if not (isinstance(result, results.Ran) and result.verdict.ready)
            and not (isinstance(result, results.Skipped) and result is not results.SKIPPED_PAUSED)
        ]

    async def wait(self, seconds: float, reasons: list[str]) -> None:
        """The time counts from the last fault."""
        self._operator.check()
        stage, timeout = self._record.stage, self._bench.loaded.scenario.timeout
        if len(stage.faults) != self._faults:
            self._faults, self._since = len(stage.faults), time.monotonic()
        if time.monotonic() > self._since + timeout:
            raise Violation(Oracle.CONVERGES, f"it has not converged after {timeout:g}s", "\n".join(reasons))
        await asyncio.sleep(seconds)
