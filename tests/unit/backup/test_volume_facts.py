"""The facts from which roles/backup guards and moves a backup PVC."""

import json

import pytest

from plugins.filter.backup_guard import (
    POD_SETTINGS,
    backup_guards,
    deleted_store,
    leaves_guard_to_backup,
    pod_settings_patches,
)
from plugins.filter.backup_record import backup_data
from plugins.filter.backup_volume import (
    COPIED_TO,
    COPY_OF,
    FIRST_CREATED,
    MOVED_TO,
    backup_move_phase,
    backup_volume,
    node_queries,
    off_cordoned_nodes,
    pvc_users,
)

OURS = {"app.kubernetes.io/managed-by": "rolecall", "app.kubernetes.io/component": "backup"}
HOST = "kubernetes.io/hostname"


def pvc(name, uid, annotations=None, labels=OURS, **metadata):
    metadata |= {"name": name, "uid": uid, "labels": labels, "annotations": annotations or {}}
    metadata.setdefault("creationTimestamp", "2026-01-01T00:00:00Z")
    return {"metadata": metadata, "spec": {"volumeName": f"pv-{uid}", "storageClassName": "", "resources": {"a": 1}}}


def volume(uid, value, key=HOST, part="matchExpressions"):
    required = {"nodeSelectorTerms": [{part: [{"key": key, "operator": "In", "values": [value]}]}]}
    spec = {"nodeAffinity": {"required": required}}
    return {"kind": "PersistentVolume", "metadata": {"name": f"pv-{uid}"}, "spec": spec}


def node(name, cordoned):
    labels = {HOST: f"host-{name}", "topology.kubernetes.io/zone": "z"}
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": {"unschedulable": cordoned}}


def test_only_a_volume_that_names_one_node_is_guarded_and_moved():
    nodes = [node("a", True), node("b", False)]
    for found, cordoned, guards in [
        (volume("1", "host-a"), "a", 1),
        (volume("1", "a", "metadata.name", "matchFields"), "a", 1),
        (volume("1", "host-b"), None, 1),
        (volume("1", "z", "topology.kubernetes.io/zone"), None, 0),
    ]:
        facts = backup_volume([pvc("b", "1")], "b", [found, *nodes])
        assert (facts["pvc"]["cordoned"], len(facts["guards"]), len(node_queries([found]))) == (
            cordoned,
            guards,
            guards,
        )


def test_each_node_with_a_copy_has_one_guard_until_its_pvc_is_deleted():
    temporary = pvc("b-move", "2", {COPY_OF: "1"})
    apart, together = ([volume("1", "host-a"), volume("2", host)] for host in ("host-b", "host-a"))
    both = backup_volume([pvc("b", "1"), temporary], "b", apart)["guards"]
    (left,) = backup_volume([pvc("b", "1", deletionTimestamp="now"), temporary], "b", apart)["guards"]
    assert len(both) == 2 and left in both and "host-b" in str(left)
    assert len(backup_volume([pvc("b", "1"), temporary], "b", together)["guards"]) == 1


@pytest.mark.parametrize(
    ("uid", "copied_to", "is_original", "is_copied"),
    [
        ("1", None, True, False),
        ("1", "2", True, True),
        ("1", "of an earlier object", True, False),  # this one may be empty, and the original has the files
        ("3", "of an earlier object", False, True),  # this one may have the only copy
        (None, "2", False, True),
        (None, None, False, False),
    ],
)
def test_the_temporary_pvc_replaces_the_original_only_if_it_was_itself_filled(uid, copied_to, is_original, is_copied):
    temporary = pvc("b-move", "2", {COPY_OF: "1"} | ({COPIED_TO: copied_to} if copied_to else {}))
    facts = backup_volume([temporary, *([pvc("b", uid)] if uid else [])], "b", [])
    assert (facts["is_original"], facts["is_copied"]) == (is_original, is_copied)
    assert backup_move_phase([temporary]) == ("copied" if copied_to else "copying")


def test_pvcs_of_others_are_left_alone():
    facts = backup_volume([pvc("b", "1", labels={}), other := pvc("b-move", "2")], "b", [volume("1", "host-a")])
    assert (facts["pvc"], facts["temporary"], facts["guards"], facts["taken"]) == (None, None, [], ["b", "b-move"])
    assert backup_move_phase([other]) == backup_move_phase([]) == ""


