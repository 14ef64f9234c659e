"""What the Redis modules refuse, and that they allow whatever the view calls for."""

from hypothesis import given
from hypothesis import strategies as st

from plugins.filter.redis_view import redis_view
from plugins.module_utils.redis import guards
from plugins.module_utils.redis.cluster_state import ClusterState
from plugins.module_utils.redis.topology import ALL_SLOTS, slots_of, to_bits
from tests.unit.redis.test_plan_and_health import healthy_cluster, new_cluster, new_node, wipe, with_full_views

MASTER, REPLICA = "c-shard-0-0", "c-shard-0-1"
DOWN = {"reachable": False, "ready": False, "ip": None}
DAMAGED = DOWN | {"damage": {"file": "nodes.conf", "certain": True}}
EMPTY = {"has_keys": False, "has_synced": False, "link_up": False}
FAULTS = {
    "none": {},
    "down": DOWN | {"outdated": True},
    "damaged": DAMAGED,
    "lost": {"reachable": False, "ready": False, "lost": True},
    "busy": {"reachable": False, "busy": "a script runs"},
    "pvc deleted": {"volume": "deleted"},
    "leaving": {"leaving": True},
    "outdated": {"outdated": True},
    "empty": EMPTY,
    "wiped": {},
}


def changed(nodes=None, **changes):
    """Changes nodes by index, as in `n0=DOWN`. The others then get no answer from one that has no address."""
    nodes = nodes or healthy_cluster()
    for key, change in changes.items():
        node = nodes[int(key[1:])]
        node |= change
        for entry in (entry for other in nodes for entry in other["view"] if entry["id"] == node["id"]):
            entry["answering"] &= bool(node["ip"]) and not node["lost"]
    return nodes


def state(nodes=None, formed=True, **changes):
    return ClusterState(changed(nodes, **changes), formed)


def view_of(node):
    return [
        entry | {"flags": ["myself"] * (entry["id"] == node["id"]), "open_slots": node["open_slots"]}
        for entry in node["view"]
    ]


@st.composite
def troubled_clusters(draw):
    faults = draw(st.lists(st.sampled_from(["none"] * 6 + list(FAULTS)), min_size=6, max_size=6))
    nodes = wipe(healthy_cluster(), *(index for index, fault in enumerate(faults) if fault == "wiped"))
    for index in range(1, 6, 2):
        nodes[index]["link_up"] &= faults[index - 1] not in ("down", "damaged", "lost", "wiped")
    nodes = changed(nodes, **{f"n{index}": FAULTS[fault] for index, fault in enumerate(faults)})
    return [node if node["reachable"] else node | {"slots": []} for node in nodes]


@given(troubled_clusters())
def test_whatever_the_view_calls_for_is_allowed(nodes):
    view, cluster = redis_view(nodes, True), ClusterState(nodes, True)
    by_pod = {node["pod"]: node for node in nodes}
    for pod in view["broken_pods"]:
        assert not guards.refuse_restart(cluster, pod["pod"], wipe=pod["wipe"], force=pod["force"])
    for pod in view["restartable_pods"] if view["healthy"] else []:
        assert not guards.refuse_restart(cluster, pod["pod"])
    assert not guards.refuse_volume_loss(
        cluster, [p for each in view["shards_with_removable_pods"] for p in each["pods"]]
    )
    for node in view["promotable_replicas"] + view["new_owners_of_lost_slots"]:
        if "slots" in node:
            assert not guards.refuse_claim(cluster, to_bits(node["slots"]))
        elif node["mode"] != "planned":
            assert not guards.refuse_forced_failover(cluster, node["pod"])
    for step in view["unattached_nodes"]:
        node = by_pod[step["pod"]]
        assert not guards.refuse_replication(node["pod"], view_of(node), node["has_keys"], step["master_id"])
    assert not guards.refuse_forgetting([view_of(node) for node in cluster.answered], view["stale_node_ids"])


@given(troubled_clusters(), st.sets(st.integers(0, 5), min_size=1, max_size=3))
def test_a_volume_with_data_goes_only_while_a_pod_that_stays_serves_its_shard(nodes, indexes):
    if not guards.refuse_volume_loss(ClusterState(nodes, True), [nodes[index]["pod"] for index in indexes]):
        for index in (index for index in indexes if nodes[index]["has_keys"]):
            master = index - index % 2
            assert master not in indexes and nodes[master]["reachable"] and nodes[master]["slots"]


