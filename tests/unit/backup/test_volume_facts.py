"""The facts from which roles/backup guards and moves a backup PVC."""

import pytest

from plugins.filter.backup_guard import backup_guards, guard_condition, volume_spec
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


def guard(name, node, ready=None):
    """A manifest, or with `ready` the object that was applied from it."""
    metadata = {"name": name, "labels": {"rolecall.dev/guard": node}}
    manifest = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata}
    if ready is None:
        return manifest
    (applied,) = backup_guards([], [manifest])["apply"]
    applied["metadata"]["annotations"]["rolecall.dev/created-for"] = "us"
    return applied | {"status": {"readyReplicas": ready}}


@pytest.mark.parametrize(
    ("existing", "deleted", "not_running"),
    [
        ([], [], [("new", False)]),
        ([("new", "a", 1)], [], []),
        ([("old", "a", 1)], [], [("new", True)]),
        ([("old", "a", 1), ("new", "a", 0)], [], [("new", True)]),
        ([("old", "a", 1), ("new", "a", 1)], ["old"], []),
        ([("old", "a", 1), ("broken", "a", 0)], ["broken"], [("new", True)]),
        ([("old", "b", 1), ("new", "a", 0)], ["old"], [("new", False)]),
    ],
)
def test_a_running_guard_stays_until_its_node_has_another_or_needs_none(existing, deleted, not_running):
    facts = backup_guards([guard(*each) for each in existing], [guard("new", "a")])
    assert [each["metadata"]["name"] for each in facts["delete"]] == deleted
    assert [(each["name"], each["is_replacement"]) for each in facts["not_running"]] == not_running
    assert len(facts["apply"]) == all(each[0] != "new" for each in existing)


def test_the_budget_of_a_copy_is_no_guard():
    copy = guard("copy", "", 0) | {"kind": "PodDisruptionBudget"}
    copy["metadata"]["labels"] = {"rolecall.dev/copy": "c"}
    assert backup_guards([copy], []) == {"apply": [], "delete": [], "not_running": [], "copies": ["c"]}


def test_the_settings_of_jobs_keep_the_users_overrides_whole_and_only_the_placement_of_the_servers():
    placement = {"tolerations": [{"key": "db"}], "affinity": {"nodeAffinity": {"any": "rule"}}}
    limit = {"name": "server", "resources": {"limits": {"cpu": "2"}}}
    servers = placement | {"hostPID": True, "containers": [limit]}
    jobs = {"podTemplate": {"spec": {"securityContext": {"fsGroup": None}}}}
    spec = {"podTemplate": {"spec": servers}, "backup": jobs | {"keep": 3}, "resources": {"limits": {"memory": "1Gi"}}}
    settings = volume_spec({"spec": spec}, "db", ["tolerations", "nodeSelector"], [])["clusterSpec"]
    assert settings == {
        "resources": {"limits": {"cpu": "2", "memory": "1Gi"}},
        "podTemplate": {"spec": placement},
        "backup": jobs,
    }
    assert volume_spec({"spec": settings}, "db", ["tolerations"], []) == {"cluster": "db", "clusterSpec": settings}


@pytest.mark.parametrize("store", [{}, {"spec": {}}])
def test_without_its_store_the_guard_inherits_the_teams_labels_from_the_pvc(store):
    labels = {"app.kubernetes.io/component": "backup", "app.kubernetes.io/part-of": "shop", "rolecall.dev/any": "1"}
    assert volume_spec(store, "db", [], [{"metadata": {"labels": labels}}]) == {
        "cluster": "db",
        "clusterSpec": {},
        "inheritedMetadata": {"labels": {"app.kubernetes.io/part-of": "shop"}},
    }


@pytest.mark.parametrize(
    ("reason", "status"),
    [(None, "Unknown"), ("NotNeeded", "Absent"), ("NodeLocal", "True"), ("Moving", "True"), ("TaskFailed", "False")],
)
def test_a_store_shows_the_state_of_its_guard(reason, status):
    conditions = [{"type": "Ready", "reason": reason}] if reason else []
    volume = {"kind": "EtcdBackupVolume", "metadata": {"name": "b"}, "status": {"conditions": conditions}}
    assert guard_condition(volume)["status"] == status and guard_condition({})["status"] == "Absent"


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