def test_a_new_pvc_keeps_the_users_metadata_and_nothing_of_the_old_binding():
    annotations = {COPY_OF: "1", COPIED_TO: "2", "volume.kubernetes.io/selected-node": "a", "team": "storage"}
    template = backup_volume([pvc("b-move", "2", annotations)], "b", [])["temporary"]["template"]
    kept = {"team": "storage", "rolecall.dev/retain": "true", FIRST_CREATED: "2026-01-01T00:00:00Z"}
    assert template["metadata"] == {"labels": OURS, "annotations": kept}
    assert template["spec"] == {"storageClassName": "", "resources": {"a": 1}}


def test_pods_that_mount_the_pvc_are_told_apart():
    def pod(name, phase, labels, claim="b", **spec):
        metadata = {"name": name, "labels": labels | {"batch.kubernetes.io/job-name": f"job-{name}"}}
        volumes = [{"emptyDir": {}}, {"persistentVolumeClaim": {"claimName": claim}}]
        return {"metadata": metadata, "spec": spec | {"volumes": volumes}, "status": {"phase": phase}}

    pods = [
        pod("waiting", "Pending", OURS),
        pod("failed", "Failed", OURS, nodeName="a"),
        pod("sender", "Running", OURS | {"rolecall.dev/copy": "c"}, nodeName="a"),
        pod("elsewhere", "Running", OURS, claim="other", nodeName="a"),
        pod("users", "Succeeded", {}, nodeName="a"),
        pod("evicted", "Pending", {}),
    ]
    assert pvc_users(pods, "b") == {"jobs": ["job-waiting"], "ended": ["failed"], "others": ["users"]}


def test_a_volume_whose_node_is_deleted_is_not_taken_for_uncordoned():
    for nodes, is_gone in (([], True), ([node("a", False)], False)):
        assert backup_volume([pvc("b", "1")], "b", [volume("1", "host-a"), *nodes])["pvc"]["node_is_gone"] == is_gone


def test_a_job_that_tolerates_a_cordon_is_kept_off_cordoned_nodes_within_its_own_affinity():
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    own = {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}
    pod = {"affinity": {"nodeAffinity": {required: {"nodeSelectorTerms": [own]}}}}
    store = {"spec": {"podTemplate": {"spec": pod}}}
    assert off_cordoned_nodes(store, [node("a", True)]) == store

    pod["tolerations"] = [{"operator": "Exists"}]
    affinity = off_cordoned_nodes(store, [node("a", True)])["spec"]["backup"]["podTemplate"]["spec"]["affinity"]
    not_there = {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["a"]}]}
    assert affinity["nodeAffinity"][required]["nodeSelectorTerms"] == [own | not_there]


def test_guards_of_another_resource_are_told_from_our_own():
    def guard(kind, creator, ready=0, **labels):
        metadata = {"labels": labels, "annotations": {"rolecall.dev/created-for": f"{creator}:{kind}/x"}}
        metadata["ownerReferences"] = [{"name": "any"}]
        return {"kind": kind, "metadata": metadata, "status": {"readyReplicas": ready}}

    backup, own = {"kind": "EtcdBackup", "metadata": {"name": "a.b"}}, "EtcdBackup.rolecall.dev/a.b"
    copy = guard("PodDisruptionBudget", own, **{"rolecall.dev/copy": "c"})
    guards = [guard("PodDisruptionBudget", own), guard("StatefulSet", own, 1), guard("StatefulSet", own)]
    facts = {"objects": guards, "not_running": guards[2:], "copies": ["c"], "other_owner": None, "abandoned": None}
    assert backup_guards([*guards, copy], backup) == facts
    of_store = guard("StatefulSet", "EtcdCluster.rolecall.dev/a.b")
    assert backup_guards([*guards, of_store], backup)["other_owner"] == "EtcdCluster a.b"
    del of_store["metadata"]["ownerReferences"]
    assert backup_guards([*guards, copy, of_store], backup) == facts | {
        "abandoned": {"objects": [of_store], "copies": []}
    }


