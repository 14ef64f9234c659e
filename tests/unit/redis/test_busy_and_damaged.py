"""How the runbook treats busy servers and damaged volumes."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_members import SHARD_LABEL, redis_layout
from plugins.filter.redis_view import redis_view
from plugins.module_utils.redis.log import AOF, NODES_CONF, damage, refused_setting
from tests.unit.redis.runbook import health, steps
from tests.unit.redis.test_members import SPEC, member
from tests.unit.redis.test_plan_and_health import (
    entry,
    healthy_cluster,
    new_node,
    summary,
    wipe,
    with_full_views,
)

ANSWERS = ("id", "role", "master_id", "slots", "open_slots", "loading", "link_up", "syncing", "state", "view")
BUSY = [
    {"reachable": False, "busy": "a script has not ended"},
    {"reachable": False, "login_refused": True},
    {"reachable": False, "error": "timed out"},
    {"busy": "its writes are paused"},
    {"loading": True, "has_been_ready": False},
    {"link_up": False, "syncing": True, "state": "fail"},
    {"reachable": False, "ip": None, "restarting": True, "stuck": "it failed to start with an earlier configuration"},
]


def changed(node, facts):
    """Return the node, not ready and with these facts. An unreachable node keeps only what Kubernetes knows."""
    node = node | {"ready": False} | facts
    return node if node["reachable"] else {key: value for key, value in node.items() if key not in ANSWERS}


def damaged(node, certain=True, **facts):
    down = {"reachable": False, "ip": None, "failing": True, "waiting": "exited with status 1"}
    return changed(node, down | {"damage": {"file": AOF, "certain": certain}} | facts)


def replaced(nodes):
    return {step["pod"]: step["wipe"] for step in redis_view(nodes, True)["broken_pods"]}


@given(st.dictionaries(st.integers(0, 5), st.sampled_from(BUSY), min_size=1), st.booleans())
def test_no_pod_is_deleted_while_servers_are_busy(busy, outdated):
    nodes = [node | {"outdated": outdated} for node in healthy_cluster()]
    nodes = [changed(node, busy[index]) if index in busy else node for index, node in enumerate(nodes)]
    assert steps(nodes) == {} and not summary(nodes)[0].startswith("Healthy")


def test_a_busy_server_is_reported_and_not_removed_by_a_scale_in():
    nodes = healthy_cluster()
    nodes[1] = changed(nodes[1], BUSY[0] | {"leaving": True})
    assert steps(nodes) == {} and summary(nodes) == ("NodeBusy", False, "True")


@given(st.sets(st.integers(0, 5), min_size=1), st.sets(st.integers(0, 5)), st.booleans())
def test_a_damaged_volume_is_replaced_exactly_when_its_master_answers(broken, busy, outdated):
    nodes = [node | {"outdated": outdated, "state": "fail", "ready": False} for node in healthy_cluster()]
    for node, index in itertools.product(nodes, broken):
        node["view"][index] |= {"connected": False, "answering": False}
    for index in broken | busy:
        nodes[index] = damaged(nodes[index]) if index in broken else changed(nodes[index], BUSY[0])
    healthy = set(range(6)) - broken - busy
    assert replaced(nodes) == {nodes[index]["pod"]: True for index in broken if index % 2 and index - 1 in healthy}
    candidates = [nodes[index + 1]["pod"] for index in sorted(broken) if index % 2 == 0 and index + 1 in healthy]
    assert steps(nodes).get("promote_replicas", []) == candidates
    assert summary(nodes)[:2] == ("VolumeDamaged", any({index, index + 1} <= broken for index in (0, 2, 4)))


def test_the_message_says_how_to_repair_the_only_copy():
    nodes = healthy_cluster()
    nodes[:2] = map(damaged, nodes[:2])
    assert "kubectl debug c-shard-0-0" in health(nodes)["message"]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, {}),
        ({"outdated": True}, {"c-shard-0-1": False}),
        ({"template": "present"}, {"c-shard-0-1": True}),
        ({"has_been_ready": True}, {"c-shard-0-1": True}),
        ({"has_been_ready": True, "ip": "10.0.0.1"}, {}),
    ],
)
def test_uncertain_damage_replaces_a_volume_only_if_the_pod_template_is_known_to_work(facts, expected):
    nodes = healthy_cluster()
    nodes[1] = damaged(nodes[1], certain=False, **{"template": "new", "has_been_ready": False} | facts)
    assert replaced(nodes) == expected


def test_no_volume_is_replaced_if_its_master_has_lost_an_election():
    nodes = healthy_cluster()
    nodes[2]["view"][1] |= {"slots": nodes[0]["slots"], "epoch": 2}
    nodes[1] = damaged(nodes[1])
    assert replaced(nodes) == {}


def test_a_pod_on_a_lost_node_is_not_replaced_if_its_master_is_in_the_minority():
    nodes = healthy_cluster()
    nodes[1] = changed(nodes[1], {"reachable": False, "lost": True})
    assert replaced(nodes) == {"c-shard-0-1": True}
    for index in (2, 4):
        nodes[index] = changed(nodes[index], {"reachable": False})
    assert replaced(nodes) == {}


def test_the_replica_with_the_most_writes_is_promoted_and_none_while_one_loads():
    nodes = healthy_cluster()
    nodes = wipe(
        with_full_views([*nodes, nodes[1] | {"pod": "c-shard-0-2", "id": "id02", "ip": "10.0.0.2", "offset": 9}]), 0
    )
    assert steps(nodes)["promote_replicas"] == ["c-shard-0-2"]
    nodes[6]["loading"] = True
    assert "promote_replicas" not in steps(nodes)


@pytest.mark.parametrize("facts", [{"version": "7.4.7"}, {"template": "bad", "has_been_ready": False}])
def test_an_outdated_replica_that_can_never_sync_is_restarted(facts):
    nodes = healthy_cluster()
    nodes[1] = changed(nodes[1], {"outdated": True, "link_up": False} | facts)
    assert replaced(nodes) == {"c-shard-0-1": False}


def test_a_foreign_volume_blocks_only_its_own_shard():
    nodes = wipe(healthy_cluster(), 1, 3)
    nodes[1]["view"].append(entry(new_node(9, 0), slots=[[0, 99]], answering=False))
    assert steps(nodes)["attach_replicas"] == ["c-shard-1-1"] and "c-shard-0-1" not in steps(nodes)["meet_nodes"]


def test_a_master_whose_pvc_was_deleted_fails_over_to_a_replica_that_keeps_its_volume():
    nodes = healthy_cluster()
    nodes[0]["volume"] = "deleted"
    assert [(step["pod"], step["mode"]) for step in redis_view(nodes, True)["promotable_replicas"]] == [
        ("c-shard-0-1", "planned")
    ]
    nodes[1]["volume"] = "deleted"
    assert steps(nodes) == {"replace_pods": ["c-shard-0-1"]}


def test_an_only_pod_whose_pvc_was_deleted_gets_a_replica():
    labels = {SHARD_LABEL: "1"}
    template = {"spec": {"resources": {"requests": {"storage": "1Gi"}}}}
    statefulset = {"metadata": {"labels": labels}, "spec": {"replicas": 1, "volumeClaimTemplates": [template]}}
    pvc = {"metadata": {"name": "data-c-shard-1-0", "labels": labels, "deletionTimestamp": "now"}}
    assert [shard["pods"] for shard in redis_layout([statefulset], [pvc], SPEC)] == [1, 2, 1]


@pytest.mark.parametrize(
    ("log", "file", "certain"),
    [
        ("Bad file format reading the append only file appendonly.aof.2.incr.aof: make a backup", AOF, True),
        ("Unable to obtain the AOF file appendonly.aof.2.base.rdb length. stat: No such file", AOF, True),
        ("Short read or OOM loading DB.\nInternal error in RDB reading offset 0, function at rdb.c:3702", AOF, True),
        ("Can't handle RDB format version 0\nError reading the RDB base file a.rdb, AOF loading aborted", AOF, True),
        ("*** FATAL AOF MANIFEST FILE ERROR ***\n>>> 'va'\nInvalid AOF manifest file format", AOF, True),
        ("Can't open or create append-only dir appendonlydir: Not a directory", AOF, True),
        ('Unrecoverable error: corrupted cluster config file "va\n".', NODES_CONF, True),
        ("Can't open nodes.conf in order to acquire a lock: Permission denied", NODES_CONF, False),
        ("Fatal error: can't open the append log file a.aof for reading: Permission denied", AOF, False),
        ("Unknown command 'JSON.SET' reading the append only file a.aof", AOF, False),
        ("Error reading the append only file a.aof, error: unknown command 'SXT', with args", AOF, False),
        ("Error reading the append only file a.aof, error: wrong number of arguments for 'get' command", AOF, False),
        ("Can't handle RDB format version 14\nError reading the RDB base file a.rdb", None, None),
        ("Can't open the append-only file a.aof: No space left on device", None, None),
        ("Out Of Memory allocating 16 bytes!\nredis-server(loadAppendOnlyFiles+0x1)", None, None),
        ("Ready to accept connections tcp\nInternal error in RDB reading offset 0", None, None),
        ("Sorry, the cluster configuration file nodes.conf is already used by a different node", None, None),
    ],
)
def test_damage_is_read_from_the_log(log, file, certain):
    assert damage(log) == (file and {"file": file, "certain": certain})
    assert refused_setting(log) is None


@pytest.mark.parametrize(
    ("code", "reason", "crashed"), [(1, "Error", True), (137, "OOMKilled", False), (137, "", False)]
)
def test_a_server_that_was_killed_has_not_crashed(code, reason, crashed):
    ended = {"exitCode": code, "reason": reason, "message": "Unable to obtain the AOF file a length"}
    found = member({"state": {"waiting": {}}, "lastState": {"terminated": ended}})
    assert (found["crashed"], bool(found["damage"])) == (crashed, crashed)
