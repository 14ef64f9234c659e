"""The filters of a RedisRestore, also in seeded histories whose runs are killed after any single write."""

import random

import pytest

from plugins.filter.event_hooks import with_restore_hooks
from plugins.filter.redis_restore import redis_restore_check, redis_restore_switch, redis_restore_view
from plugins.filter.redis_restore_record import (
    redis_replaced_record,
    redis_restore_begun,
    redis_restore_loaded,
    redis_restore_undone,
)
from plugins.filter.redis_volumes import redis_on_volumes, redis_volumes
from plugins.filter.store_record import record_patches, updated_record
from plugins.plugin_utils.records import any_record, as_annotation, new_record
from plugins.plugin_utils.redis.volume_sets import COMPONENT
from plugins.plugin_utils.schedule import time_text

PODS = ("c-shard-0-0", "c-shard-0-1")
SPEC = {"cluster": "c", "backup": "b", "force": True, "keepOldVolumes": True, "startTimeoutSeconds": 600}
OLD_DATA = {"formed": True, "dataVersion": "redis 8.8.0", "line": "old", "ancestors": {"older": "then"}}
RESULT = {"location": "pvc://x/y", "keys": 3, "ancestors": {"old": "now"}}
NOW = 5000


def item(kind, name, spec=None, at=1000, labels=None, **more):
    metadata = {"name": name, "namespace": "n", "uid": name, "creationTimestamp": time_text(at), "annotations": {}}
    return {"apiVersion": "v", "kind": kind, "metadata": metadata | {"labels": labels or {}}, "spec": spec or {}} | more


def pvc(name, component="server"):
    return item("PersistentVolumeClaim", name, labels={COMPONENT: component})


def job(name, secret="c-redis-system", conditions=()):
    template = {"metadata": {}, "spec": {"volumes": [{"secret": {"secretName": secret}}]}}
    status = {"conditions": [{"type": each, "status": "True", "reason": "R", "message": "No."} for each in conditions]}
    return item("Job", name, {"template": template}, labels={"app.kubernetes.io/managed-by": "rolecall"}, status=status)


def names(items):
    return {each["metadata"]["name"] for each in items}


