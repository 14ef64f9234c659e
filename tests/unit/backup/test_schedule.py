from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plugins.filter.backup_schedule import backup_schedule, must_read_all_backups
from plugins.plugin_utils.backup_names import DUE, HAS_NEWER, TRIGGER

START = datetime(2026, 3, 28, 12, tzinfo=UTC).timestamp()


def text(time):
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"


class World:
    """A cluster and its backup objects, on which the schedule is run at chosen times."""

    def __init__(self, **settings):
        self.cr = {
            "kind": "EtcdCluster",
            "metadata": {"name": "s", "namespace": "n"},
            "spec": {"backup": {"timeoutSeconds": 3600} | settings},
            "status": {},
        }
        self.backups = []

    def run(self, seconds, phase="Completed", killed=False):
        now = START + seconds
        plan = backup_schedule(self.cr, self.backups, True, now)
        if due := plan["due"]:
            metadata = {"name": due["name"], "creationTimestamp": text(now), "labels": {TRIGGER: "schedule"}}
            metadata |= {"uid": due["name"], "annotations": {DUE: due["time"]}}
            status = {"phase": phase, "time": text(now), "location": "s3://b/s/x", "failure": "No."}
            self.backups.append({"metadata": metadata, "spec": {"cluster": "s"}, "status": status})
        if not killed:
            self.cr["status"]["backup"] = {key: value for key, value in plan["status"].items() if value is not None}
        return plan

    def reason(self, seconds):
        return self.run(seconds, "Pending")["condition"]["reason"]


@given(st.lists(st.tuples(st.integers(0, 2000), st.booleans()), max_size=30))
def test_there_is_one_backup_for_each_interval_in_which_the_operator_ran(runs):
    world, now, intervals = World(interval="5m"), 0, set()
    for pause, killed in [(0, True), *runs]:
        now += pause
        intervals.add(now // 300)
        world.run(now, killed=killed)
        assert len(world.backups) == len(intervals)


@given(st.lists(st.sampled_from(["Completed", "Completed", "Failed", "prune", "by hand", "delete"]), max_size=25))
@example(["Completed", "delete", "prune"])
def test_the_recent_backups_give_the_same_plan_as_all_of_them(events):
    world = World(interval="300s")
    for number, event in enumerate(events):
        now = START + 300 * number + 1
        world.run(300 * number, "Failed" if event == "Failed" else "Completed")
        if event == "prune":
            world.backups[-1]["status"]["keptSince"] = text(now - (1000 if number % 2 else 1))
        elif event == "by hand":
            metadata = {"name": f"mine-{number}", "uid": str(number), "creationTimestamp": text(now), "labels": {}}
            world.backups.append(world.backups[-1] | {"metadata": metadata})
        elif event == "delete":
            plan_and_label(world, now)
            world.backups.pop()
        plan_and_label(world, now)


def plan_and_label(world, now):
    recent = [each for each in world.backups if HAS_NEWER not in each["metadata"]["labels"]]
    plan = backup_schedule(world.cr, world.backups if must_read_all_backups(world.cr, recent) else recent, True, now)
    assert plan == backup_schedule(world.cr, world.backups, True, now)
    world.cr["status"]["backup"] = {key: value for key, value in plan["status"].items() if value is not None}
    world.backups = [each for each in world.backups if each["metadata"]["name"] not in plan["expired"]]
    for each in world.backups:
        each["metadata"]["labels"] |= {HAS_NEWER: "true"} if each["metadata"]["name"] in plan["to_label"] else {}
    done = [each for each in world.backups if each["status"]["phase"] == "Completed"]
    assert sum(HAS_NEWER not in each["metadata"]["labels"] for each in done) <= 3


def test_it_requeues_for_when_the_next_backup_is_due():
    world = World(interval="300s")
    world.run(0)
    assert min(world.run(100)["requeue_in"]) == 200


def test_an_unfinished_backup_blocks_the_next_and_becomes_overdue():
    world = World(interval="300s")
    assert [world.reason(seconds) for seconds in (0, 599, 600)] == ["NoBackupYet", "NoBackupYet", "Overdue"]
    assert "`kubectl -n n get etcdbackups,jobs`" in world.run(600, "Pending")["condition"]["message"]
    assert len(world.backups) == 1


def test_cron_follows_its_time_zone_across_a_change_of_the_clocks():
    world = World(schedule="0 9 * * *", timeZone="Europe/Paris")
    assert (world.run(0)["status"]["next"], world.backups) == ("2026-03-29T07:00:00Z", [])
    for days in (9, 9.01):
        world.run(days * 86400)
    assert len(world.backups) == 1


def test_a_failure_is_tried_again_before_the_next_day_and_few_are_kept():
    world = World(interval="24h")
    for seconds in range(0, 1500, 100):
        plan = world.run(seconds, "Failed")
    assert len(world.backups) == 5 and plan["condition"]["reason"] == "BackupFailed"
    assert plan["expired"] == [each["metadata"]["name"] for each in world.backups[:2]]
    world.run(1500)
    assert world.run(1501)["condition"]["status"] == "True" and world.run(1502)["status"]["next"] == text(START + 86400)


def test_a_backup_object_expires_only_after_a_later_job_pruned_its_folder():
    world = World(interval="10s")
    for seconds in (0, 10, 20, 30):
        world.run(seconds)
    world.backups[0]["status"]["location"] = "pvc://elsewhere/s/x"
    assert world.run(31)["expired"] == []
    world.backups[3]["status"]["keptSince"] = text(START + 20)
    assert world.run(32)["expired"] == [world.backups[1]["metadata"]["name"]]


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"schedule": "0 0 31 2 *"}, "schedule"),
        ({"schedule": "a b c d e"}, "schedule"),
        ({"schedule": "@daily", "timeZone": "../x"}, "timeZone"),
    ],
)
def test_an_invalid_schedule_or_time_zone_is_reported_by_field(settings, field):
    assert World(**settings).run(0)["problems"][0].startswith(f"spec.backup.{field}")


def test_only_a_backup_that_is_due_waits_for_the_store_to_have_data():
    interval, nightly = World(interval="24h").cr, World(schedule="@daily").cr
    cases = [(interval, False), (interval, True), (nightly, False), (World().cr, False)]
    waits = [backup_schedule(cr, [], serving, START)["waits_for_data"] for cr, serving in cases]
    assert waits == [True, False, False, False]
