"""What `rolecall plan` prints, from the changes that a dry run recorded."""

import pytest

from rolecall.config import watches_file
from rolecall.kube.objects import Key, Kind
from rolecall.proxy.dry_run import Change, DryRun
from rolecall.run.outcome import Outcome
from rolecall.run.redaction import Secrets
from rolecall_tools import planning
from rolecall_tools.display import plans
from tests.support.cluster import ROOT

WATCH = watches_file.load(ROOT / "watches.yaml")[0]


def change(kind, name, before, after, group=""):
    key = Key(Kind(group, "v1", kind, f"{kind.lower()}s", True), "ns", name)
    head = {"kind": kind, "metadata": {"name": name}}
    return Change(key, *(None if body is None else head | body for body in (before, after)))


def data(value, keys=1):
    return {"data": {f"key{number:03}": value for number in range(keys)}}


def workload(image, replicas=1):
    return {"spec": {"replicas": replicas, "template": {"spec": {"containers": [{"name": "a", "image": image}]}}}}


def servers(image, revision):
    spec = workload(image)["spec"] | {"updateStrategy": {"type": "OnDelete"}}
    spec["template"]["metadata"] = {"annotations": {"rolecall.dev/config-revision": revision}}
    return {"spec": spec}


def plan_of(*changes, **report):
    edit = change("App", "web", {}, {})
    plan = planning._plan(WATCH, edit, [], Outcome(), DryRun(Secrets(edit.after), list(changes)))
    plan.report.update(report)
    return plan


def printed(plan, full_diffs=False):
    return "\n".join(line.plain for line in plans.render(plan, full_diffs)).splitlines()


def test_the_summary_comes_first_and_new_objects_take_one_line_each():
    plan = plan_of(
        change("ConfigMap", "new", None, data("a", 400)),
        change("ConfigMap", "edited", data("a"), data("b")),
        change("Service", "old", {}, None),
        result="waiting",
        reason="Scaling",
        message="1 of 3 pods is ready",
        steps=[{"task": "Apply the objects", "place": "main.yml:3", "event": "Scaling to 3"}],
        ahead=["Start 2 pods"],
        unforeseen=["Later runs"],
    )
    assert printed(plan) == [
        "Plan for App ns/web",
        "Objects: 1 to create, 1 to change, 1 to delete.",
        "Pods: the next run evicts no pod, and makes no change that needs a restart.",
        "The next run would end with more to do (Scaling): 1 of 3 pods is ready",
        "",
        "Then, if all goes well",
        "  - Start 2 pods",
        "",
        "Steps now",
        "  1. Apply the objects  main.yml:3",
        "     Event: Scaling to 3",
        "",
        "Objects",
        "  create ConfigMap ns/new",
        "  change ConfigMap ns/edited",
        "     data:",
        "    -  key000: a",
        "    +  key000: b",
        "     kind: ConfigMap",
        "     metadata:",
        "  delete Service ns/old",
        "  Add --diff to see every diff in full (404 more lines).",
        "",
        "Cannot be foreseen",
        "  - Later runs",
    ]


def test_long_diffs_are_cut_but_every_object_is_listed():
    plan = plan_of(*(change("ConfigMap", f"c{number}", data("a", 50), data("b", 50)) for number in range(10)))
    lines = printed(plan)
    assert sum(line.startswith("  change ConfigMap") for line in lines) == 10
    assert sum("key0" in line or line.strip() == "data:" for line in lines) == plans.MAX_DIFF_LINES
    assert (
        "    (83 more not shown)" in lines and lines[-1] == "  Add --diff to see every diff in full (970 more lines)."
    )


def test_the_diff_flag_prints_every_line():
    plan = plan_of(
        change("ConfigMap", "new", None, data("a", 100)), change("ConfigMap", "c", data("b", 100), data("c", 100))
    )
    lines = printed(plan, full_diffs=True)
    assert sum("key0" in line for line in lines) == 300 and not any("--diff" in line for line in lines)


def test_a_new_workload_that_is_written_twice_is_listed_once_and_restarts_nothing():
    lines = printed(plan_of(*(change("StatefulSet", "web", None, workload(image), "apps") for image in "ab")))
    assert lines.count("  create StatefulSet ns/web") == 1 and not any(line.startswith("Pods:") for line in lines)


def test_an_object_that_is_patched_twice_is_counted_once():
    plan = plan_of(*(change("ConfigMap", "c", data("a"), data(value)) for value in "bc"))
    assert printed(plan)[1] == "Objects: 0 to create, 1 to change, 0 to delete."


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            [change("Deployment", "web", workload("a"), workload("b"), "apps")],
            "a restart is needed for the new pod template of Deployment ns/web",
        ),
        (
            [change("Deployment", "web", workload("a"), workload("a", replicas=2), "apps")],
            "the next run evicts no pod, and makes no change that needs a restart",
        ),
        (
            [change("StatefulSet", "db", servers("a", "1"), servers("a", "2"), "apps")],
            "StatefulSet ns/db gets new settings, and restarts only if one needs that",
        ),
        (
            [change("StatefulSet", "db", servers("a", "1"), servers("b", "2"), "apps")],
            "a restart is needed for the new pod template of StatefulSet ns/db",
        ),
        (
            [change("Pod", f"p{number}", {}, None) for number in range(5)],
            "the next run deletes or evicts Pod ns/p0, Pod ns/p1, Pod ns/p2 and 2 more",
        ),
    ],
    ids=["new image", "scaled", "new settings", "new settings and image", "pods deleted"],
)
def test_the_summary_says_whether_pods_restart(changes, expected):
    assert printed(plan_of(*changes))[2] == f"Pods: {expected}."


@pytest.mark.parametrize("result", ["failed", "incomplete"])
def test_a_run_that_stops_early_promises_nothing(result):
    assert "Nothing would change." not in printed(plan_of(result=result))
    lines = printed(plan_of(change("ConfigMap", "new", None, {}), result=result))
    assert lines[1].endswith("up to where the run stops.") and not any(line.startswith("Pods:") for line in lines)


def test_a_plan_with_no_changes_says_so():
    assert printed(plan_of())[1:] == [
        "Nothing would change.",
        "The next run would end Ready (Reconciled): The resource matches its spec",
    ]


def test_json_has_only_the_documented_keys_and_whole_diffs():
    output = planning.as_data([plan_of(change("ConfigMap", "new", None, data("a", 100)))])
    (report,) = output["plans"]
    assert output["changed"] and report["objects"][0]["diff"].count("key0") == 100
    assert set(report) == {
        "resource",
        "result",
        "reason",
        "message",
        "objects",
        "steps",
        "printed",
        "ahead",
        "unforeseen",
        "notes",
    }