class World:
    """One store's objects. `run` makes the runbook's writes in its order, and yields after each."""

    def __init__(self):
        self.cr, self.has_loaded = item("RedisCluster", "c"), False
        self.found = {key: [] for key in ("statefulsets", "pods", "pvcs", "jobs", "job_pods")}
        self.found["restores"] = [item("RedisRestore", "r", SPEC, at=NOW)]
        self.start("data")
        for each in (self.cr, *self.found["pvcs"]):
            each["metadata"]["annotations"] = as_annotation(new_record(self.cr) | OLD_DATA)

    def start(self, volumes):
        assert not self.found["jobs"] and all(
            pod["spec"]["volumes"] == [{"name": volumes}] for pod in self.found["pods"]
        )
        claims = {"volumeClaimTemplates": [{"metadata": {"name": volumes}}]}
        self.found["statefulsets"] = [item("StatefulSet", "c-shard-0", claims)]
        self.found["pods"] = [item("Pod", pod, {"volumes": [{"name": volumes}]}) for pod in PODS]
        missing = sorted({f"{volumes}-{pod}" for pod in PODS} - names(self.found["pvcs"]))
        self.found["pvcs"] += map(pvc, missing)

    def volumes(self):
        return redis_volumes(self.cr, self.found["pvcs"], self.found["statefulsets"])

    def metadata(self, name):
        return next(each["metadata"] for each in (self.cr, *self.found["pvcs"]) if each["metadata"]["name"] == name)

    def remember(self, changes):
        self.record = updated_record(self.record, changes)
        for patch in record_patches(self.record, self.cr, self.carriers):
            self.metadata(patch["metadata"]["name"])["annotations"] = patch["metadata"]["annotations"]
            yield

    def delete(self, kind, doomed):
        for name in doomed:
            self.found[kind] = [each for each in self.found[kind] if each["metadata"]["name"] != name]
            yield

    def switch(self, failure):
        yield from self.remember({"replacing": self.record["replacing"] | {"failure": failure}} if failure else {})
        work = redis_restore_switch(self.record, self.cr, self.found, NOW)
        yield from self.delete("statefulsets", work["statefulsets"])
        yield from self.delete("jobs", work["jobs"])
        yield from self.delete("pods", [each["name"] for each in work["pods"]])
        for each in work["labels"]:
            self.metadata(each["name"])["labels"] = each["labels"]
            yield
        yield from self.delete("pvcs", work["pvcs"])
        if "failure" in self.record["replacing"] and work["is_done"]:
            yield from self.remember(redis_restore_undone(self.record, NOW))

    def run(self):
        volumes = self.volumes()
        self.record, self.carriers = volumes["record"], volumes["pvcs"] + volumes["outgoing"]
        view = redis_restore_view(self.record, self.cr, self.found, NOW)
        if view["must_switch"]:
            yield from self.switch(view["failure"])
            return
        yield from self.remember({})
        if not self.found["statefulsets"]:
            yield self.start(volumes["name"])
        elif request := view["request"]:
            verified, sets = {"source": {}, "checksum": None}, {"name": volumes["name"], "all": self.found["pvcs"]}
            yield from self.remember(redis_restore_begun(self.record, request, verified, sets, NOW))
        elif "replacing" in self.record and "restore" in self.record:
            yield from self.delete("jobs", ["c-redis-restore"])
            for each in volumes["outgoing"]:
                each["metadata"]["annotations"] = as_annotation(redis_replaced_record(self.record))
                yield
            self.carriers = volumes["pvcs"]
            yield from self.remember({"loading": None, "replacing": None})
        elif "replacing" in self.record and not self.found["jobs"]:
            yield from self.remember({"formed": True})
            yield self.found["jobs"].append(job("c-redis-restore"))
        elif "replacing" in self.record:
            self.has_loaded = True
            yield from self.remember(redis_restore_loaded(self.record, RESULT, NOW))

    def suffer(self, chance):
        match chance.randrange(25):
            case 0:
                self.found["restores"] = []
            case 1 if self.found["jobs"] and not self.has_loaded:
                self.found["jobs"] = [job("c-redis-restore", conditions=["Failed"])]
            case 2 | 3:  # from Git, and what it owned is gone
                self.cr = item("RedisCluster", "c")
                self.found |= {"statefulsets": [], "pods": [], "jobs": []}


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_every_history_ends_on_all_the_new_data_or_all_the_old(first_seed):
    old, ends = {f"data-{pod}" for pod in PODS}, set()
    for seed in range(first_seed, first_seed + 100):
        chance, world = random.Random(seed), World()
        for number in range(60):
            for _ in world.run():
                assert old <= names(world.found["pvcs"]), seed
                if number < 40 and chance.random() < 0.4:
                    break
            if number < 40:
                world.suffer(chance)
        volumes = world.volumes()
        record, (claims,) = volumes["record"], (each["spec"] for each in world.found["statefulsets"])
        assert not record.keys() & {"replacing", "loading"} and not list(world.run()), seed
        assert claims["volumeClaimTemplates"][0]["metadata"]["name"] == volumes["name"], seed
        assert [any_record(each) for each in volumes["pvcs"]] == [record] * len(PODS), seed
        if "restore" in record:
            assert world.has_loaded and (volumes["name"], record["ancestors"]) == ("data1", RESULT["ancestors"]), seed
            assert record["line"] != OLD_DATA["line"], seed
        else:
            assert names(volumes["pvcs"]) == names(world.found["pvcs"]) == old, seed
        for each in (each for each in world.found["pvcs"] if each["metadata"]["name"] in old):
            assert OLD_DATA.items() <= any_record(each).items() and "replacing" not in any_record(each), seed
        ends |= {each["phase"] for each in record.get("restores", {}).values()}
    assert ends == {"Growing", "Failed"}


@pytest.fixture
def begun():
    world = World()
    list(world.run())
    return world


def test_a_pod_is_deleted_by_force_only_after_its_grace_period(begun):
    begun.found["pods"][0]["metadata"]["deletionTimestamp"] = time_text(NOW + 30)
    planned = [redis_restore_switch(begun.record, begun.cr, begun.found, now)["pods"] for now in (NOW, NOW + 31)]
    other = {"name": PODS[1], "force": False}
    assert planned == [[other], [{"name": PODS[0], "force": True}, other]]


