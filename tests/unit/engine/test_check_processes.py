"""The processes that make the calls of checks, with modules that keep connections, hang, crash or are edited."""

import asyncio
import contextlib
import os
import textwrap

import psutil
import pytest

from rolecall.config import ansible_core
from rolecall.engine.checks.check import Check, Difference, Module, difference
from rolecall.engine.checks.processes import ProcessEnded, Processes
from rolecall.engine.workspace import Workspace
from tests.support.waiting import eventually

KEEPS_CONNECTIONS = """
    import os, pathlib, time

    def check_answers(arguments, environment):
        log = pathlib.Path(environment["LOG"])
        log.write_text(log.read_text() + "connected ")
        try:
            for _ in range(arguments.get("calls", 1000)):
                time.sleep(arguments.get("sleep", 0))
                if arguments.get("crash"):
                    os._exit(1)
                yield {"value": {1: (2,)}}
            raise ConnectionResetError("closed by the server")
        finally:
            log.write_text(log.read_text() + "closed ")
"""


@pytest.fixture
def run(tmp_path):
    """Runs a scenario, which gets a function that sets a check up. Returns what the module has logged."""

    async def main(source, scenario):
        (tmp_path / "work").mkdir()
        (file := tmp_path / "module.py").write_text(textwrap.dedent(source))
        (log := tmp_path / "log").touch()
        async with contextlib.aclosing(Processes(Workspace(tmp_path / "work", tmp_path), 2**30)) as processes:

            def calling(timeout=60, **args):
                module = Module("module", str(file), (), ())
                check = Check("name", module, args, {"LOG": str(log)}, {"value": {"1": [2]}}, True, 1, timeout)
                return processes.calling(check, ansible_core.current(), {}, {})

            await scenario(calling)
        return log.read_text()

    return lambda source, scenario: asyncio.run(main(source, scenario))


def test_connections_are_kept_and_one_that_the_server_has_closed_is_no_difference(run, tmp_path):
    async def scenario(calling):
        with calling(calls=3) as call:
            assert [await call() for _ in range(5)] == [None] * 5
        await asyncio.to_thread(eventually, lambda: (tmp_path / "log").read_text().count("closed") == 2)

    assert run(KEEPS_CONNECTIONS, scenario) == "connected closed connected closed "


def test_a_server_that_refuses_a_new_connection_too_is_a_failure(run):
    async def scenario(calling):
        with calling(calls=0) as call:
            assert await call() == Difference(failure="closed by the server")

    run(KEEPS_CONNECTIONS, scenario)


def test_many_calls_that_hang_delay_no_other(run):
    async def scenario(calling):
        with contextlib.ExitStack() as stack, calling() as call:
            hanging = [asyncio.ensure_future(stack.enter_context(calling(sleep=600))()) for _ in range(100)]
            assert await call() is await call() is None
            assert not any(each.done() for each in hanging)
            for each in hanging:
                each.cancel()

    run(KEEPS_CONNECTIONS, scenario)


def test_a_process_that_dies_or_whose_module_is_edited_is_replaced(run, tmp_path):
    async def scenario(calling):
        with calling(crash=True) as call, pytest.raises(ProcessEnded):
            await call()
        with calling() as call:
            assert await call() is None
        (tmp_path / "module.py").write_text("def check_answers(*_):\n    yield {'value': 2}")
        with calling() as call, pytest.raises(ProcessEnded):
            await call()
        with calling() as call:
            assert await call() == Difference("value")

    run(KEEPS_CONNECTIONS, scenario)


def test_a_fork_that_hangs_is_killed_with_all_that_it_has_started(run, tmp_path):
    source = """
        import os, subprocess
        if __name__ == "__main__":
            subprocess.run(["sh", "-c", '(setsid sleep 600 & echo $! > "$LOG"); sleep 600'])
    """

    async def scenario(calling):
        with calling() as call:
            waiting = asyncio.ensure_future(call())
            sleeper = psutil.Process(int(await asyncio.to_thread(eventually, (tmp_path / "log").read_text)))
            waiting.cancel()
        await asyncio.to_thread(eventually, lambda: not sleeper.is_running() or sleeper.status() == "zombie")
        with calling(timeout=0.1) as call:
            assert await call() == Difference(failure="it did not answer within 0.1s")

    run(source, scenario)


@pytest.mark.parametrize(
    ("source", "failure"),
    [
        ("import no_such_library", "ModuleNotFoundError: No module named 'no_such_library'"),
        ("print('{')", "JSONDecodeError"),
        ("pass", "it ended without a result"),
        ("from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({})", "set check_mode: false"),
        (f"raise ValueError('{os.urandom(4000).hex()}')", "(left out for its length)"),
    ],
    ids=range(5),
)
def test_a_module_that_cannot_answer_says_why(run, source, failure):
    async def scenario(calling):
        with calling() as call:
            assert failure in (await call()).failure

    run(source, scenario)


@pytest.mark.parametrize(
    ("expected", "result", "found"),
    [
        ({"a.0.b": 1}, {"a": [{"b": 1, "c": 2}], "d": 3}, None),
        ({"a.0.b": None}, {"a": []}, Difference("a.0.b")),
        ({"a": {"b": {"c": 1, "d": 2}}}, {"a": {"b": {"c": 1, "d": 3}}}, Difference("a.b.d")),
        ({"a": {"b": 1}}, {"a": {"b": 1, "new": 2}}, Difference("a")),
        ({"data.ca.crt": "x"}, {"data": {"ca": 1, "ca.crt": "x"}}, None),
        ({"a": {"ignored": 1, "b": 1}}, {"a": {"ignored": 2, "b": 1}}, None),
        ({"a": {"ignored": 1, "b": 1}}, {"a": {"ignored": 2, "b": 2}}, Difference("a.b")),
        ({"status": -1}, {"status": -1, "failed": True, "msg": "refused"}, None),
        ({"status": 200}, {"status": -1, "failed": True, "msg": "refused"}, Difference("status", "refused")),
    ],
)
def test_only_the_expected_values_are_compared(expected, result, found):
    assert difference(Check("name", None, {}, {}, expected, True, 1, 1, ["a.ignored"]), result) == found
