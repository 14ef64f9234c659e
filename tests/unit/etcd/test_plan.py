"""From Kubernetes objects and etcd's answers to the plan and the verdict."""

import pytest

from plugins.filter.etcd_health import etcd_health
from plugins.filter.etcd_members import (
    CLUSTER_ID,
    INDEX_LABEL,
    REMOVED,
    TRUST,
    etcd_members,
    etcd_peer_url,
    etcd_roster,
)
from plugins.filter.etcd_plan import JOINED, etcd_plan
from plugins.module_utils.kube.pods import TEMPLATE_CHECKSUM

NOW, LONG_AGO = 1000, "1970-01-01T00:00:00Z"
NOTES = {"problems": [], "warnings": [], "quota": 2**30, "deferred": None, "rotating": False}


class World:
    recorded_id = None

    """Three healthy members, of which the first leads."""

    def __init__(self):
        spec = {
            "size": 3,
            "version": "3.5.16",
            "storage": {"size": "1Gi"},
            "tls": {"enabled": True},
            "clusterDomain": "local",
            "healing": {"graceSeconds": 300},
            "maintenance": {"defragmentAbove": "100Mi", "defragmentWastePercent": 45},
        }
        self.cr = {"metadata": {"name": "s", "namespace": "n"}, "spec": spec, "status": {"formed": True}}
        self.pods, self.claims, self.statefulsets, self.answers = {}, {}, {}, {}
        self.listed, self.checksum = [0, 1, 2], "old"
        for index in self.listed:
            self.add(index)

    def add(self, index, cluster_id="bb"):
        def metadata(name):
            labels = {INDEX_LABEL: str(index), "rolecall.dev/voter": "true"}
            notes = {CLUSTER_ID: cluster_id, TEMPLATE_CHECKSUM: "old", TRUST: "", "rolecall.dev/certificates": ""}
            return {"name": name, "uid": name, "labels": labels, "annotations": notes, "creationTimestamp": LONG_AGO}

        name = f"s-etcd-{index}-0"
        self.claims[index] = {
            "metadata": metadata(f"data-{name}"),
            "spec": {"resources": {"requests": {"storage": "1Gi"}}},
        }
        self.statefulsets[index] = {"metadata": metadata(name[:-2]), "spec": {"template": {"metadata": metadata("")}}}
        self.pods[index] = {"metadata": metadata(name), "spec": {"nodeName": f"host{index}"}}
        self.set_state(index, {"running": {}}, "True")
        facts = {"id": f"id{index}", "cluster_id": cluster_id, "leader": "id0", "version": "3.5.16", "healthy": True}
        self.answers[name] = facts | dict.fromkeys(("applied", "revision", "size", "in_use"), 1)

    def set_state(self, index, state, ready="False"):
        self.answers.pop(f"s-etcd-{index}-0", None)
        self.pods[index]["status"] = {
            "podIP": f"10.0.0.{index}",
            "conditions": [{"type": "Ready", "status": ready, "lastTransitionTime": LONG_AGO}],
            "containerStatuses": [{"name": "server", "image": "etcd", "state": state}],
        }

    def plan(self):
        found = {kind: list(getattr(self, kind).values()) for kind in ("pods", "claims", "statefulsets")}
        roster = etcd_roster(found | {"record": {}, "hosts": None, "cluster_id": self.recorded_id}, self.cr, NOW)
        entries = [
            {"id": f"id{n}", "name": "started", "peer_url": etcd_peer_url(self.cr, n), "learner": False}
            for n in self.listed
        ]
        connected = [answer["id"] for answer in self.answers.values() if "id" in answer]
        observed = {"answers": self.answers, "listed": entries or None, "connected": connected if entries else None}
        template = {"metadata": {"annotations": {TEMPLATE_CHECKSUM: self.checksum}}}
        members = etcd_members(roster, observed, template, "", self.cr)
        plan = etcd_plan(members, roster, self.cr["spec"], True, 2**30, "")
        return plan | {"health": etcd_health(members, plan, self.cr, NOTES)}

    def verdict(self):
        plan = self.plan()
        return plan["step"]["action"], plan["health"]["reason"]


@pytest.fixture
def world():
    return World()


def test_a_whole_cluster_is_left_alone_and_no_member_could_start_empty(world):
    assert world.verdict() == (None, "Healthy")
    assert {workload["initial_cluster"] for workload in world.plan()["workloads"]} == {JOINED}


@pytest.mark.parametrize("witness", ["claims", "statefulsets", "record", None])
def test_any_trace_of_a_cluster_keeps_another_from_being_founded(world, witness):
    world.answers, world.listed = {}, []
    for kind in {"pods", "claims", "statefulsets"} - {witness}:
        setattr(world, kind, {})
    world.recorded_id = "bb" if witness == "record" else None
    plan = world.plan()
    assert plan["cluster_id"] == ("bb" if witness else "founding")
    assert sum(workload["needs_claim"] for workload in plan["workloads"]) == (0 if witness else 1)


