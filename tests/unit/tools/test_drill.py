"""The pure parts of `rolecall drill`."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.config import watches_file
from rolecall.errors import UsageError
from rolecall.run.redaction import Secrets
from rolecall_tools.drill import cases, comparing, restoring, scenario
from rolecall_tools.drill.record import Deed, Point, Stage
from tests.support.cluster import ROOT

RULES = comparing.Rules({"App"})
RESOURCE = "resource: {apiVersion: rolecall.dev/v1alpha1, kind: App, metadata: {name: web}, spec: {image: a}}\n"
WATCHES = watches_file.load(ROOT / "watches.yaml")


def load(tmp_path, text):
    (tmp_path / "drill.yaml").write_text(text)
    return scenario.load(tmp_path / "drill.yaml", WATCHES, cases.SKIPPABLE)


def world(**data_by_name):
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
    ("text", "said"),
    [
        (RESOURCE + "edit: []", "drill.yaml:2: edit: unknown key; did you mean `edits`?"),
        (RESOURCE + "edits:\n  - replicas: 2", "drill.yaml:3: edits[0].replicas: unknown key; use one of"),
        (RESOURCE + "edits: [{name: nothing}]", "give it `spec`, `apply` or `delete`"),
        (RESOURCE + "edits: [{delete: [web]}]", "write KIND/NAME"),
        (RESOURCE + "verify: absent.yml", "there is no file"),
        (RESOURCE + "mask: ['(']", "is no regular expression"),
        (RESOURCE + "skip: [converges]", "skip[0]: write one of"),
        (RESOURCE.replace("App", "Other"), "this is of no watched kind"),
        ("apiVersion: v1\nkind: Pod", "this is no scenario"),
    ],
)
def test_a_mistake_in_a_scenario_is_named_with_its_fix(tmp_path, text, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        load(tmp_path, text)


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), min_size=3, max_size=3), st.integers())
def test_each_crash_point_is_struck_once_alone_and_once_with_all_the_others(stages, seed):
    resource = {"apiVersion": "a/v1", "kind": "A", "metadata": {"name": "a"}}
    plan = scenario.Scenario.model_validate({"resource": resource, "edits": [{"spec": {"a": 1}}]})
    clean = [Stage("", n, changes=[Point(task, f"{task}:1") for task in tasks]) for n, tasks in enumerate(stages)]
    planned = cases.after(clean, plan, {}, seed)
    assert planned == cases.after(clean, plan, {}, seed)
    struck = Counter()
    for case in (each for each in planned if each.name.startswith("kill")):
        for move in case.moves:
            faults = cases.Faults(case, move, clean[move.like])
            hits = [index for index, point in enumerate(clean[move.like].changes) if faults.kills_after(point)]
            assert case.name == "kill-all" or len(hits) <= 1
            struck.update((move.like, index) for index in hits)
    assert struck == {(n, index): 2 for n, tasks in enumerate(stages) for index in range(len(tasks))}


def test_what_differs_between_the_clean_runs_is_chance_and_the_rest_counts():
    first, second = world(page={"salt": "1", "text": "a"}), world(page={"salt": "2", "text": "a"})
    assert not comparing.differences(first, second, world(page={"salt": "3", "text": "a"}), RULES)
    found = comparing.differences(first, second, world(page={"salt": "3", "text": "b"}, stray={}), RULES)
    assert texts(found) == [
        'page: data.text is "b", and "a" in the clean run',
        "stray: is there, and not in the clean run",
    ]


def test_objects_with_random_names_are_counted():
    first, second = world(x1={}), world(x2={})
    assert not comparing.differences(first, second, world(x3={}), RULES)
    (found,) = comparing.differences(first, second, world(x3={}, x4={}), RULES)
    assert found.text == "there are 2 of this kind, and 1 in the clean run"


@pytest.mark.parametrize("form", ["20260102-03040{}", "20260102T03040{}Z", "2026010203040{}", "2026-01-02-03-04-0{}"])
def test_a_time_in_a_name_is_left_out_though_both_clean_runs_fell_in_one_second(form):
    def dumps(*seconds, text="a"):
        names = [f"dump-{form.format(second)}" for second in seconds]
        return world(index={"last": names[-1]}, **{name: {"text": text} for name in names})

    def made(*seconds):
        return Stage("", 0, deeds=Counter(Deed("created", *name) for name in dumps(*seconds)))

    assert not comparing.differences(dumps(1), dumps(1), dumps(2), RULES)
    assert not comparing.extras(made(1), made(1), made(2), RULES)
    assert comparing.differences(dumps(1), dumps(1), dumps(2, text="b"), RULES)
    assert comparing.differences(dumps(1), dumps(1), dumps(2, 3), RULES)
    assert comparing.extras(made(1), made(1), made(2, 3), RULES)


def test_only_deeds_beyond_both_clean_runs_are_extra():
    def stage(count):
        return Stage("", 0, deeds=Counter({Deed("deleted", "Pod", "web"): count}))

    assert not comparing.extras(stage(1), stage(2), stage(2), RULES)
    assert texts(comparing.extras(stage(1), stage(2), stage(3), RULES)) == [
        "web: deleted 3 times, and twice in the clean run"
    ]


def test_no_value_of_a_secret_is_kept_wherever_it_was_copied():
    found = world(page={"text": "open-sesame in here-123"})
    found["Secret", "login"] = {"kind": "Secret", "metadata": {"name": "login"}, "data": {"word": "b3Blbi1zZXNhbWU="}}
    kept = str(comparing.portable(found, "here-123", Secrets({"metadata": {"name": ""}})))
    assert not any(text in kept for text in ("open-sesame", "b3Blbi1zZXNhbWU", "here-123")) and "(secret " in kept


def test_after_a_restore_any_change_or_repeated_deed_counts_but_a_finished_job_is_not_missed():
    job = {"kind": "Job", "metadata": {"name": "seed", "uid": "1"}}
    before = world(kept={"a": "1"}, founded={"id": "1"}, lost={}) | {("Job", "seed"): job}
    after = Stage("restore", 0, end=world(kept={"a": "1"}, founded={"id": "2"}))
    after.deeds.update([Deed("created", "Pod", "*"), Deed("created", "Job", "seed")])
    assert texts(comparing.changed_by_restore(before, after, RULES)) == [
        "seed: a role created it after the restore",
        'founded: data.id is "2", and "1" before',
        "lost: has gone",
    ]


def test_a_restored_object_has_no_status_uid_owner_or_address():
    metadata = {"name": "a", "labels": {"b": "c"}, "uid": "1", "ownerReferences": [{"kind": "App"}]}
    service = {"kind": "Service", "metadata": metadata, "spec": {"clusterIP": "10.0.0.1", "ports": []}, "status": {}}
    expected = {"kind": "Service", "metadata": {"name": "a", "labels": {"b": "c"}}, "spec": {"ports": []}}
    assert restoring.is_backed_up(service) and restoring.as_restored(service) == expected
