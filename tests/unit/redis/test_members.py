import pytest

from plugins.filter.redis_members import SHARD_LABEL, redis_layout, redis_members
from plugins.module_utils.kube.pods import TEMPLATE_CHECKSUM
from plugins.plugin_utils.members import CONFIG_REVISION

CURRENT = {TEMPLATE_CHECKSUM: "new", CONFIG_REVISION: "2"}
RUNNING, WAITING = {"state": {"running": {}}}, {"state": {"waiting": {}}}
SPEC = {"shards": 3, "replicasPerShard": 0, "storage": {"size": "1Gi"}, "healing": {"nodeGraceSeconds": 300}}


def member(server, k8s_nodes=None, **metadata):
    template = {"metadata": {"annotations": CURRENT}}
    statefulset = {
        "metadata": {"name": "c", "labels": {SHARD_LABEL: "0"}},
        "spec": {"replicas": 1, "template": template},
    }
    pod = {
        "metadata": {"name": "c-0", "uid": "u", "annotations": CURRENT, **metadata},
        "spec": {"nodeName": "n", "containers": [{"name": "server"}]},
        "status": {"podIP": "10.0.0.1", "containerStatuses": [{"name": "server", "image": "redis:0", **server}]},
    }
    (found,) = redis_members(
        {"pods": [pod], "pvcs": [], "k8s_nodes": k8s_nodes}, [statefulset], {"spec": SPEC}, now=1000
    )
    return found


@pytest.mark.parametrize(
    ("status", "since", "lost"), [("Unknown", "01", True), ("Unknown", "15", False), ("True", "01", False)]
)
def test_a_node_is_lost_after_the_grace_time(status, since, lost):
    ready = {"type": "Ready", "status": status, "lastTransitionTime": f"1970-01-01T00:{since}:00Z"}
    assert member(RUNNING, [{"metadata": {"name": "n"}, "status": {"conditions": [ready]}}])["lost"] is lost
    assert member(RUNNING, [])["lost"] and not member(RUNNING, None)["lost"]


def test_retained_volumes_get_pods_even_beyond_the_spec():
    def pvc(shard, ordinal, **metadata):
        return {
            "metadata": {"name": f"data-c-shard-{shard}-{ordinal}", "labels": {SHARD_LABEL: str(shard)}, **metadata}
        }

    layout = redis_layout([], [pvc(0, 1), pvc(3, 0), pvc(4, 0, deletionTimestamp="now")], SPEC)
    assert [entry["pods"] for entry in layout] == [2, 1, 1, 1]


def test_the_address_of_a_terminating_pod_is_not_used():
    assert member(RUNNING)["ip"] == "10.0.0.1"
    assert member(RUNNING, deletionTimestamp="soon")["ip"] is None


def test_an_image_that_cannot_be_pulled_is_named():
    assert "cannot pull the image redis:0" in member({"state": {"waiting": {"reason": "ErrImagePull"}}})["waiting"]


@pytest.mark.parametrize(
    ("log", "explanation"),
    [
        (">>> 'maxmemory \"x\"'\nargument must be a memory value\n", 'maxmemory "x" (argument must be a memory value)'),
        (
            "1:M 10:17 # Unresolved Configuration(s) Detected:\n1:M 10:17 # >>> 'nope 1'\n1:M 10:17 # aborting",
            "nope 1 (no such setting)",
        ),
        ("1:M 10:17 # Out of memory", None),
    ],
)
def test_a_refused_setting_is_taken_from_the_log_without_its_timestamps(log, explanation):
    assert (
        member(WAITING | {"lastState": {"terminated": {"exitCode": 1, "message": log}}})["bad_setting"] == explanation
    )


def test_a_copy_of_a_pvc_adds_no_pod():
    names = ["data-c-shard-0-0-copy", "data-c-shard-0-0-20261225"]
    copies = [{"metadata": {"name": name, "labels": {SHARD_LABEL: "0"}}} for name in names]
    assert redis_layout([], copies, SPEC) == redis_layout([], [], SPEC)
