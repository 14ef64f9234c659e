"""The paths between versions, which release each StatefulSet gets, and the order of an upgrade."""

import json
import random

import pytest

from plugins.filter.mysql_releases import mysql_pinned, mysql_releases
from plugins.plugin_utils.mysql.releases import RELEASE, release_of, why_impossible
from plugins.plugin_utils.mysql.upgrade import Upgrade
from tests.unit.mysql.versioned_servers import group, link, node, pod

OLD, NEW = "8.4.2", "9.0.1"
DONE = {"metadata": {"name": "b", "uid": "u", "creationTimestamp": "t"}, "status": {"phase": "Completed"}}


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("8.0.33", "8.4.2", None),
        ("8.0.33", "8.3.0", None),
        ("8.4.2", "9.7.1", None),
        ("9.0.1", "9.5.0", None),
        ("8.4.2", "8.4.0", None),
        ("9.7.1", "26.7.0", None),
        ("8.0.33", "9.0.1", "Upgrade to 8.4 first"),
        ("8.3.0", "9.0.1", "Upgrade to 8.4 first"),
        ("8.0.40", "26.7.0", "Upgrade to 8.4, then to 9.7 first"),
        ("8.4.2", "8.0.40", "cannot go back"),
        ("9.0.1", "9.0.0", "cannot go back"),
    ],
)
def test_paths(old, new, refusal):
    why = why_impossible(old, new)
    assert refusal in why if refusal else why is None


def cluster(current=OLD, wanted=NEW):
    return mysql_releases({"version": wanted}, {"dataVersion": current}, []) | {"pulled": "x"}


def upgrade(*nodes, backup=DONE, wanted=NEW, **record):
    return Upgrade(group(*nodes, **record), cluster(wanted=wanted), backup, 30)


def notes(version):
    return {
        RELEASE: json.dumps({"version": version}),
        "rolecall.dev/settings": "",
        "rolecall.dev/template-checksum": "",
    }


def statefulset(number, version):
    containers = [{"name": "server", "image": f"mysql:{version}"}]
    template = {"metadata": {"labels": {}, "annotations": notes(version)}, "spec": {"containers": containers}}
    claims = [{"metadata": {"labels": {}}, "spec": {"resources": {}}}]
    spec = {"selector": {"matchLabels": {}}, "template": template, "volumeClaimTemplates": claims}
    return {"metadata": {"name": pod(number)[:-2], "labels": {}}, "spec": spec}


def pinned(existing, marks, primary=0, count=3, current=OLD):
    """`existing` and `marks` have the version of each StatefulSet and of each PVC that an upgrade has reached."""
    pvcs = [{"metadata": {"name": f"data-{pod(each)}", "annotations": notes(marks[each])}} for each in marks]
    found = {"statefulsets": [statefulset(*each) for each in existing.items()], "pvcs": pvcs}
    rendered = [statefulset(number, NEW) for number in range(count)]
    result = mysql_pinned(rendered, found, cluster(current) | {"pulled": None}, pod(primary), "mysql")
    versions = [release_of(each["spec"]["template"])["version"] for each in result]
    assert [each["spec"]["template"]["spec"]["containers"][0]["image"][6:] for each in result] == versions
    return versions


def test_only_an_instance_that_the_upgrade_has_reached_gets_the_new_version():
    assert pinned({0: OLD, 1: OLD, 2: OLD}, {2: NEW}) == [OLD, OLD, NEW]
    assert pinned({0: OLD}, {2: NEW}) == pinned({}, {2: NEW}) == [OLD, OLD, NEW]
    assert pinned({0: OLD, 1: OLD, 2: NEW}, {2: NEW}, primary=2) == [OLD] * 3
    assert pinned({0: OLD}, {0: NEW}, count=1) == [NEW]
    assert pinned({0: OLD, 1: NEW}, {1: NEW}, primary=1, current=NEW) == [OLD, NEW, NEW]


def test_the_path_starts_at_the_recorded_version_when_there_are_no_pods():
    record = {"dataVersion": "8.0.33", "primary": {"pod": pod(0)}}
    assert "8.4 first" in mysql_releases({"version": NEW}, record, [])["problems"][0]
    assert "cut over" in mysql_releases({"version": OLD}, record | {"importing": {}}, [])["problems"][0]
    assert not mysql_releases({"version": NEW}, {}, [])["problems"]


@pytest.mark.parametrize("phase", [None, "Running", "Failed"])
def test_nothing_is_upgraded_before_the_backup_is_complete(phase):
    found = upgrade(node(0), node(1), node(2), backup=DONE | {"status": {"phase": phase}} if phase else {})
    assert not found.next_pods() and found.needs_backup == (phase is None)
    assert found.progress()["finding"]["stalled"] == (phase == "Failed")


@pytest.mark.parametrize(
    "fault",
    [
        {"reachable": False, "failing": True, "waiting": "exited with status 1"},
        {"version": "9.2.0"},
        {"source": link(applying=False, apply_errno=1064)},
    ],
)
def test_it_stops_at_the_first_failure(fault):
    assert upgrade(node(0), node(1), node(2, version=NEW)).next_pods() == [pod(1)]
    found = upgrade(node(0), node(1), node(2, version=NEW) | fault)
    assert not found.next_pods() and found.progress()["finding"]["reason"] == "UpgradeFailed"


def test_it_waits_while_it_would_lock_out_an_account():
    found = upgrade(node(0, native_accounts=["old@%"]), node(1), node(2))
    assert not found.next_pods() and "lock out old@%" in found.progress()["finding"]["message"]
    spec = {"version": OLD, "config": {"mysql_native_password": True}}
    assert mysql_releases(spec, {}, [])["allows_native_passwords"]


def test_a_failure_outlasts_the_replacement_of_the_instance_until_the_upgrade_is_undone():
    failed = node(2, version=NEW, source=link(applying=False, apply_errno=1064))
    record = upgrade(node(0), node(1), failed).record_changes()
    assert not upgrade(node(0), node(1), node(3), **record).next_pods()
    assert upgrade(node(0), node(1), node(3), wanted=OLD, **record).record_changes()["upgrade"] is None


def test_an_upgraded_replica_that_has_lost_its_data_is_replaced():
    (found,) = upgrade(node(0), node(1), node(2, version=NEW, executed="", source=None)).instances_to_rebuild()
    assert found["pod"] == pod(2)


@pytest.mark.parametrize("seed", range(40))
def test_replicas_go_first_and_an_undo_rebuilds_them_one_at_a_time(seed):
    chance = random.Random(seed)
    count = chance.choice([3, 5])
    primary, versions, steps = chance.randrange(count), [OLD] * count, chance.randrange(count)

    def now(wanted):
        return upgrade(*(node(n, primary, each) for n, each in enumerate(versions)), wanted=wanted, primary=primary)

    for _ in range(steps):
        assert not now(NEW).only_primary_is_left
        (chosen,) = now(NEW).next_pods()
        versions[int(chosen.split("-")[2])] = NEW
    assert versions[primary] == OLD and now(NEW).only_primary_is_left == (steps == count - 1)
    for _ in range(steps):
        assert not now(OLD).stray_pods()
        (rebuilt,) = now(OLD).instances_to_rebuild()
        versions[int(rebuilt["pod"].split("-")[2])] = OLD
    assert versions == [OLD] * count and now(OLD).progress() is None