def test_a_backup_guards_for_a_store_that_is_gone_or_paused_and_stops_when_the_store_asks():
    def store(reason="", **metadata):
        return [{"metadata": metadata, "status": {"conditions": [{"type": "BackupsGuarded", "reason": reason}]}}]

    for stores in ([], store(deletionTimestamp="now"), store(annotations={"rolecall.dev/paused": "true"})):
        assert leaves_guard_to_backup(stores, False) and leaves_guard_to_backup(stores, True)
    assert leaves_guard_to_backup(store(), True) and not leaves_guard_to_backup(store(), False)
    assert not leaves_guard_to_backup(store("ChangingOwner"), True)


def test_the_pvc_keeps_where_a_deleted_stores_pods_may_run_and_nothing_that_runs_a_program():
    placement = {"tolerations": [{"key": "db"}], "imagePullSecrets": [{"name": "login"}]}
    job = {"name": "job", "resources": {"requests": {"cpu": "1"}}}
    servers = placement | {"hostPID": True, "containers": [{"name": "server", "resources": {}}]}
    jobs = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [job | {"env": [{"name": "TOKEN"}]}]}}
    (patch,) = pod_settings_patches(
        [pvc("b", "1")], {"spec": {"podTemplate": {"spec": servers}, "backup": {"podTemplate": jobs}}}
    )
    marked = pvc("b", "1", patch["metadata"]["annotations"])
    store = deleted_store([marked])
    assert store["spec"]["backup"]["podTemplate"] == jobs | {"spec": placement | {"containers": [job]}}
    assert pod_settings_patches([marked], store) == pod_settings_patches([pvc("b", "1")], {"spec": {}}) == []

    edited = {"spec": {"hostPID": True, "containers": [{"name": "job", "command": ["sh"]}]}}
    assert deleted_store([pvc("b", "1", {POD_SETTINGS: json.dumps(edited)})])["spec"]["backup"]["podTemplate"] == {}
    with pytest.raises(ValueError, match="Remove it"):
        deleted_store([pvc("b", "1", {POD_SETTINGS: "[1]"})])


LATER = "2026-03-01T00:00:00Z"
MOVED = {FIRST_CREATED: "2026-01-01T00:00:00Z", MOVED_TO: "3"}


@pytest.mark.parametrize(
    ("pvcs", "record", "must_search", "problem"),
    [
        ([pvc("b", "1")], {}, False, None),
        ([], {}, False, "has been deleted"),
        ([pvc("b", "1", deletionTimestamp=LATER)], {}, False, "has been deleted"),
        ([pvc("b-move", "2", {COPY_OF: "1"})], {}, False, "has been deleted"),
        ([pvc("b-move", "2", {COPY_OF: "1", COPIED_TO: "2"})], {}, False, None),
        ([pvc("b", "3", MOVED, creationTimestamp=LATER)], {}, False, None),
        ([pvc("b", "made from its manifest", MOVED, creationTimestamp=LATER)], {}, True, None),
        ([pvc("b", "3", creationTimestamp=LATER)], {}, True, None),
        ([pvc("b", "3", creationTimestamp=LATER)], {"searchedAt": LATER}, False, None),
        ([pvc("b", "3", creationTimestamp=LATER)], {"searchedAt": LATER, "missing": ""}, False, "has been replaced"),
        ([pvc("b", "3", creationTimestamp=LATER)], {"searchedAt": LATER, "missing": "asked before"}, True, None),
    ],
)
def test_a_backup_is_missing_with_its_pvc_and_is_searched_for_in_a_newer_one(pvcs, record, must_search, problem):
    metadata = {"name": "first", "namespace": "n", "uid": "u"}
    backup = {"kind": "EtcdBackup", "metadata": metadata, "spec": {"deletionPolicy": "Retain"}}
    result = {"phase": "Completed", "time": "2026-02-01T00:00:00Z", "source": {"pvc": {"claimName": "b"}}}
    facts = backup_data(backup, record | {"id": "u", "result": result}, pvcs)
    assert facts["must_search"] == must_search
    assert problem in facts["problem"] if problem else facts["problem"] is None
