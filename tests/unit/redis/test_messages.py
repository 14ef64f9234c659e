"""Status messages must stay short, and must tell someone on call what to do."""

import pytest

from plugins.module_utils.redis.cluster_state import ClusterState
from plugins.module_utils.redis.topology import SLOT_COUNT, summarize_slots, to_bits
from tests.unit.redis import runbook
from tests.unit.redis.test_plan_and_health import healthy_cluster, wipe, with_full_views

EVENT_LIMIT = 1024  # the most characters that an Event's message may have
BACKUP = {"lastGood": "nightly-0412", "lastGoodTime": "1970-01-01T01:00:00Z"}


def fragmented_cluster():
    """Return a cluster in which each shard owns every third slot."""
    nodes = healthy_cluster()
    for shard in range(3):
        nodes[2 * shard]["slots"] = [[slot, slot] for slot in range(shard, SLOT_COUNT, 3)]
    return with_full_views(nodes)


def report(nodes, backup=None, now=0, spec_errors=()):
    cr = {"metadata": {"name": "c", "namespace": "shop"}, "status": {"backup": backup} if backup else {}}
    return runbook.health(nodes, cr=cr, inputs={"problems": spec_errors, "now": now})


def test_a_few_ranges_are_listed_and_many_are_counted():
    assert summarize_slots(to_bits([[0, 5], [7, 7]])) == "0-5,7"
    many = to_bits([slot, slot + 1] for slot in range(0, 960, 10))
    assert summarize_slots(many) == "0-1,10-11,20-21,30-31,... (192 slots in 96 ranges)"


@pytest.mark.parametrize(("wiped", "reason"), [((0,), "WaitingForFailover"), ((0, 1), "SlotsLost")])
def test_a_fragmented_slot_map_gives_short_messages_and_a_complete_status(wiped, reason):
    health = report(wipe(fragmented_cluster(), *wiped), BACKUP)
    assert health["reason"] == reason
    for message in (health["message"], health["conditions"][0]["message"]):
        assert "0,3,6,9,... (5462 slots in 5462 ranges)" in message and len(message) < EVENT_LIMIT
    assert len(health["status"]["shards"][1]["slots"].split(",")) == 5461


@pytest.mark.parametrize(
    ("backup", "now", "about_backups"),
    [
        (BACKUP, 4.5 * 3600, "The latest backup is nightly-0412, 3 h old."),
        (BACKUP, 1.5 * 3600, "The latest backup is nightly-0412, less than 1 h old."),
        (None, 0, "Status records no backup; check `kubectl get redisbackups -n shop`."),
    ],
)
def test_lost_data_names_the_shard_the_impact_and_the_backup_before_the_last_resort(backup, now, about_backups):
    nodes = wipe(healthy_cluster(), 4, 5)
    annotation = f"rolecall.dev/accept-data-loss={ClusterState(nodes, True).loss_id()}"
    command = f"`kubectl annotate rediscluster/c -n shop --overwrite {annotation}`"
    message = report(nodes, backup, now)["message"]
    parts = ["10922-16383", "c-shard-2", "CLUSTERDOWN", "restore the lost PVCs", about_backups, command]
    assert sorted(parts, key=message.index) == parts


def test_many_spec_errors_are_counted():
    message = report(healthy_cluster(), spec_errors=[f"Error {number}." for number in range(200)])["message"]
    assert message.startswith("Error 0. ") and message.endswith("Error 9. And 190 more.")
