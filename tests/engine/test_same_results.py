"""The warm engine gives the same events as stock Ansible."""

import itertools
import json
import re
import uuid
from pathlib import Path

import pytest
import yaml

from rolecall.config import watches_file
from rolecall.run.events import RESULTS_READ, EventReader
from rolecall.run.job import job_for
from tests.support.cluster import ROOT, Namespace
from tests.support.samples import sample_of

PROJECT = Path(__file__).with_name("project")

_EVENT_KEYS = ("event", "stdout", "event_data")
# Keys and text that differ between any two runs, and are left out of the comparison.
_VOLATILE_KEY = re.compile(
    r"(\w+_)?uuid|pid|start|end|delta|duration|uid|resourceVersion|managedFields|creationTimestamp|time|ansible_job_id|jid|"
    r"results_file|_original_basename|ansible_(date_time|loadavg|uptime_seconds)|\w*offset|inode|[acm]time|"
    r"used_memory|usage|requeue_after|store_timers|ready_until|silent_seconds|lag"
)
_VOLATILE_TEXT = (
    (r"\r", ""),
    (r'  File "[^\n]*\n(    [^\n]*\n)*|  File \\".*?\\n(    .*?\\n)*', ""),  # tracebacks, which 2.18 reports
    (r"/[^\s\"']*/run-\w+[^\s\"']*", "RUN"),
    (r"/[^\s\"']*/rolecall-\w+", "WORKSPACE"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UID"),
    (r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.\d]*Z?|\w{3}, \d\d \w{3} \d{4} [\d:]+ GMT|\d:\d\d:\d\d\.\d+", "TIME"),
    (r'(resourceVersion"?: )["\']?\d+', r"\1"),
    (r"jid=[\w.]+", "jid="),
    (r" at 0x[0-9a-f]+", " at ADDRESS"),
)
# Python itself prints these, with their source line, once in each process.
_IMPORT_NOISE = re.compile(r".*(Deprecation|Future)Warning.*|  from \S+ import .*|  self.SINGLE_VAR = .*")


def comparable(events, *names):
    """Returns the events without the parts that differ between runs, which include the given `names`."""

    def clean(value):
        if isinstance(value, dict):
            return {clean(key): clean(item) for key, item in value.items() if not _VOLATILE_KEY.fullmatch(key)}
        if isinstance(value, list):
            return [clean(item) for item in value]
        if isinstance(value, str):
            for pattern, replacement in (*((re.escape(str(name)), "NAME") for name in names), *_VOLATILE_TEXT):
                value = re.sub(pattern, replacement, value)
        return value

    kept = [event for event in events if not (event["event"] == "verbose" and _IMPORT_NOISE.fullmatch(event["stdout"]))]
    kept = [event for event in kept if event["event"] != "runner_on_async_poll"]  # their number depends on timing
    return [clean({key: event.get(key) for key in _EVENT_KEYS}) for event in kept]


def differences(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from differences(ours[key], theirs[key], f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif ours != theirs:
        yield path, ours, theirs


def assert_same(warm, stock):
    for ours, theirs in zip(warm, stock, strict=False):
        assert not list(differences(ours, theirs)), f"in task {(theirs['event_data'] or {}).get('task')}"
    assert len(warm) == len(stock) > 5


def assert_only_stock_tasks_fell_back(run):
    """Exactly the tasks named "Stock: ..." left the fast path, and no event shows the secret."""
    started = {event["event_data"]["task"] for event in run.events if event["event"] == "playbook_on_task_start"}
    assert {fallback.task for fallback in run.ending.fallbacks} == {
        name for name in started if name.startswith("Stock")
    }
    # Stock Ansible does not mask the text of a module's warning.
    assert "SECRET" not in json.dumps([event.get("event_data") for event in run.events]).replace(
        "careful with SECRET", ""
    )


def test_ansibles_own_features(start_engine, tmp_path, core):
    def play(engine):
        scratch = tmp_path / uuid.uuid4().hex
        scratch.mkdir()
        variables = {"text": "{{ not evaluated }}", "scratch": str(scratch)}
        run = engine.run(PROJECT / "language.yml", text_vars=variables, fast_modules=["mine"])
        assert run.ending.exit_code == 2 and "Facts" in run.results, run.output
        return run, comparable(run.events, scratch)

    _, stock = play(start_engine(PROJECT, warm=False, core=core))
    engine = start_engine(PROJECT, core=core)
    for _ in range(2):  # the second run uses the templates that the first one cached
        run, warm = play(engine)
        assert_same(warm, stock)
        assert_only_stock_tasks_fell_back(run)
    reasons = {fallback.task: fallback.reason for fallback in run.ending.fallbacks}
    assert [reasons[f"Stock: {name}"] for name in ("async", "become", "unlisted")] == ["async", "become", "module"]


@pytest.mark.parametrize(("warm", "playbook"), [(True, "language.yml"), (False, "keywords.yml")])
def test_brief_events_give_the_same_outcome(start_engine, tmp_path, core, warm, playbook):
    def play(only_results_of):
        scratch, reader = tmp_path / uuid.uuid4().hex, EventReader([PROJECT])
        scratch.mkdir()
        options = {"text_vars": {"text": "a", "scratch": str(scratch)}, "fast_modules": ["mine"]}
        run = engine.run(PROJECT / playbook, only_results_of=only_results_of, **options)
        for event in run.events:
            reader.read(event)
        found = reader.outcome(run.ending, None)
        tasks = [task._replace(seconds=0, message=task.message.replace(scratch.name, "")) for task in found.tasks]
        return len(json.dumps(run.events)), (tasks, found.changed, found.report, found.failure)

    engine = start_engine(PROJECT, warm, core)
    (whole_size, whole), (brief_size, brief) = play(()), play(RESULTS_READ)
    assert brief == whole and len(whole[0]) > 10 and brief_size < 0.75 * whole_size


def test_keywords_are_inherited_and_plugins_found_as_usual(start_engine, core):
    stock, warm = (start_engine(PROJECT, warm, core).run(PROJECT / "keywords.yml") for warm in (False, True))
    assert stock.ending.exit_code == 0 and not warm.ending.fallbacks, stock.output
    assert_same(comparable(warm.events), comparable(stock.events))


def test_kubernetes_core(start_engine, cluster, kubeconfig, core):
    def play(engine):
        namespace = Namespace(cluster, f"test-{uuid.uuid4().hex[:8]}")
        cluster.kubectl("create", "namespace", namespace.name)
        try:
            namespace.kubectl("wait", "--for=create", "serviceaccount/default")
            namespace.kubectl("run", "target", "--image=busybox:1.37.0", "--", "sh", "-c", "echo up; sleep 900")
            namespace.kubectl("wait", "--for=condition=Ready", "pod/target", "--timeout=120s")
            variables = {"text": "{{ not evaluated }} é", "ns": namespace.name}
            run = engine.run(PROJECT / "kubernetes.yml", text_vars=variables, kubeconfig=kubeconfig)
        finally:
            cluster.kubectl("delete", "namespace", namespace.name, "--wait=false")
        assert run.ending.exit_code == 0, run.output
        return run, comparable(run.events, namespace.name)

    _, stock = play(start_engine(PROJECT, False, core))
    engine = start_engine(PROJECT, True, core)
    for run, warm in (play(engine), play(engine)):  # the second run uses the discovery that the first has cached
        assert_same(warm, stock)
        assert_only_stock_tasks_fell_back(run)


WATCHES = {watch.kind: watch for watch in watches_file.load(ROOT / "watches.yaml")}
DRIVERS = sorted(ROOT.glob("roles/*/backup/driver.yml"))
# The kinds in a group depend on each other, so their samples are applied together.
STORE_GROUPS = {path.parts[-3]: list(yaml.safe_load(path.read_text())["kinds"].values()) for path in DRIVERS}
# Redis shares most of its tasks with RedisCluster, and MySQL's servers take long to start.
SLOW_GROUPS = [["Redis"], [*STORE_GROUPS.pop("mysql_cluster"), "MySQLDatabase"]]
KIND_GROUPS = [["App"], *STORE_GROUPS.values()]
TESTED_ELSEWHERE = ["ChartRelease", "Prometheus", "Stack"]  # their tests check that no task falls back to stock


@pytest.mark.parametrize(
    "kinds",
    [*KIND_GROUPS, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW_GROUPS)],
    ids=lambda kinds: kinds[0],
)
def test_the_bundled_roles(start_engine, namespace, kubeconfig, tmp_path, kinds):
    assert sorted(WATCHES) == sorted(itertools.chain(*KIND_GROUPS, *SLOW_GROUPS, TESTED_ELSEWHERE))
    samples = {kind: sample_of(kind) for kind in kinds}
    for sample in samples.values():
        sample["spec"].pop("nodePort", None)
    (tmp_path / "samples.yaml").write_text(yaml.safe_dump_all(samples.values()))
    converged = namespace.cluster.rolecall(
        "converge", "-f", tmp_path / "samples.yaml", "-n", namespace.name, "-o", "json", cwd=ROOT, check=False
    )
    assert "left to stock" not in converged.stderr
    # A restore's sample is refused, because it is meant for a cluster that has lost its quorum.
    assert [each["ok"] for each in json.loads(converged.stdout)["resources"]] == [
        not k.endswith("Restore") for k in kinds
    ]

    engines = {warm: start_engine(ROOT, warm) for warm in (True, False)}
    for kind, sample in samples.items():
        job = job_for(WATCHES[kind], namespace.get(f"{kind}.rolecall.dev/{sample['metadata']['name']}"), kubeconfig)
        engines[True].run_job(job)  # without the proxy, the first run removes the ownerReferences
        if kind.endswith("BackupVolume"):  # that run may have created the guard
            guards = ("statefulsets", "--selector=app.kubernetes.io/component=guard")
            namespace.kubectl("wait", *guards, "--for=jsonpath={.status.availableReplicas}=1", "--timeout=120s")
        warm, stock = (engine.run_job(job) for engine in engines.values())
        assert warm.ending.exit_code == 0 and not warm.ending.fallbacks
        assert_same(comparable(warm.events), comparable(stock.events))
