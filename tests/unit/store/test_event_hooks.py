"""Which hooks become due as a store's status and record change from run to run."""

from plugins.filter import event_hooks
from plugins.filter.etcd_topology import etcd_topology
from plugins.filter.redis_topology import redis_failovers, redis_topology
from plugins.filter.store_topology import topology_changes


def etcd(members, cluster="c1", size=3):
    """One letter for each member. A capital is the leader, and one followed by ! is down."""
    listed = [{"name": each[0].lower(), "id": each[0].lower(), "healthy": "!" not in each} for each in members.split()]
    leader = next((each.lower() for each in members.split() if each.isupper()), None)
    return etcd_topology({"members": listed, "leader": leader, "clusterId": cluster}, {"size": size})


def redis(*shards, slots=1):
    """Each node is its role's first letter and its ID, or ? if it is silent. The spec has one replica for each shard."""
    roles = {"m": "master", "r": "replica", "?": "unknown"}
    listed = [
        {
            "name": f"s{shard}",
            "slotCount": slots,
            "nodes": [
                {"pod": f"s{shard}-{n}", "role": roles[each[0]], "id": each[1:]} for n, each in enumerate(nodes.split())
            ],
        }
        for shard, nodes in enumerate(shards)
    ]
    ready = sum(nodes.count("m") == 1 and "?" not in nodes for nodes in shards) if slots else 0
    return redis_topology({"shards": listed, "readyShards": ready}, {"shards": len(shards), "replicasPerShard": 1})


def seen(*runs):
    """The changes that these runs find, each with the number of its run. They must end with nothing extra in status."""
    found, last_seen = [], None
    for number in range(1, len(runs)):
        result = topology_changes(runs[number - 1 : number + 1], last_seen)
        last_seen = result["last_seen"] if result["is_news"] else last_seen
        found += [" ".join([str(number), *change.values()]) for change in result["changes"]]
    assert last_seen is None
    return found


def test_a_settled_store_has_no_news():
    for topology in (etcd("A b c"), redis("m1 r2", "r3 m4")):
        assert not topology_changes([topology, topology], None)["is_news"]


def test_creating_growing_and_restoring_are_no_change():
    assert seen(etcd("", None), etcd("a!", None), etcd("A"), etcd("A b!"), etcd("A b"), etcd("A b c")) == []
    assert seen(etcd("A b c"), etcd("a! b! c!"), etcd("", "c2"), etcd("D", "c2"), etcd("D e f", "c2")) == []
    assert seen(redis(), redis("? ?", slots=0), redis("m1 m2", slots=0), redis("m1 m2"), redis("r1 m2")) == []


def test_a_failover_is_found_once_also_across_runs_without_a_leader():
    assert seen(etcd("A b c"), etcd("a! b! c!"), etcd("a! b! c!"), etcd("a! B c"), etcd("a B c")) == ["3 failover a b"]
    assert seen(etcd("A b c"), etcd("a! b! c!"), etcd("A b c")) == []
    assert seen(redis("m1 r2"), redis("? r2", slots=0), redis("? m2"), redis("r1 m2")) == ["2 failover s0-0 s0-1"]
    assert topology_changes([redis("m1 r2"), redis("r1 m2")], None)["events"] == [
        {"reason": "MasterChanged", "message": "s0-1 is now master in place of s0-0."}
    ]


def test_half_a_replacement_is_not_a_removal():
    assert seen(*map(etcd, ["A b c", "A b c!", "A b", "A b d!", "A b d"])) == ["4 replace_member c d"]
    assert seen(*map(etcd, ["A b c", "A b c d", "A b d"])) == ["2 replace_member c d"]
    assert seen(etcd("A b c"), *(etcd(each, size=5) for each in ("A b", "A b d"))) == ["2 replace_member c d"]
    assert seen(redis("m1 r2"), redis("m3 r2", slots=0), redis("m3 m2"), redis("r3 m2")) == [
        "3 failover s0-0 s0-1",
        "3 replace_member s0-0 s0-0",
    ]


def test_removals():
    assert seen(etcd("A b c"), etcd("A b", size=1), etcd("A", size=1)) == ["2 remove_member b", "2 remove_member c"]
    assert seen(redis("m1 r2", "m3 r4"), redis("m1 r2")) == ["1 remove_member s1-0", "1 remove_member s1-1"]


def test_only_hooks_with_a_file_are_run_or_kept():
    failovers = redis_failovers([{"pod": "c-shard-1-1"}], [{"pod": "c-shard-0-0"}, {"pod": "c-shard-1-0"}])
    step = {"hooks": {"failover": failovers, "remove_member": ["a"], "replace_member": ["b"]}}
    failover, removal = event_hooks.step_hooks(
        step, ["before_failover", "before_remove_member", "after_replace_member"]
    )
    assert failover == {"step": "failover", "from": "c-shard-1-0", "to": "c-shard-1-1"}
    assert removal == {"step": "remove_member", "member": "a"}
    assert event_hooks.hooks_due_with({"hooksDue": [removal]}, [failover, removal], ["after_failover"]) == [failover]
    assert event_hooks.hooks_due_with({}, [failover], []) is None


def test_due_hooks_keep_their_order_and_are_bounded_and_a_killed_run_adds_none_twice():
    there, back = ({"step": "failover", "to": pod} for pod in "ab")
    files = ["after_failover"]
    assert event_hooks.hooks_due_with({"hooksDue": [there]}, [there], files) == [there]
    record = {"hooksDue": event_hooks.hooks_due_with({"hooksDue": [there, back]}, [there], files)}
    assert event_hooks.hooks_due_without(record, there) == [back, there]
    assert len(event_hooks.hooks_due_with({"hooksDue": [there, back] * 50}, [there], files)) == 100


def test_the_write_that_ends_a_restore_makes_its_hook_due():
    def due(changes, record, files=("after_restore",)):
        return event_hooks.with_restore_hooks(changes, record, files).get("hooksDue")

    growing, done = ({"restore": {"id": "r", "phase": phase}} for phase in ("Growing", "Completed"))
    failed = {"restores": {"r": {"phase": "Failed", "message": "no"}}}
    assert due(growing, {}) is due(done, done) is due(failed, failed) is due(done, growing, ()) is None
    record = {"hooksDue": due(done, growing) + due(failed, {})}
    assert [each["result"]["phase"] for each in record["hooksDue"]] == ["Completed", "Failed"]
    assert (
        event_hooks.hooks_to_run(record, [{"type": "Available", "status": "True"}], ["after_restore"])
        == record["hooksDue"]
    )
    assert (
        event_hooks.hooks_to_run(record, [{"type": "Available", "status": "False"}], ["after_restore"])
        == record["hooksDue"][1:]
    )


def test_each_time_that_a_store_becomes_stalled_adds_one_hook():
    def after(stored, status, time):
        stalled = {"type": "Stalled", "status": status, "reason": "R", "message": "m", "lastTransitionTime": time}
        return event_hooks.stalled_hooks({"status": {"conditions": [stalled], "stalledHook": stored}})

    assert after({}, "False", "t0")["due"] == after({"since": "t1"}, "True", "t1")["due"] == []
    first = after({}, "True", "t1")
    assert first["due"] == [{"step": "stalled", "reason": "R", "message": "m", "since": "t1"}]
    assert after(first, "True", "t1") == after(first, "False", "t2") == first
    assert [each["since"] for each in after(first, "True", "t3")["due"]] == ["t1", "t3"]
