"""Every YAML reader refuses alias bombs, SIGTERM ends a command, and a run's output is limited."""

import json
import signal
import subprocess
import sys
import threading

import pytest
import yaml

from plugins.filter.helm_release import helm_objects
from plugins.filter.pod_size import pod_size_problems
from plugins.plugin_utils.stack import components
from rolecall.config import project, watches_file
from rolecall.engine.job import DataUsage
from rolecall.engine.output import OutputLimiter
from rolecall.errors import UsageError
from rolecall.kube import manifests
from rolecall.kube.client import ApiError
from rolecall.kube.credentials import Credentials
from rolecall.overlay import syntax_check
from rolecall.proxy import bodies
from rolecall.run.redaction import Secrets
from rolecall.run.task_results import TaskResults
from rolecall.util import safe_yaml
from rolecall.util.mask import MASK
from rolecall_tools.drill import scenario
from rolecall_tools.scaffold import charts, wrapping
from tests.support.large import alias_bomb

TOO_LARGE = {
    "lists": alias_bomb(),
    "merge keys": alias_bomb(merge=True),
    "a long text": f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 1000}]",
    "many documents": f"---\na: &a [{'1, ' * 99}]\nb: [{'*a, ' * 99}]\n" * 20,
    "itself": "a: &a [*a]",
    "depth": "a: " + "[" * 20_000,
    "depth through aliases": "a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [[[[*a{n}]]]]\n" for n in range(50)),
    "what only the Python parser reads": "%YAML 1.9\n---\n" + alias_bomb(),
}
READERS = {
    "-f": manifests.read,
    "watches.yaml": watches_file.load,
    "a drill": lambda file: scenario.load(file, [], []),
    "a kubeconfig": lambda file: Credentials(str(file)),
    "an overlay": lambda file: syntax_check.read("roles/a/vars/main.yml", file.read_bytes(), syntax_check.References()),
    "the proxy": lambda file: bodies.refuse_large_yaml(file.read_bytes()),
    "a polled release": lambda file: components.parse_release(file.read_text(), "url"),
    "a release's manifest": lambda file: helm_objects(file.read_text()),
    "a chart's values": lambda file: charts._values(file.read_bytes()),
    "a role to wrap": lambda file: wrapping._read(file.parent, file.stem),
}
REFUSALS = (UsageError, ApiError, syntax_check.InvalidOverlay, components.InvalidSpec, safe_yaml.TooLarge)


@pytest.mark.parametrize("text", TOO_LARGE.values(), ids=TOO_LARGE)
@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_every_reader_refuses_yaml_that_expands(read, text, tmp_path):
    (file := tmp_path / "input.yaml").write_text(text)
    with pytest.raises(REFUSALS, match=r"aliases expand|refers to itself|levels deep"):
        read(file)


def test_an_alias_bomb_in_rolecall_yaml_is_refused(tmp_path):
    (tmp_path / project.FILE).write_text(f"{alias_bomb()}name: *a9\ndomain: a.b\n")
    with pytest.raises(UsageError):
        project.read(tmp_path)


@pytest.mark.parametrize("line", ["password: hunter2: x", "size: !!int x"])
def test_a_mistake_in_a_manifest_is_explained_without_quoting_its_line(line, tmp_path):
    (file := tmp_path / "secret.yaml").write_text(f"stringData:\n  {line}\n")
    with pytest.raises(UsageError, match="Cannot read") as refusal:
        manifests.read(file)
    assert "hunter2" not in str(refusal.value)


def test_normal_aliases_load_and_syntax_errors_come_from_the_loader():
    assert safe_yaml.load("a: &a {x: 1}\nb: {<<: *a, y: *a}") == {"a": {"x": 1}, "b": {"x": 1, "y": {"x": 1}}}
    with pytest.raises(yaml.parser.ParserError):
        safe_yaml.load("a: [")
    with pytest.raises(safe_yaml.TooLarge, match="more than 250,000 values"):
        safe_yaml.check(json.dumps([1] * 250_001))


@pytest.mark.parametrize(("waits", "code"), [("await asyncio.sleep(60)", 143), ("time.sleep(60)", -signal.SIGTERM)])
def test_sigterm_ends_a_command_whose_loop_is_idle_or_blocked(waits, code):
    program = f"""
import asyncio, signal, time, typer
from rolecall.cli import common
signal.signal(signal.SIGINT, signal.SIG_IGN)  # as for a job that a shell has put in the background
async def work():
    print(flush=True)
    {waits}
typer.run(lambda: common.run_async(work()))
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.terminate()
            assert process.wait(30) == code
        finally:
            process.kill()


def limit_output(chunks):
    """What reaches ansible-runner's parser, and whether the run is stopped."""
    stop = threading.Event()
    return "".join(map(OutputLimiter(DataUsage(), stop).limit_text, chunks)), stop.is_set()


def test_long_output_is_cut_but_the_next_event_is_kept():
    text, stopped = limit_output([*["x" * 2**16] * 1000, "x\x1b", "[Kevent", "\x1b[K"])
    assert len(text) < 5 * 2**20 and text.endswith("\x1b[Kevent\x1b[K") and not stopped
    text, stopped = limit_output(["\x1b[K" + "x" * 2**16] * 1000)
    assert len(text) < 17 * 2**20 and stopped


def test_the_total_size_of_task_messages_is_limited():
    steps = TaskResults(())
    for number in range(100):
        steps.add({"event": "runner_on_failed"}, {"task": str(number)}, {"msg": "x" * 500_000})
    assert sum(len(step.message) for step in steps.so_far()) <= 4 * 2**20 and steps.so_far()[-1].name == "99"


def test_a_large_secret_is_masked_in_each_form():
    secrets, value = Secrets({"metadata": {"name": "a"}}), 'a "long" one\n' * 1000
    secrets.note({"stringData": {"key": value}})
    assert {secrets.mask(value.strip()), secrets.mask(json.dumps(value.strip())[1:-1])} == {MASK}


def test_a_pod_template_is_refused_by_its_size_times_its_copies():
    template = {"metadata": {"annotations": {"a": "x" * 400_000}}}
    assert not pod_size_problems(template, 3, 2)
    assert "spec.podTemplate has 390 KiB" in pod_size_problems(template, 100, 1)[0]
    assert "with 18 pods it may have 227" in pod_size_problems(template, 3, 6)[0]
