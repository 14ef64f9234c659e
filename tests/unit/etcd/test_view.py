"""Tests the filters together, from Kubernetes objects and etcd's answers to the view, the workloads and the status."""

import pytest

from plugins.filter.etcd_health import etcd_health
from plugins.filter.etcd_members import (
    CLUSTER_ID,
    INDEX_LABEL,
    REMOVED,
    TRUST,
    etcd_k8s_state,
    etcd_members,
    etcd_peer_url,
)
from plugins.filter.etcd_view import etcd_view
from plugins.filter.etcd_workloads import JOINED, etcd_workloads
from plugins.module_utils.kube.pods import TEMPLATE_CHECKSUM

NOW, LONG_AGO = 1000, "1970-01-01T00:00:00Z"
NO_UPGRADE = {"state": {}, "version": "3.5.16", "may_roll": True} | dict.fromkeys(
    ("state_changed", "trial", "suspect", "backup", "finding", "status", "waits", "has_steps", "under_way")
)
FACTS = {"spec_valid": True, "quota": 2**30, "auth_differs": False, "upgrade": NO_UPGRADE, "restore": {}}
HEALTH_INPUTS = FACTS | {"problems": [], "warnings": [], "steps": [], "rotating": False, "seed": None, "ahead": None}
HEALTH_INPUTS["restore"] = {"growing": False, "gone_since": None}
TROUBLED = ("removed_members", "lost_members", "broken_members", "idle_members")


