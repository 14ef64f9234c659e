"""The planner and the verdict, on observations that are laid out by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_health import redis_health
from plugins.filter.redis_plan import redis_plan
from plugins.module_utils.redis_survey import even_share
from plugins.module_utils.redis_topology import parse_nodes

NOTHING = {"assign_slots": False, "meet": [], "replicate": []}


def entry(node, **changes):
    seen = {key: node[key] for key in ("id", "ip", "master_id", "slots")}
    return seen | {"flags": [], "connected": True, "answering": True} | changes


def fresh(shard, ordinal, node_id=None):
    node = {
        "pod": f"c-shard-{shard}-{ordinal}",
        "shard": shard,
        "host": f"host{ordinal}",
        "ip": f"10.0.{shard}.{ordinal}",
        "id": node_id or f"id{shard}{ordinal}",
        "role": "master",
        "state": "fail",
        "version": "8.8.0",
        **dict.fromkeys(["reachable", "ready"], True),
        **dict.fromkeys(["has_keys", "loading", "link_up", "login_refused"], False),
        **dict.fromkeys(["master_id", "waiting", "bad_setting", "error"]),
        **{key: [] for key in ("slots", "open_slots", "outdated")},
    }
    return node | {"view": [entry(node)]}


def new_cluster():
    return [fresh(shard, ordinal) for shard in range(3) for ordinal in range(2)]


def whole_cluster():
    nodes = [node | {"state": "ok", "has_keys": True} for node in new_cluster()]
    for shard in range(3):
        nodes[2 * shard]["slots"] = [even_share(shard, 3)]
        nodes[2 * shard + 1] |= {"role": "replica", "master_id": f"id{shard}0", "link_up": True}
    return [node | {"view": [entry(other) for other in nodes]} for node in nodes]


def wipe(nodes, *indexes):
    for index in indexes:
        old = nodes[index]
        nodes[index] = fresh(old["shard"], index % 2, f"new{index}")
        for seen in (seen for node in nodes for seen in node["view"] if seen["id"] == old["id"]):
            seen |= {"connected": False, "answering": False}
    return nodes


def verdict(nodes, formed=True):
    health = redis_health(nodes, formed)
    return health["reason"], health["stalled"], health["conditions"][0]["status"]


def test_a_whole_cluster_is_ready_and_left_alone():
    assert redis_plan(whole_cluster(), True) == NOTHING
    assert redis_health(whole_cluster(), True)["ready"]
    assert verdict(whole_cluster()) == ("Healthy", False, "True")


def test_slots_are_assigned_once_every_new_node_answers():
    nodes = new_cluster()
    assert redis_plan(nodes, False) == NOTHING | {"assign_slots": True}
    nodes[5]["reachable"] = False
    assert redis_plan(nodes, False) == NOTHING


def test_a_cluster_that_lost_every_volume_is_not_formed_again():
    assert redis_plan(new_cluster(), True) == NOTHING
    assert verdict(new_cluster()) == ("SlotsLost", True, "False")


@given(st.sets(st.integers(0, 5), max_size=5), st.sets(st.integers(0, 5)), st.booleans())
def test_whatever_is_lost_no_step_puts_the_remaining_data_at_risk(wiped, silent, formed):
    nodes = wipe(whole_cluster(), *wiped)
    for index in silent:
        nodes[index]["reachable"] = False
    plan = redis_plan(nodes, formed)
    by_id = {node["id"]: node for node in nodes}

    assert not plan["assign_slots"]
    assert all(by_id[node["id"]]["reachable"] for node in plan["meet"] + plan["replicate"])
    for step in plan["replicate"]:
        replica, master = by_id[step["id"]], by_id[step["master_id"]]
        assert not replica["has_keys"]
        assert master["slots"]
        assert master["shard"] == replica["shard"]
    assert redis_health(nodes, formed)["ready"] == (not wiped and not silent)


def test_a_lost_master_waits_for_its_replica_but_a_lost_shard_needs_a_person():
    assert verdict(wipe(whole_cluster(), 0)) == ("WaitingForFailover", False, "False")
    assert verdict(wipe(whole_cluster(), 0, 1)) == ("SlotsLost", True, "False")


def test_nodes_on_new_addresses_are_met_and_their_stale_ok_is_not_believed():
    nodes = [node | {"ip": node["ip"] + "9"} for node in whole_cluster()]
    assert [node["ip"] for node in redis_plan(nodes, True)["meet"]] == [node["ip"] for node in nodes]
    assert verdict(nodes) == ("Meeting", False, "False")


def test_a_volume_from_another_cluster_is_never_met():
    nodes = wipe(whole_cluster(), 1)
    nodes[1]["view"].append(entry(fresh(9, 0), slots=[[0, 99]], answering=False))
    assert redis_plan(nodes, True) == NOTHING
    assert verdict(nodes)[:2] == ("ForeignNode", True)


def test_nothing_is_changed_while_a_stranger_is_in_the_cluster():
    nodes = wipe(whole_cluster(), 1)
    nodes[0]["view"].append(entry(fresh(9, 0)))
    assert redis_plan(nodes, True) == NOTHING
    assert verdict(nodes)[:2] == ("ForeignNode", True)


def test_a_shard_more_than_the_volumes_had_is_reported():
    assert verdict([*whole_cluster(), fresh(3, 0), fresh(3, 1)]) == ("ShardWithoutSlots", True, "True")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"open_slots": [5]}, "OpenSlots"),
        ({"link_up": False}, "Syncing"),
        ({"loading": True}, "Loading"),
        ({"state": "fail"}, "Converging"),
        ({"master_id": "id10"}, "AttachingReplicas"),
        ({"ready": False}, "WaitingForPods"),
        ({"outdated": ["config"]}, "RestartRequired"),
        ({"reachable": False, "login_refused": True}, "LoginRefused"),
    ],
)
def test_one_unwell_replica_ends_readiness_but_not_availability(change, reason):
    nodes = whole_cluster()
    nodes[1] |= change
    health = redis_health(nodes, True)
    assert (health["ready"], health["reason"], health["conditions"][0]["status"]) == (False, reason, "True")


def test_cluster_nodes_is_parsed_with_open_slots_hostnames_and_ipv6():
    own, gone = parse_nodes(
        "aa fd00::1:6379@16379,host.example myself,master - 0 0 3 connected 0-5 7 [8->-bb] [9-<-bb]\n"
        "bb :0@0 slave,fail,noaddr aa 17 12 3 disconnected\n"
    )
    assert (own["ip"], own["slots"], own["open_slots"], own["epoch"]) == ("fd00::1", [[0, 5], [7, 7]], [8, 9], 3)
    assert (gone["ip"], gone["master_id"], gone["connected"], gone["answering"]) == ("", "aa", False, False)
