"""The loop's wiring, with the real queue, controller and listeners, and a scripted reconciler in place of roles."""

import asyncio
import contextlib
import dataclasses
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from prometheus_client import REGISTRY

from rolecall.config.watch import Watch
from rolecall.kube.objects import Key, Kind
from rolecall.loop import manager, requeue, results
from rolecall.loop.options import Options
from rolecall.loop.workqueue import Priority
from rolecall.run.outcome import Failure, Fault, Outcome, Report
from rolecall.status import conditions

NATIVE, SDK = (Kind("example.com", "v1", name, f"{name.lower()}s", True) for name in ("Native", "Sdk"))
WATCHES = {
    kind: Watch(group=kind.group, version="v1", kind=kind.name, role="unused", profile=kind.name.lower())
    for kind in (NATIVE, SDK)
}
A, B, C = (Key(NATIVE, "ns", name) for name in "abc")
OF_SDK = Key(SDK, "ns", "a")


def ran(failure=None, **report):
    outcome = Outcome(Report(**report), failure and Failure(Fault.TASK, failure))
    return results.Ran(outcome, conditions.evaluate(outcome, False))


class Loop:
    """Each reconcile waits until the test gives it a result with `finish`."""

    def __init__(self, monkeypatch, **options):
        self.active, self.forgotten, self.finished = {}, [], asyncio.Queue()
        monkeypatch.setattr(manager.runtime, "start_executor", self._start_executor)
        monkeypatch.setattr(manager, "Reconciler", lambda *_: self)
        options = Options(Path(), **{"workers": 2} | options)
        self.manager = manager.Manager(
            None, list(WATCHES.values()), options, lambda *both: self.finished.put_nowait(both)
        )
        self.controller = self.manager.controller
        self.controller.watches |= WATCHES

    @contextlib.asynccontextmanager
    async def _start_executor(self, client, watches, options, dependents, has_turn):
        self.has_turn = has_turn
        yield SimpleNamespace(overlay=self, proxy=None, engine=SimpleNamespace(new_check_processes=mock.AsyncMock))

    async def follow(self, on_change):
        self.overlay_changed = on_change

    async def reconcile(self, watch, key, cause, was_edited):
        self.active[key] = SimpleNamespace(cause=cause, result=asyncio.get_running_loop().create_future())
        try:
            return await self.active[key].result
        finally:
            del self.active[key]

    def forget(self, watch, key):
        self.forgotten.append(key)

    async def start(self, *keys):
        for key in keys:
            self.controller.enqueue(key, Priority.CHANGE, "an edit")
        await settle()

    async def finish(self, key, result):
        future = self.active[key].result
        future.set_exception(result) if isinstance(result, Exception) else future.set_result(result)
        assert await self.finished.get() == (key, result)
        await settle()

    def causes(self):
        return {key: run.cause for key, run in self.active.items()}


async def settle():
    """Lets every task run that does not wait for a timer."""
    for _ in range(20):
        await asyncio.sleep(0)


@pytest.fixture
def in_loop(monkeypatch):
    def run(scenario, **options):
        async def main():
            loop = Loop(monkeypatch, **options)
            async with asyncio.timeout(30), loop.manager.running():
                await scenario(loop)
            assert not loop.active

        asyncio.run(main())

    return run


def test_workers_are_limited_and_edits_during_a_run_cause_one_more(in_loop):
    async def scenario(loop):
        await loop.start(A, B, C)
        await loop.start(A, A)
        assert loop.active.keys() == {A, B}
        await loop.finish(B, ran())
        assert loop.active.keys() == {A, C}
        await loop.finish(A, ran())
        await loop.finish(A, ran())
        assert loop.active.keys() == {C}

    in_loop(scenario)


def test_the_limit_of_one_watch_leaves_workers_to_the_others(in_loop):
    async def scenario(loop):
        await loop.start(A, B, OF_SDK)
        assert loop.active.keys() == {A, OF_SDK}

    in_loop(scenario, workers=3, workers_by_watch=[1, None])


