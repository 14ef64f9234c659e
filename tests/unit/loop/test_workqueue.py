import asyncio

from hypothesis import given
from hypothesis import strategies as st

from rolecall.loop import requeue
from rolecall.loop.workqueue import Priority, WorkQueue


def take_now(queue):
    """The key that a free worker would get, or None if it would wait."""

    async def attempt():
        queue._changed = asyncio.Event()  # an Event belongs to one loop
        task = asyncio.create_task(queue.take())
        await asyncio.sleep(0)
        return task.result()[0] if task.done() else None

    return asyncio.run(attempt())


def drain(queue):
    order = []
    while (key := take_now(queue)) is not None:
        order.append(key)
        queue.done(key)
    return order


def test_edits_and_retries_go_before_periodic_checks_and_duplicates_merge():
    queue = WorkQueue(2)
    for key, lane in zip("abcdcb", (2, 2, 0, 1, 2, 0), strict=True):
        queue.add(key, Priority(lane), "")
    assert drain(queue) == list("cbda")


def test_retries_leave_a_worker_free():
    queue = WorkQueue(2)
    for key in "ab":
        queue.add(key, Priority.RETRY, "")
    assert (take_now(queue), take_now(queue)) == ("a", None)
    queue.add("c", Priority.PERIODIC, "")
    assert take_now(queue) == "c"


def test_a_stream_of_edits_starves_no_periodic_check():
    queue = WorkQueue(1)
    queue.add("periodic", Priority.PERIODIC, "")
    for number in range(30):
        queue.add(number, Priority.CHANGE, "")
    assert drain(queue).index("periodic") == 8


@given(st.lists(st.tuples(st.sampled_from(["add", "take", "done"]), st.sampled_from("abc"), st.sampled_from(Priority))))
def test_no_resource_runs_twice_at_once_and_no_trigger_is_lost(steps):
    queue, running, asked = WorkQueue(3), set(), set()
    for action, key, lane in steps:
        if action == "add":
            queue.add(key, lane, "")
            asked.add(key)
        elif action == "take" and (taken := take_now(queue)):
            assert taken not in running
            running.add(taken)
            asked.remove(taken)
        elif action == "done" and key in running:
            running.remove(key)
            queue.done(key)
    for key in running:
        queue.done(key)
    assert sorted(drain(queue)) == sorted(asked)


def test_backoff_doubles_with_jitter_up_to_five_minutes():
    for failures, longest in ((1, 1), (2, 2), (5, 16), (10, 300), (10**6, 300)):
        delays = {requeue.backoff(failures) for _ in range(20)}
        assert len(delays) > 1 and all(0.8 * longest <= delay <= longest for delay in delays)
