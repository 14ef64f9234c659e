"""The annotations rolecall.dev/restart and rolecall.dev/failover, followed over several runs."""

import json
import random

import pytest

from plugins.filter.store_requests import requested_failover, store_requests
from plugins.plugin_utils.restart_requests import is_restart_requested

READY = {"ready": True, "stalled": False, "reason": "Healthy", "message": "All is well."}
ROLLING = READY | {"ready": False, "reason": "RollingUpdate"}
STALLED = ROLLING | {"stalled": True, "reason": "InvalidSpec", "message": "spec.version is wrong."}


class Store:
    """Does with the filter's result what roles/store/tasks/requests.yml does."""

    def __init__(self, shards=2, size=2):
        self.annotations, self.status, self.record, self.now, self.created = {}, {"formed": True}, {}, 0, 0
        self.shards = [[f"db-{shard}-{number}" for number in range(size)] for shard in range(shards)]
        self.leaders, self.behind, self.pods = [shard[0] for shard in self.shards], set(), {}
        for name in sum(self.shards, []):  # noqa: RUF017
            self.create(name)

    @property
    def cr(self):
        return {"metadata": {"annotations": self.annotations}, "status": self.status}

    def create(self, name):
        self.created += 1
        self.pods[name] = {"metadata": {"name": name, "uid": f"{self.created:08}-0000"}}

    def ask(self, name, value, **options):
        self.annotations[f"rolecall.dev/{name}"] = value
        return self.run(**options)["status"][name]

    def run(self, health=READY, writes=3):
        """A run that is killed makes fewer `writes`."""
        groups = [
            {"leader": leader, "members": pods, "candidates": sorted(set(pods) - {leader} - self.behind)}
            for leader, pods in zip(self.leaders, self.shards, strict=True)
        ]
        facts = {"pods": list(self.pods.values()), "groups": groups, "now": self.now}
        result = store_requests(self.cr, self.record, health, facts)
        if writes > 0:
            self.record = {"requests": json.loads(json.dumps(result["record"]))} if result["record"] else {}
        for patch in result["pod_patches"] if writes > 1 else []:
            given = patch["metadata"]["annotations"]
            self.pods[patch["metadata"]["name"]]["metadata"]["annotations"] = {k: v for k, v in given.items() if v}
        if writes > 2:
            self.status = {"formed": True} | ({"requests": result["status"]} if result["status"] else {})
        return result

    @property
    def failover(self):
        return requested_failover(self.cr, self.record)

    @property
    def to_restart(self):
        return [name for name, pod in self.pods.items() if is_restart_requested(pod, None)]

    def promote(self, pod):
        self.leaders[int(pod.split("-")[1])] = pod


@pytest.mark.parametrize("seed", range(30))
def test_each_pod_restarts_once_and_each_shard_fails_over_once_however_runs_are_killed(seed):
    chance, store, restarted, promoted = random.Random(seed), Store(3, 3), [], []
    store.annotations |= {"rolecall.dev/restart": "1", "rolecall.dev/failover": "any@1"}
    for _ in range(80):
        if waiting := [pod for pod in store.failover["to"] if pod not in store.leaders]:
            promoted.append(waiting[0])
            store.promote(waiting[0])
        elif store.to_restart:
            restarted.append(store.to_restart[0])
            store.create(restarted[-1])
        result = store.run(writes=chance.randint(0, 3))
        assert result["status"]["restart"]["phase"] == ("Completed" if len(restarted) == 9 else "Running")
        if store.record and chance.random() < 0.2:
            store.status = {}
    assert sorted(restarted) == sorted(store.pods) and promoted == ["db-0-1", "db-1-1", "db-2-1"]
    store.run()
    assert not store.run()["is_due"]


def test_the_store_is_not_ready_from_the_first_run_until_the_last_pod_is_back():
    store = Store(1, 1)
    store.annotations["rolecall.dev/restart"] = "1"
    assert store.run()["health"]["ready"] is False
    store.create("db-0-0")
    assert store.run(ROLLING)["status"]["restart"]["phase"] == "Running"
    assert [event["reason"] for event in store.run()["events"]] == ["RestartCompleted"]


def test_a_stalled_store_refuses_a_restart_and_one_that_stalls_later_goes_on():
    store = Store()
    assert "spec.version is wrong" in store.ask("restart", "1", health=STALLED)["message"]
    assert store.run()["status"]["restart"]["phase"] == "Refused" and not store.to_restart
    assert store.ask("restart", "2", health=STALLED | {"reason": "PartlyApplied"})["phase"] == "Running"
    assert store.run(STALLED)["status"]["restart"]["phase"] == "Stalled"
    assert store.run()["status"]["restart"]["phase"] == "Running" and len(store.to_restart) == 4


def test_removing_the_annotations_withdraws_the_requests():
    store = Store()
    store.ask("restart", "1")
    store.ask("failover", "db-0-1")
    store.annotations.clear()
    assert store.failover == {"to": [], "keep": []}
    store.run()
    assert (store.to_restart, store.record, store.status) == ([], {}, {"formed": True})


def test_a_request_that_comes_with_a_new_store_does_nothing():
    store = Store()
    store.status = {}
    assert store.ask("restart", "from-git")["phase"] == "Refused"
    store.run()
    assert not store.to_restart


@pytest.mark.parametrize(
    ("size", "behind", "value", "reason"),
    [
        (2, [], "2027-01-01", "'2027-01-01' is not a pod that can lead. Name any, or one of these: db-0-0, db-0-1"),
        (1, [], "any", "db-0-0 has the only copy"),
        (3, ["db-1-1"], "db-1-1@x", "db-1-1 cannot take over from db-1-0 now"),
        (2, ["db-1-1"], "any", "No pod can take over from db-1-0 now"),
    ],
)
def test_a_failover_that_is_not_possible_now_is_refused_for_good(size, behind, value, reason):
    store = Store(2, size)
    store.behind = set(behind)
    answer = store.ask("failover", value)
    assert answer["phase"] == "Refused" and reason in answer["message"]
    store.behind = set()
    store.run()
    assert store.failover["to"] == []


def test_a_failover_that_does_not_happen_fails_with_the_reason_and_is_not_tried_later():
    store = Store()
    store.ask("failover", "db-0-1")
    store.now = 61
    answer = store.run(ROLLING | {"message": "Held back."})["status"]["failover"]
    assert answer["phase"] == "Failed" and answer["message"].endswith("Held back.") and store.failover["to"] == []


def test_the_leaders_of_earlier_requests_are_kept_through_later_ones():
    store = Store()
    for pod in ("db-0-1", "db-1-1"):
        store.ask("failover", pod)
        store.promote(pod)
        assert store.run()["status"]["failover"]["phase"] == "Completed"
    assert store.ask("failover", "typo")["phase"] == "Refused"
    assert sorted(store.failover["keep"]) == ["db-0-1", "db-1-1"]
    assert store.ask("failover", "db-0-1@again")["phase"] == "Completed"