def test_restarts():
    def why(pod, cluster, **options):
        return (guards.refuse_restart(cluster, pod, **options) or [None])[0]

    assert why(MASTER, state()) is why(REPLICA, state()) is why(REPLICA, state(), wipe=True) is None
    assert why(MASTER, state(with_full_views(healthy_cluster()[::2]))) is None  # it has no replica
    assert why(MASTER, state(n0=DOWN, n1=DOWN)) is None
    assert "serves slots 0-5460" in why(MASTER, state(), wipe=True)
    assert "serves slots" in why(MASTER, state(n0={"volume": "deleted"}))
    assert "none of its replicas is in sync" in why(MASTER, state(n1=DOWN))
    assert "already without one" in why(MASTER, state(n2=DOWN))
    assert "slot move" in why(MASTER, state(n0={"open_slots": [5]}))
    assert "may be needed" in why(REPLICA, state(n0=DOWN))
    assert "may be needed" in why(MASTER, state(n0=FAULTS["busy"] | {"ready": False}))
    assert "only copy" in why(MASTER, state(n0=FAULTS["lost"]), force=True)
    assert "only PVC" in why(REPLICA, state(n0={"volume": "deleted"}), wipe=True)
    assert "labels" in why("other-shard-0-0", state())


def test_only_a_ready_pod_that_keeps_its_volume_is_evicted():
    assert guards.must_evict(state(), REPLICA)
    assert not guards.must_evict(state(), REPLICA, wipe=True)
    assert not guards.must_evict(state(n1={"ready": False}), REPLICA)


def test_volumes_of_empty_shards_and_of_a_cluster_that_never_formed_may_go():
    extra = [new_node(3, 0), new_node(3, 1) | DOWN]
    pods = [node["pod"] for node in extra]
    assert not guards.refuse_volume_loss(state(healthy_cluster() + extra), pods)
    assert guards.refuse_volume_loss(state(healthy_cluster() + extra, n0={"open_slots": [5]}), pods)
    assert (
        "master with keys"
        in guards.refuse_volume_loss(state(healthy_cluster() + extra, n6={"has_keys": True}), pods).why
    )

    never_ready = DOWN | {"has_been_ready": False}
    assert not guards.refuse_volume_loss(state(new_cluster(), False, n0=never_ready), [MASTER])
    assert guards.refuse_volume_loss(state(new_cluster(), True, n0=never_ready), [MASTER])
    assert guards.refuse_volume_loss(state(new_cluster(), False, n0=DOWN), [MASTER])


def test_forced_failovers():
    def why(cluster):
        return (guards.refuse_forced_failover(cluster, REPLICA) or [None])[0]

    assert why(state(n0=DOWN)) is why(state(wipe(healthy_cluster(), 0), n1=EMPTY)) is None
    assert "live master" in why(state())
    assert "live master" in why(state(n0={"reachable": False}))  # the other nodes still reach it
    assert f"may be on these pods, which do not answer: {MASTER}" in why(state(n0=DOWN, n1=EMPTY))
    second = new_node(0, 2) | {"role": "replica", "master_id": "id00", "has_keys": True, "offset": 9}
    assert "lacks writes that c-shard-0-2 has" in why(state(with_full_views([*healthy_cluster(), second]), n0=DOWN))
    assert "a pod has the data" in why(state(wipe(with_full_views([*healthy_cluster(), second]), 0), n1=EMPTY))


def test_slots_are_claimed_or_assigned_only_if_no_pod_can_have_them():
    slots = slots_of(healthy_cluster()[:1])
    assert not guards.refuse_claim(state(wipe(healthy_cluster(), 0, 1)), slots)
    assert "a pod has the data" in guards.refuse_claim(state(wipe(healthy_cluster(), 0)), slots).why
    assert "do not answer" in guards.refuse_claim(state(wipe(healthy_cluster(), 0), n1=DOWN), slots).why
    assert not guards.refuse_assignment(state(new_cluster(), False), ALL_SLOTS)
    assert "lists an owner" in guards.refuse_assignment(state(wipe(healthy_cluster(), 0, 2, 4)), slots).why
    assert "do not answer" in guards.refuse_assignment(state(new_cluster(), n1=DOWN), slots).why


def test_a_sync_never_erases_the_only_keys():
    def refusal(index, nodes):
        return guards.refuse_replication("pod", view_of(nodes[index]), nodes[index]["has_keys"], "id10")

    assert not refusal(1, changed()) and not refusal(1, changed(n0=DOWN, n1=EMPTY))
    assert "only copy of keys in slots 0-5460" in refusal(1, changed(n0=DOWN)).why
    assert refusal(0, changed()).permanent


def test_forgetting_and_meeting():
    nodes = changed(n1=DOWN)
    views = [view_of(node) for node in nodes[2:]]
    assert not guards.refuse_forgetting(views, ["id01"])
    assert "slots or a replica" in guards.refuse_forgetting(views, ["id00"]).why
    assert "slot is open" in guards.refuse_forgetting([view_of(nodes[2] | {"open_slots": [5]})], ["id01"]).why

    foreign = with_full_views([new_node(0, 0, "foreign") | {"slots": [[0, 16383]]}])[0]
    assert not guards.refuse_meeting({"a": views[0], "b": view_of(new_node(0, 0, "blank"))})
    assert "different clusters" in guards.refuse_meeting({"a": views[0], "b": view_of(foreign)}).why