@pytest.mark.parametrize("others", [0, 3], ids=["founder", "learner"])
def test_a_newcomer_whose_objects_were_refused_keeps_its_name_and_its_certificate(world, others):
    found = {kind: list(getattr(world, kind).values())[:others] for kind in ("pods", "claims", "statefulsets")}
    world.cr["spec"]["size"], name = 5, f"s-etcd-{others}-0"
    before, refused, lost = (
        etcd_roster(found | {"record": record, "hosts": None}, world.cr, NOW)
        for record in ({}, *({"next": others + 1, name: initial} for initial in (f"{name}=https://it", JOINED)))
    )
    assert (refused["members"], refused["hostnames"]) == (before["members"], before["hostnames"])
    assert name not in str(lost["hostnames"])  # one that has ever started is never named again


@pytest.mark.parametrize("lingering", [["pods"], ["claims"], ["pods", "claims"]], ids="+".join)
def test_the_certificate_does_not_wait_for_a_discarded_member_to_be_gone(world, lingering):
    def hostnames(kinds):
        found = {
            kind: [item for index, item in getattr(world, kind).items() if index < 2 or kind in kinds]
            for kind in ("pods", "claims", "statefulsets")
        }
        return etcd_roster(found | {"record": {"next": 3}, "hosts": None}, world.cr, NOW)["hostnames"]

    assert "s-etcd-2-0" in str(hostnames(["claims"]))
    world.claims[2]["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert hostnames(lingering) == hostnames([])
    assert "s-etcd-2-0" in str(hostnames(["statefulsets", *lingering]))


def test_only_the_volume_of_a_member_that_the_operator_removed_is_deleted(world):
    world.listed = [0]  # as a founder that was put back to its first day would say
    assert world.verdict() == (None, "ForeignMember")
    for index in (1, 2):
        world.claims[index]["metadata"]["annotations"][REMOVED] = "true"
    assert world.verdict() == ("discard", "RemovingMember")


def test_the_note_of_a_removal_is_taken_back_only_when_no_removal_can_be_under_way(world):
    world.claims[2]["metadata"]["annotations"][REMOVED] = "true"
    assert world.plan()["spared"] == ["s-etcd-2-0"]
    world.cr["spec"]["size"] = 1
    assert world.plan()["spared"] == []
    world.cr["spec"]["size"] = 3
    world.set_state(2, {"waiting": {}})
    assert world.plan()["spared"] == []


def test_a_claim_of_another_cluster_is_named_and_changes_no_id(world):
    world.add(7, cluster_id="aa")
    del world.pods[7], world.statefulsets[7], world.answers["s-etcd-7-0"]
    plan = world.plan()
    assert ": s-etcd-7-0." in plan["health"]["message"] and plan["cluster_id"] == "bb"
    assert [workload["index"] for workload in plan["workloads"]] == [0, 1, 2]


def test_a_volume_that_kubernetes_has_lost_is_replaced_and_one_that_only_hangs_is_reported(world):
    world.set_state(2, {"waiting": {"reason": "ContainerCreating"}})
    assert world.verdict() == (None, "MemberDown") and world.plan()["health"]["stalled"]
    world.claims[2]["status"] = {"phase": "Lost"}
    assert world.verdict() == ("remove", "RemovingMember")


@pytest.mark.parametrize(("reason", "action"), [("Error", "remove"), ("OOMKilled", None)])
def test_a_member_that_keeps_crashing_is_replaced_unless_it_lacks_memory(world, reason, action):
    world.set_state(2, {"terminated": {"exitCode": 2, "reason": reason}})
    assert world.verdict()[0] == action


def test_a_pod_that_has_yet_to_work_is_tried_on_one_member_only(world):
    world.checksum = "new"
    assert [workload["updated"] for workload in world.plan()["workloads"]] == [False, True, False]
    for stamped in (world.pods[1], world.statefulsets[1]["spec"]["template"]):
        stamped["metadata"]["annotations"][TEMPLATE_CHECKSUM] = "new"
    world.set_state(1, {"terminated": {"exitCode": 2, "reason": "Error"}})
    assert world.verdict() == (None, "RolloutStuck")
    world.set_state(2, {"waiting": {}})
    world.listed, world.answers["s-etcd-0-0"]["healthy"] = [], False
    assert world.verdict() == (None, "QuorumLost")
    assert [workload["updated"] for workload in world.plan()["workloads"]] == [False, True, False]
