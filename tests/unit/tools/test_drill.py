"""The parts of `rolecall drill` that need no cluster."""

import base64
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall.run.redaction import Secrets
from rolecall_tools.drill import cases, comparing, equal_values, restoring, scenario
from rolecall_tools.drill.record import FaultPoint, Mutation, Stage, Unmasked
from tests.support.cluster import ROOT

RULES = comparing.Rules({"App"})
RESOURCE = "resource: {apiVersion: rolecall.dev/v1alpha1, kind: App, metadata: {name: web}, spec: {image: a}}\n"
WATCHES = watches_file.load(ROOT / "watches.yaml")


def load(tmp_path, text):
    (tmp_path / "drill.yaml").write_text(text)
    return scenario.load(tmp_path / "drill.yaml", WATCHES, cases.SKIPPABLE)


def snapshot(**data_by_name):
    return {
        ("ConfigMap", name): {"kind": "ConfigMap", "metadata": {"name": name, "uid": name}, "data": data}
        for name, data in data_by_name.items()
    }


def texts(differences):
    return [f"{each.name}: {each.text}" for each in differences]


@pytest.mark.parametrize("path", sorted(ROOT.glob("drills/*.yaml")), ids=lambda path: path.stem)
def test_the_bundled_scenarios_load(path):
    loaded = scenario.load(path, WATCHES, cases.SKIPPABLE)
    assert loaded.scenario.edits and loaded.scenario.bad


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RESOURCE + "edit: []", "drill.yaml:2: edit: unknown key; did you mean `edits`?"),
        (RESOURCE + "edits:\n  - replicas: 2", "drill.yaml:3: edits[0].replicas: unknown key; use one of"),
        (RESOURCE + "edits: [{name: nothing}]", "give it `spec`, `apply` or `delete`"),
        (RESOURCE + "edits: [{delete: [web]}]", "write KIND/NAME"),
        (RESOURCE + "verify: absent.yml", "there is no file"),
        (RESOURCE + "mask: ['(']", "is not a valid regular expression"),
        (RESOURCE + "skip: [converges]", "skip[0]: write one of"),
        (RESOURCE.replace("App", "Other"), "its kind is not watched"),
        ("apiVersion: v1\nkind: Pod", "this is not a drill scenario"),
    ],
)
def test_a_mistake_in_a_scenario_is_named_with_its_fix(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(tmp_path, text)


@pytest.mark.parametrize("inside", [False, True])
@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), min_size=3, max_size=3), st.integers())
def test_each_crash_point_is_killed_once_alone_and_once_in_kill_all(inside, stages, seed):
    resource = {"apiVersion": "a/v1", "kind": "A", "metadata": {"name": "a"}}
    plan = scenario.Scenario.model_validate({"resource": resource, "edits": [{"spec": {"a": 1}}]})
    points = [[FaultPoint(task, f"{task}:1", "POST Secret" * inside) for task in tasks] for tasks in stages]
    clean = [Stage("", n, **{"later_writes" if inside else "changes": each}) for n, each in enumerate(points)]
    planned = cases.derive(clean, plan, {}, seed)
    assert planned == cases.derive(clean, plan, {}, seed)
    kills = Counter()
    for case in (each for each in planned if each.name.startswith("kill")):
        for action in case.actions:
            faults = cases.PendingFaults(case, action, clean[action.clean_index])
            is_killed = faults.kills_before if inside else faults.kills_after
            hits = [index for index, point in enumerate(points[action.clean_index]) if is_killed(point)]
            assert case.name.endswith("-all") or len(hits) <= 1
            kills.update((action.clean_index, index) for index in hits)
    assert kills == {(n, index): 2 for n, tasks in enumerate(stages) for index in range(len(tasks))}


def test_only_fields_that_agree_in_both_clean_runs_are_compared():
    first, second = snapshot(page={"salt": "1", "text": "a"}), snapshot(page={"salt": "2", "text": "a"})
    assert not comparing.differences(first, second, snapshot(page={"salt": "3", "text": "a"}), RULES)
    found = comparing.differences(first, second, snapshot(page={"salt": "3", "text": "b"}, stray={}), RULES)
    assert texts(found) == [
        'page: data.text is "b", but "a" in the clean run',
        "stray: exists, but not in the clean run",
    ]


def state(password, **data_by_name):
    """A Secret with a password, and ConfigMaps."""
    data = {"password": base64.b64encode(password.encode()).decode()}
    login = {"kind": "Secret", "metadata": {"name": "login", "uid": "1"}, "data": data}
    return Unmasked("here", snapshot(**data_by_name) | {("Secret", "login"): login})


@pytest.mark.parametrize("form", ["{}", "{}\n", "db://app:{}@db"])
def test_a_copy_of_a_generated_password_must_match_it(form):
    def copied(password, copy=None):
        return state(password, page={"copy": form.format(copy or password)})

    clean = copied("first-word"), copied("second-word")
    assert not equal_values.differences(*clean, copied("third-word"), RULES)
    assert not equal_values.differences(*clean, copied("third word", "third%20word"), RULES)
    broken = copied("third-word", "fourth-word")
    assert texts(equal_values.differences(*clean, broken, RULES)) == [
        "page: data.copy does not match data.password of Secret login, but does in the clean runs",
        "login: data.password does not match data.copy of ConfigMap page, but does in the clean runs",
    ]
    ignoring = comparing.Rules({"App"}, [scenario.ObjectFilter("configmap", None, ("data", "copy"))])
    assert not equal_values.differences(*clean, broken, ignoring)
    assert "word" not in repr(broken)