class FakeCluster:
    """The objects and answers of three healthy members, of which the first leads."""

    recorded_id = None
    last_backup = None
    cordons = None
    announced = ()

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
        self.pods, self.pvcs, self.statefulsets, self.answers = {}, {}, {}, {}
        self.listed, self.unstarted, self.checksum = [0, 1, 2], [], "old"
        for index in self.listed:
            self.add(index)

    def add(self, index, cluster_id="bb"):
        def metadata(name):
            labels = {INDEX_LABEL: str(index), "rolecall.dev/voter": "true"}
            annotations = {CLUSTER_ID: cluster_id, TEMPLATE_CHECKSUM: "old", TRUST: "", "rolecall.dev/certificates": ""}
            return {
                "name": name,
                "uid": name,
                "labels": labels,
                "annotations": annotations,
                "creationTimestamp": LONG_AGO,
            }

        name = f"s-etcd-{index}-0"
        self.pvcs[index] = {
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

    def evaluate(self):
        found = {kind: list(getattr(self, kind).values()) for kind in ("pods", "pvcs", "statefulsets")}
        found |= {"state_configmap": {name: f"{name}=https://it" for name in self.announced}, "nodes": None}
        found |= {"cluster_id": self.recorded_id, "formed": self.cr["status"].get("formed")}
        k8s_state = etcd_k8s_state(found, self.cr, NOW)
        entries = [
            {
                "id": f"id{n}",
                "peer_url": etcd_peer_url(self.cr, n),
                "learner": False,
                "started": n not in self.unstarted,
            }
            for n in self.listed
        ]
        connected = [answer["id"] for answer in self.answers.values() if "id" in answer]
        observed = {"answers": self.answers, "listed": entries or None, "connected": connected if entries else None}
        template = {"metadata": {"annotations": {TEMPLATE_CHECKSUM: self.checksum}}}
        members = etcd_members(k8s_state, observed, template, "", self.cr, self.cordons)
        facts = FACTS | {"wanted_size": self.cr["spec"]["size"], "next": k8s_state["next"]}
        view = etcd_view(members, self.cr["spec"], facts)
        workloads = etcd_workloads(members, view, k8s_state, "", False)
        inputs = HEALTH_INPUTS | {"last_backup": self.last_backup, "workloads": workloads}
        return workloads | {"etcd": view, "health": etcd_health(members, view, self.cr, inputs)}

    def trouble_and_reason(self):
        """The first group of members that the runbook may act on without a healthy cluster, and the reason."""
        found = self.evaluate()
        view = found["etcd"] | {"idle_members": found["etcd"]["idle_members"] * (self.cr["spec"]["size"] < 3)}
        trouble = next((group for group in TROUBLED if view[group] and not view["needs_person"]), None)
        return trouble, found["health"]["reason"]


@pytest.fixture
def fake():
    return FakeCluster()


def test_a_healthy_cluster_is_left_alone_and_no_member_could_start_empty(fake):
    assert fake.trouble_and_reason() == (None, "Healthy")
    assert {workload["initial_cluster"] for workload in fake.evaluate()["members"]} == {JOINED}


@pytest.mark.parametrize("remaining", ["pvcs", "statefulsets", "record", None])
def test_any_trace_of_a_cluster_prevents_another_bootstrap(fake, remaining):
    fake.answers, fake.listed = {}, []
    for kind in {"pods", "pvcs", "statefulsets"} - {remaining}:
        setattr(fake, kind, {})
    fake.recorded_id = "bb" if remaining == "record" else None
    found = fake.evaluate()
    assert found["cluster_id"] == ("bb" if remaining else "founding")
    assert sum(workload["needs_pvc"] for workload in found["members"]) == (0 if remaining else 3)


def as_just_created(fake):
    fake.cr["status"] = {}
    for index in fake.listed:
        fake.add(index, "founding")
        fake.answers[f"s-etcd-{index}-0"]["cluster_id"] = "bb"
        for pod in (fake.pods[index], fake.statefulsets[index]["spec"]["template"]):
            pod["metadata"]["labels"]["rolecall.dev/voter"] = "false"


def test_no_client_is_admitted_until_every_first_member_has_started(fake):
    as_just_created(fake)
    fake.unstarted, answer = [2], fake.answers["s-etcd-2-0"]
    fake.set_state(2, {"waiting": {"reason": "ErrImagePull"}})
    found = fake.evaluate()
    assert len(found["could_bootstrap"]) == 3 and not found["relabel"]
    assert [each["initial_cluster"] == JOINED for each in found["members"]] == [True, True, False]
    assert not any(each["serves"] for each in found["members"])
    assert (found["health"]["reason"], found["health"]["stalled"]) == ("Bootstrapping", True)
    fake.unstarted = []
    fake.set_state(2, {"running": {}}, "True")
    fake.answers["s-etcd-2-0"] = answer
    found = fake.evaluate()
    assert {each["initial_cluster"] for each in found["members"]} == {JOINED}
    assert [each["serves"] for each in found["relabel"]] == [True] * 3


def test_first_members_without_a_leader_may_still_bootstrap_and_keep_their_number(fake):
    as_just_created(fake)
    fake.answers, fake.listed, fake.cr["spec"]["size"] = {}, [], 1
    found = fake.evaluate()
    assert not found["could_bootstrap"] and not found["relabel"]
    assert [each["initial_cluster"].count("=") for each in found["members"]] == [3] * 3
    assert "shrinks once 2 of them run" in found["health"]["message"]


def test_a_first_member_that_has_never_started_may_still_start_after_the_first_quorum_is_lost(fake):
    as_just_created(fake)
    fake.answers, fake.listed, fake.recorded_id, fake.announced = {}, [], "bb", ["s-etcd-2-0"]
    del fake.pods[2], fake.pvcs[2], fake.statefulsets[2]
    *started, last = fake.evaluate()["members"]
    assert {each["initial_cluster"] for each in started} == {JOINED}
    assert (last["initial_cluster"].count("="), last["needs_pvc"], last["serves"]) == (3, True, False)


@pytest.mark.parametrize("created", [0, 1, 2])
def test_first_members_whose_objects_were_refused_keep_their_names_and_once_one_exists_their_number(fake, created):
    as_just_created(fake)
    found = {kind: list(getattr(fake, kind).values())[:created] for kind in ("pods", "pvcs", "statefulsets")}
    names = [f"s-etcd-{index}-0" for index in range(3)]
    record = {"next": "3"} | dict.fromkeys(names, ",".join(f"{name}=https://it" for name in names))
    fake.cr["spec"]["size"] = 1
    state = etcd_k8s_state(found | {"state_configmap": record, "nodes": None}, fake.cr, NOW)
    assert [member["name"] for member in state["members"]] == (names if created else names[:1])


def test_a_learner_whose_objects_were_refused_keeps_its_name_and_its_certificate(fake):
    found = {kind: list(getattr(fake, kind).values()) for kind in ("pods", "pvcs", "statefulsets")}
    fake.cr["spec"]["size"], name = 5, "s-etcd-3-0"
    before, refused, lost = (
        etcd_k8s_state(found | {"state_configmap": record, "nodes": None, "formed": True}, fake.cr, NOW)
        for record in ({}, *({"next": 4, name: initial} for initial in (f"{name}=https://it", JOINED)))
    )
    assert (refused["members"], refused["hostnames"]) == (before["members"], before["hostnames"])
    assert name not in str(lost["hostnames"])  # the name of a member that has started is never used again


@pytest.mark.parametrize("lingering", [["pods"], ["pvcs"], ["pods", "pvcs"]], ids="+".join)
def test_the_certificate_does_not_wait_for_a_discarded_member_to_be_gone(fake, lingering):
    def hostnames(kinds):
        found = {
            kind: [item for index, item in getattr(fake, kind).items() if index < 2 or kind in kinds]
            for kind in ("pods", "pvcs", "statefulsets")
        }
        return etcd_k8s_state(found | {"state_configmap": {"next": 3}, "nodes": None}, fake.cr, NOW)["hostnames"]

    assert "s-etcd-2-0" in str(hostnames(["pvcs"]))
    fake.pvcs[2]["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert hostnames(lingering) == hostnames([])
    assert "s-etcd-2-0" in str(hostnames(["statefulsets", *lingering]))


def test_only_the_volume_of_a_member_that_the_operator_removed_is_deleted(fake):
    fake.listed = [0]  # as the first member would say if its volume were reset to its first day
    assert fake.trouble_and_reason() == (None, "ForeignMember")
    for index in (1, 2):
        fake.pvcs[index]["metadata"]["annotations"][REMOVED] = "true"
    assert fake.trouble_and_reason() == ("removed_members", "StepSkipped")


def test_a_member_whose_removal_has_begun_serves_clients_only_if_another_is_down(fake):
    fake.pvcs[2]["metadata"]["annotations"][REMOVED] = "true"
    assert fake.evaluate()["relabel"] == [{"name": "s-etcd-2-0", "serves": False}]
    fake.set_state(1, {"waiting": {}})
    assert fake.evaluate()["relabel"] == []


@pytest.mark.parametrize("edit", ["shrink", "grow", "roll"])
def test_a_change_that_no_step_has_made_is_reported_and_touches_nothing(fake, edit):
    fake.cr["spec"]["size"], fake.checksum = {"shrink": (1, "old"), "grow": (5, "old"), "roll": (3, "new")}[edit]
    found = fake.evaluate()
    assert [found["health"][key] for key in ("ready", "reason", "requeue_after")] == [False, "StepSkipped", None]
    assert found["relabel"] == [] and found["quorum"] == 2


def test_the_voter_to_remove_first_is_one_that_shares_its_node(fake):
    fake.cr["spec"]["size"], fake.pods[1]["spec"]["nodeName"] = 1, "host0"
    assert [member["name"] for member in fake.evaluate()["etcd"]["surplus_voters"]] == ["s-etcd-1-0", "s-etcd-0-0"]


@pytest.mark.parametrize(
    ("size", "in_use", "fragmented", "full"),
    [(200, 50, True, False), (200, 150, False, False), (1000, 990, False, True)],
)
def test_members_that_need_space_are_listed_with_the_leader_last(fake, size, in_use, fragmented, full):
    for answer in fake.answers.values():
        answer |= {"size": size * 2**20, "in_use": in_use * 2**20}
    view = fake.evaluate()["etcd"]
    assert [each["leader"] for each in view["fragmented_voters"]] == [False, False, True] * fragmented
    assert [each["leader"] for each in view["reclaimable_voters"]] == [False, False, True] * full


def test_a_pvc_of_another_cluster_is_reported_and_does_not_change_the_cluster_id(fake):
    fake.add(7, cluster_id="aa")
    del fake.pods[7], fake.statefulsets[7], fake.answers["s-etcd-7-0"]
    found = fake.evaluate()
    assert ": s-etcd-7-0." in found["health"]["message"] and found["cluster_id"] == "bb"
    assert [workload["index"] for workload in found["members"]] == [0, 1, 2]


def test_a_volume_that_kubernetes_has_lost_is_replaced_and_one_that_only_hangs_is_reported(fake):
    fake.set_state(2, {"waiting": {"reason": "ContainerCreating"}})
    assert fake.trouble_and_reason() == (None, "MemberDown") and fake.evaluate()["health"]["stalled"]
    fake.pvcs[2]["status"] = {"phase": "Lost"}
    assert fake.trouble_and_reason() == ("lost_members", "MemberDown")


@pytest.mark.parametrize(("reason", "trouble"), [("Error", "lost_members"), ("OOMKilled", None)])
def test_a_member_that_keeps_crashing_is_replaced_unless_it_lacks_memory(fake, reason, trouble):
    fake.set_state(2, {"terminated": {"exitCode": 2, "reason": reason}})
    assert fake.trouble_and_reason()[0] == trouble


@pytest.mark.parametrize("backup", [None, {"name": "nightly", "time": "2026-01-01T00:00:00Z"}])
@pytest.mark.parametrize("survivors", [0, 1])
def test_the_lost_quorum_message_names_the_backup_and_gives_the_safest_action_first(fake, backup, survivors):
    fake.listed, fake.last_backup, fake.answers["s-etcd-0-0"]["healthy"] = [], backup, False
    for index in range(survivors, 3):
        fake.set_state(index, {"waiting": {}})
        del fake.pvcs[index]
    message = fake.evaluate()["health"]["message"]
    assert ("The latest backup is nightly" if backup else "There is no completed EtcdBackup") in message
    assert ("kubectl -n n exec s-etcd-0-0 -- etcdctl snapshot save" in message) == bool(survivors)
    assert message.index("bring back the lost volumes") < message.index("create an EtcdRestore")


def test_an_unverified_pod_template_is_tried_on_one_member_only(fake):
    fake.checksum = "new"
    assert not any(workload["updated"] for workload in fake.evaluate()["members"])
    assert fake.evaluate()["etcd"]["outdated_voters"][-1]["leader"]
    for stamped in (fake.pods[1], fake.statefulsets[1]["spec"]["template"]):
        stamped["metadata"]["annotations"][TEMPLATE_CHECKSUM] = "new"
    fake.set_state(1, {"terminated": {"exitCode": 2, "reason": "Error"}})
    assert fake.trouble_and_reason() == (None, "RolloutStuck")
    fake.set_state(2, {"waiting": {}})
    fake.listed, fake.answers["s-etcd-0-0"]["healthy"] = [], False
    assert fake.trouble_and_reason() == (None, "QuorumLost")
    assert [workload["updated"] for workload in fake.evaluate()["members"]] == [False, True, False]