def test_an_error_is_retried_with_a_growing_backoff_that_success_resets(in_loop, monkeypatch):
    failures = []
    monkeypatch.setattr(requeue, "backoff", lambda count: failures.append(count) or 0)

    async def scenario(loop):
        await loop.start(A)
        await loop.finish(A, KeyError("planted"))
        assert loop.causes() == {A: "a retry"}
        await loop.finish(A, ran("no"))
        await loop.finish(A, ran())
        await loop.start(A)
        await loop.finish(A, ran("no"))
        assert failures == [1, 2, 1]

    in_loop(scenario)


def test_a_turn_survives_a_failed_run_and_passes_on_when_its_holder_stalls(in_loop):
    async def scenario(loop):
        await loop.start(A, B)
        await loop.finish(A, ran(ready=False, wants_turn=True))
        await loop.finish(B, ran(ready=False, wants_turn=True))
        assert loop.causes() == {A: "its turn"}
        await loop.finish(A, ran("no"))
        assert (loop.has_turn(A), loop.has_turn(B)) == (True, False)
        await loop.start(A)
        await loop.finish(A, ran(ready=False, stalled=True, wants_turn=True))
        assert loop.causes() == {B: "its turn"} and loop.has_turn(B) and not loop.has_turn(A)

    in_loop(scenario, max_rolling=1)


def test_a_new_overlay_runs_every_resource_that_still_exists(in_loop):
    async def scenario(loop):
        await loop.start(A, B, C)
        for key, result in ((A, ran()), (B, results.SKIPPED_GONE), (C, results.SKIPPED_PAUSED)):
            await loop.finish(key, result)
        loop.overlay_changed()
        await settle()
        assert loop.causes() == dict.fromkeys((A, C), "a change to the overlay") and loop.forgotten == [B]

    in_loop(scenario, workers=3)


def test_a_cancelled_run_reports_nothing_and_frees_its_worker(in_loop):
    async def scenario(loop):
        await loop.start(A, B)
        loop.controller.cancel_run(A)
        await settle()
        assert loop.active.keys() == {B} and loop.finished.empty()

    in_loop(scenario, workers=1)


def test_only_an_sdk_watch_has_sdk_metrics_and_gauges_end_with_the_loop(in_loop):
    ready = ("rolecall_resource_ready", {"kind": "Native", "resource_namespace": "ns", "resource_name": "a"})

    def successes(kind):
        labels = {"GVK": f"example.com/v1, Kind={kind.name}", "result": "succeeded"}
        return REGISTRY.get_sample_value("ansible_operator_reconcile_result", labels) or 0

    async def scenario(loop):
        before = successes(SDK)
        await loop.start(A, OF_SDK)
        assert REGISTRY.get_sample_value("rolecall_busy_workers") == 2
        await loop.finish(A, ran())
        await loop.finish(OF_SDK, ran())
        assert (successes(NATIVE), successes(SDK), REGISTRY.get_sample_value(*ready)) == (0, before + 1, 1)

    in_loop(scenario)
    assert REGISTRY.get_sample_value(*ready) is None


@pytest.mark.parametrize(
    ("result", "period", "expected"),
    [
        (ran(), 600, (600, Priority.PERIODIC)),
        (ran(), None, None),
        (ran(ready=False), 600, (30, Priority.PERIODIC)),
        (ran(ready=False, stalled=True), 600, (600, Priority.PERIODIC)),
        (dataclasses.replace(ran("no"), has_hook_due=True), 600, (1, Priority.RETRY)),
        (ran(ready=False, requeue_after=90), 600, (90, Priority.CHANGE)),
        (ran(requeue_after=90), 600, (90, Priority.CHANGE)),
        (ran(requeue_after=900), 600, (600, Priority.PERIODIC)),
        (ran(requeue_after=900), None, (900, Priority.CHANGE)),
        (ran("no"), 600, (300, Priority.RETRY)),
        (ran("no", requeue_after=0.01), 600, (5, Priority.RETRY)),
        (results.SKIPPED_PAUSED, 600, None),
    ],
)
def test_the_timer_that_follows_a_result(result, period, expected, monkeypatch):
    monkeypatch.setattr(requeue.random, "uniform", lambda low, high: high)
    timer = requeue.after(result, 20, period)
    assert (timer and timer[:2]) == expected