def test_only_the_jobs_that_could_still_connect_are_stopped(begun):
    done, other = job("done", conditions=["Complete"]), job("deletes", secret="s3")
    begun.found["jobs"] = [job("backs-up"), done, other, job("c-redis-restore")]
    assert redis_restore_switch(begun.record, begun.cr, begun.found, NOW)["jobs"] == ["backs-up"]


def test_the_job_of_a_backup_with_a_like_name_is_not_cleaned_up(begun):
    begun.found["jobs"] = [job("c-restore-0123abcd"), job("c-restore-4567abcd")]
    begun.found["jobs"][1]["metadata"]["annotations"] = {"rolecall.dev/found": "{}"}
    assert redis_restore_view(begun.record, begun.cr, begun.found, NOW)["stale_jobs"] == ["c-restore-4567abcd"]


def test_a_restore_is_given_up_at_its_deadline_and_not_while_it_is_being_re_created(begun):
    def failure(now):
        return redis_restore_view(begun.record, begun.cr, begun.found, now)["failure"]

    assert failure(NOW + 600) is None and "startTimeoutSeconds" in failure(NOW + 601)
    begun.cr, begun.found["restores"] = item("RedisCluster", "c", at=NOW), []
    assert failure(NOW + 20) is None and "deleted" in failure(NOW + 21)


def test_the_after_hook_is_due_once_for_a_restore_that_is_undone(begun):
    record = begun.record | {"replacing": begun.record["replacing"] | {"failure": "No."}}
    changes = with_restore_hooks(redis_restore_undone(record, NOW), record, ["after_restore"])
    assert [each["result"]["phase"] for each in changes["hooksDue"]] == ["Failed"]
    assert "hooksDue" not in with_restore_hooks({"restores": changes["restores"]}, record | changes, ["after_restore"])


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({}, "data"),
        ({"data": "server"}, "data"),
        ({"data": "replaced", "data1": "server"}, "data1"),
        ({"data": "replaced", "data2": "replaced"}, "data3"),
    ],
)
def test_a_store_without_statefulsets_never_starts_on_replaced_volumes(claims, expected):
    found = [pvc(f"{name}-c-shard-0-0", component) for name, component in claims.items()]
    assert redis_volumes(item("RedisCluster", "c"), found, [])["name"] == expected


def test_every_mount_of_the_data_follows_the_new_volumes():
    def statefulset(name):
        mounts = {"volumeMounts": [{"name": name}, {"name": "config"}]}
        pod = {"spec": {"containers": [mounts, {"name": "data"}], "initContainers": [mounts]}}
        return {"spec": {"volumeClaimTemplates": [{"metadata": {"name": name}}], "template": pod}}

    assert redis_on_volumes(statefulset("data"), "data2") == statefulset("data2")


@pytest.mark.parametrize(
    ("force", "changes", "phase", "says"),
    [
        (True, {}, "verified", ""),
        (False, {"is_down": True}, "verified", ""),
        (False, {}, "Failed", "set spec.force"),
        (True, {"job": {"phase": "Failed", "message": "It is damaged."}}, "Failed", "damaged"),
        (True, {"job": {"phase": "Running", "message": "It runs."}}, "Running", "runs"),
        (True, {"other_source": "restoreFrom"}, "Running", "remove spec.restoreFrom"),
        (True, {"backups": [item("RedisBackup", "safety", {"cluster": "c"})]}, "Running", "RedisBackup safety"),
        (True, {"backups": [item("RedisBackup", "safety", {"cluster": "c"})], "is_down": True}, "verified", ""),
        (True, {"backups": [item("RedisBackup", "later", {"cluster": "c"}, at=NOW + 1)]}, "verified", ""),
        (True, {"backups": [item("RedisBackup", "other", {"cluster": "d"})]}, "verified", ""),
    ],
)
def test_when_a_restore_may_begin(force, changes, phase, says):
    done = {"phase": "Succeeded", "result": {"path": "n/c/1", "checksum": "sum"}}
    facts = {
        "is_down": False,
        "found": {"source": {"path": "n"}},
        "job": done,
        "other_source": None,
        "backups": [],
    }
    check = redis_restore_check({"spec": SPEC | {"force": force}, "created": NOW}, facts | changes)
    assert ("verified" if check["verified"] else check["phase"]) == phase and says in check["message"]
    assert check["verified"] in (None, {"source": {"path": "n/c/1"}, "checksum": "sum"})