def test_a_generated_value_that_is_in_no_secret_must_match_too():
    def ids(a, b):
        return Unmasked("here", snapshot(a={"id": a}, b={"id": b}))

    assert equal_values.differences(ids("111111", "111111"), ids("222222", "222222"), ids("333333", "4"), RULES)
    assert not equal_values.differences(ids("111111", "111111"), ids("222222", "555555"), ids("333333", "4"), RULES)


@pytest.mark.parametrize(
    "values",
    [
        ("1", "2", "3"),
        ("node-1", "node-2", "node-3"),
        ("2026-01-02T03:04:01Z", "2026-01-02T03:04:02Z", "2026-01-02T03:04:03Z"),
        ("the-uid-1", "the-uid-2", "the-uid-3"),
    ],
    ids=["a count", "one of a few choices", "a time", "a UID"],
)
def test_values_that_may_agree_by_chance_need_not_match(values):
    def run(number, a, b):
        objects = snapshot(a={"value": a}, b={"value": b}, nodes={"1": "node-1", "2": "node-2"})
        objects["ConfigMap", "a"]["metadata"]["uid"] = f"the-uid-{number}"
        return Unmasked("here", objects)

    one, two, three = values
    assert not equal_values.differences(run(1, one, one), run(2, two, two), run(3, three, "other"), RULES)


def test_objects_with_random_names_are_counted():
    first, second = snapshot(x1={}), snapshot(x2={})
    assert not comparing.differences(first, second, snapshot(x3={}), RULES)
    (found,) = comparing.differences(first, second, snapshot(x3={}, x4={}), RULES)
    assert found.text == "there are 2 of this kind, but 1 in the clean run"


@pytest.mark.parametrize("form", ["20260102-03040{}", "20260102T03040{}Z", "2026010203040{}", "2026-01-02-03-04-0{}"])
def test_a_time_in_a_name_is_ignored_even_if_both_clean_runs_have_the_same_time(form):
    def dumps(*seconds, text="a"):
        names = [f"dump-{form.format(second)}" for second in seconds]
        return snapshot(index={"last": names[-1]}, **{name: {"text": text} for name in names})

    def stage_creating(*seconds):
        return Stage("", 0, mutations=Counter(Mutation("created", *name) for name in dumps(*seconds)))

    assert not comparing.differences(dumps(1), dumps(1), dumps(2), RULES)
    assert not comparing.extra_mutations(stage_creating(1), stage_creating(1), stage_creating(2), RULES)
    assert comparing.differences(dumps(1), dumps(1), dumps(2, text="b"), RULES)
    assert comparing.differences(dumps(1), dumps(1), dumps(2, 3), RULES)
    assert comparing.extra_mutations(stage_creating(1), stage_creating(1), stage_creating(2, 3), RULES)


def test_only_mutations_beyond_both_clean_runs_are_extra():
    def stage(count):
        return Stage("", 0, mutations=Counter({Mutation("deleted", "Pod", "web"): count}))

    assert not comparing.extra_mutations(stage(1), stage(2), stage(2), RULES)
    assert texts(comparing.extra_mutations(stage(1), stage(2), stage(3), RULES)) == [
        "web: deleted 3 times, but twice in the clean run"
    ]


def test_secret_values_are_masked_in_every_object():
    found = snapshot(page={"text": "open-sesame in here-123"})
    found["Secret", "login"] = {"kind": "Secret", "metadata": {"name": "login"}, "data": {"word": "b3Blbi1zZXNhbWU="}}
    kept = str(comparing.normalized(found, "here-123", Secrets({"metadata": {"name": ""}})))
    assert not any(text in kept for text in ("open-sesame", "b3Blbi1zZXNhbWU", "here-123")) and "(secret " in kept


def test_after_a_restore_any_change_or_mutation_is_reported_except_a_missing_finished_job():
    job = {"kind": "Job", "metadata": {"name": "seed", "uid": "1"}}
    before = snapshot(kept={"a": "1"}, founded={"id": "1"}, lost={}) | {("Job", "seed"): job}
    after = Stage("restore", 0, final_state=snapshot(kept={"a": "1"}, founded={"id": "2"}))
    after.mutations.update([Mutation("created", "Pod", "*"), Mutation("created", "Job", "seed")])
    assert texts(comparing.changed_by_restore(before, after, RULES)) == [
        "seed: a role created it after the restore",
        'founded: data.id is "2", but "1" before',
        "lost: disappeared",
    ]


def test_a_restored_object_has_no_status_uid_owner_or_address():
    metadata = {"name": "a", "labels": {"b": "c"}, "uid": "1", "ownerReferences": [{"kind": "App"}]}
    service = {"kind": "Service", "metadata": metadata, "spec": {"clusterIP": "10.0.0.1", "ports": []}, "status": {}}
    expected = {"kind": "Service", "metadata": {"name": "a", "labels": {"b": "c"}}, "spec": {"ports": []}}
    assert restoring.is_backed_up(service) and restoring.as_restored(service) == expected
