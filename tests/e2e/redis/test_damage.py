"""Busy servers and damaged volumes that are specific to Redis. tests/contract has the cases for all stores."""

import contextlib
import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contract.test_healing import OBJECTS, window
from tests.support.processes import damage, overwrite
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

PVCS = "persistentvolumeclaims"
LOOP = "local t=redis.call('time')[1] while redis.call('time')[1]-t < 50 do end"


@pytest.fixture(scope="module")
def store(create):
    store = create("cache")
    yield store
    store.remove()


def pair(store, shard):
    """Return the shard's master and its replica."""
    return sorted((f"{store.name}-shard-{shard}-{n}" for n in (0, 1)), key=lambda pod: store.nodes()[pod]["role"])


def replaced_pvcs(store, before):
    """Return the pods whose PVC has been replaced since `before`."""
    return {name.rpartition("data-")[2] for name, _ in before.items() - store.uids(PVCS).items()}


@contextlib.contextmanager
def script(store, pod):
    with ThreadPoolExecutor() as pool:
        pool.submit(store.cli, pod, "eval", LOOP, "0", check=False)
        yield "a script"
        store.cli(pod, "script", "kill")


@contextlib.contextmanager
def paused_writes(store, pod):
    store.cli(pod, "client", "pause", "60000", "write")
    yield "writes are paused"
    store.cli(pod, "client", "unpause")


@contextlib.contextmanager
def too_many_clients(store, pod):
    """Lower maxclients to 1. The same connection stays open to raise it again, since no new one would get in."""
    cli = "REDISCLI_AUTH=$(cat /run/rolecall/operator-password) redis-cli --user rolecall-operator"
    wait = "timeout 60 sh -c 'until [ -e /run/rolecall/go ]; do sleep 0.2; done'"
    session = f"(echo config set maxclients 1; {wait}; echo config set maxclients 10000) | {cli}"
    with ThreadPoolExecutor() as pool:
        pool.submit(store.namespace.kubectl, "exec", pod, "--", "sh", "-c", session)
        yield "maxclients"
        store.namespace.kubectl("exec", pod, "--", "touch", "/run/rolecall/go")


def test_a_busy_master_keeps_its_pod_while_an_edit_waits_for_the_window(store, operator):
    before = store.uids(OBJECTS)
    store.edit(maintenanceWindow=window(12), resources={"requests": {"cpu": "11m"}})
    for busy in (script, paused_writes, too_many_clients):
        store.wait_for(status="False", reason="WaitingForWindow")
        master = store.masters()[0]
        with busy(store, master) as why:
            time.sleep(12 if busy is script else 1)  # for the script, until its replica has been elected
            operator.current.run_once_more(store.resource)
            eventually(lambda why=why: why in store.message(status="False", reason="NodeBusy"))
    store.wait_for(status="False", reason="WaitingForWindow")
    store.edit(maintenanceWindow=None, resources={"requests": {"cpu": "10m"}})
    store.settle()
    assert store.uids(OBJECTS) == before
    eventually(store.assert_whole)


@pytest.mark.parametrize(
    "scripts",
    [
        (
            "echo va >> appendonlydir/appendonly.aof.manifest",
            "rm appendonlydir/*.manifest",
            "rm appendonlydir/*.base.rdb",
        ),
        ("rm nodes.conf", "sed -i s/myself/mixed/ nodes.conf", "truncate -s 0 appendonlydir/*.base.rdb"),
    ],
    ids=["manifest", "identity"],
)
def test_a_pod_of_each_shard_is_damaged_at_once(store, scripts):
    before, pods = store.uids(PVCS), [pair(store, shard)[shard > 0] for shard in range(3)]
    for pod, each in zip(pods, scripts, strict=True):
        damage(store, each, pod)
    eventually(lambda: replaced_pvcs(store, before) == set(pods))
    store.settle()
    eventually(store.assert_whole)


def join_guest(store):
    """Starts an empty server in the pod `guest`, and returns its ID once every master knows it."""
    namespace = store.namespace
    policy = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "guest"}}
    namespace.apply(policy | {"spec": {"podSelector": {}, "ingress": [{}]}})
    flags = shlex.split("--copy-to=guest --same-node --profile=restricted -c server")
    server = "exec $ENGINE-server --cluster-enabled yes --dir /run/rolecall --save ''"
    namespace.kubectl(
        "debug", f"{store.name}-shard-2-0", *flags, "--", "sh", "-c", server
    )  # a copy keeps the PVC in use
    guest_id = eventually(
        lambda: namespace.kubectl("exec", "guest", "--", "redis-cli", "cluster", "myid").stdout.strip()
    )
    address = eventually(lambda: namespace.get("pod/guest")["status"].get("podIP"))
    store.cli(store.masters()[0], "cluster", "meet", address, "6379")
    eventually(lambda: all(guest_id in store.cli(pod, "cluster", "nodes") for pod in store.masters()))
    return guest_id


def test_pods_are_healed_beside_a_node_that_a_person_has_joined(store):
    namespace, before, replica = store.namespace, store.uids(PVCS), pair(store, 1)[1]
    guest_id = join_guest(store)
    damage(store, "echo va >> nodes.conf", replica)
    eventually(lambda: replaced_pvcs(store, before) == {replica})
    eventually(lambda: "master_link_status:up" in store.cli(replica, "info", "replication", check=False))
    assert guest_id in store.message("Stalled", reason="ForeignNode")
    assert guest_id in store.cli(store.masters()[0], "cluster", "nodes")
    namespace.kubectl("delete", "pod/guest", "networkpolicy/guest")
    store.settle()
    eventually(store.assert_whole)


def test_a_loss_is_named_and_can_be_accepted_beside_an_empty_foreign_node(create):
    store = create("visited", replicasPerShard=0)
    guest_id = join_guest(store)
    store.delete_pods("visited-shard-1-0", volumes=True, grace=0)
    code = re.search(r"accept-data-loss=(\w+)", store.message("Stalled", reason="SlotsLost"))[1]
    store.namespace.kubectl("annotate", store.resource, f"rolecall.dev/accept-data-loss={code}")
    eventually(lambda: "DataLossAccepted" in store.reasons())
    eventually(lambda: "cluster_state:ok" in store.cli("visited-shard-0-0", "cluster", "info"))
    assert guest_id in store.message("Stalled", reason="ForeignNode")
    store.namespace.kubectl("delete", "pod/guest", "networkpolicy/guest")
    store.settle()
    store.remove()


def test_an_empty_replica_that_serves_a_lost_shard_begins_a_new_lineage(create):
    store = create("emptied")
    master, replica = pair(store, 1)
    assert store.cli(master, "config", "set", "rdb-key-save-delay", "100000000") == "OK"  # so that no sync finishes
    store.delete_pods(replica, volumes=True, grace=0)
    eventually(lambda: "master_sync_in_progress:1" in store.cli(replica, "info", "replication", check=False))
    store.delete_pods(master, volumes=True, grace=0)
    code = re.search(r"accept-data-loss=(\w+)", store.message("Stalled", reason="SlotsLost"))[1]
    store.namespace.kubectl("annotate", store.resource, f"rolecall.dev/accept-data-loss={code}")
    store.settle()
    assert "ReplicaPromoted" in store.reasons()
    record = json.loads(store.namespace.get(store.resource)["metadata"]["annotations"]["rolecall.dev/record"])
    assert record["line"].endswith(code)
    store.remove()


def test_a_master_whose_pvc_is_deleted_fails_over(store, writing):
    before, master = store.uids(PVCS), store.masters()[0]
    with writing(store):
        store.namespace.kubectl("delete", "pvc", f"data-{master}", "--wait=false")
        eventually(lambda: replaced_pvcs(store, before) == {master})
        store.settle()
    eventually(store.assert_whole)


def repair(store, pod, commands):
    """Repair a volume in the way that the status message describes."""
    flags = shlex.split("--copy-to=repair --same-node --profile=restricted -c server")
    store.namespace.kubectl("debug", pod, *flags, "--", "sh", "-ec", commands)
    ended = eventually(lambda: json.dumps(store.namespace.get("pod/repair")["status"]).count('"exitCode": 0'))
    assert ended, store.namespace.kubectl("logs", "repair").stdout
    store.namespace.kubectl("delete", "pod", "repair", pod)


def test_a_shard_without_a_good_copy_waits_for_its_repair_while_another_heals(store):
    before, (master, replica), other = store.uids(PVCS), pair(store, 0), pair(store, 1)[1]
    last = "f=$(ls appendonlydir/*.incr.aof); echo garbage >> $f"
    damage(store, last, master, replica)
    eventually(lambda: "check-aof --fix" in store.message("Stalled", reason="VolumeDamaged"))
    damage(store, overwrite("nodes.conf", 3), other)
    eventually(lambda: replaced_pvcs(store, before) == {other})
    eventually(lambda: "master_link_status:up" in store.cli(other, "info", "replication", check=False))
    repair(store, master, "echo y | $ENGINE-check-aof --fix /data/appendonlydir/*.manifest")
    eventually(lambda: replaced_pvcs(store, before) == {other, replica})
    store.settle()
    eventually(store.assert_whole)


def test_a_step_that_fails_for_one_shard_does_not_block_another(store):
    before, undeletable, other = store.uids(PVCS), pair(store, 0)[1], pair(store, 1)[1]
    name, namespace = f"keep-{store.namespace.name}", store.namespace.name
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": [PVCS]}
    refusal = f"oldObject.metadata.namespace != '{namespace}' || oldObject.metadata.name != 'data-{undeletable}'"
    specs = {
        "ValidatingAdmissionPolicy": {
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": refusal}],
        },
        "ValidatingAdmissionPolicyBinding": {"policyName": name, "validationActions": ["Deny"]},
    }
    common = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    store.namespace.apply(*(common | {"kind": kind, "spec": spec} for kind, spec in specs.items()))
    try:
        dry_run = ("delete", "pvc", f"data-{undeletable}", "--dry-run=server")
        eventually(lambda: store.namespace.kubectl(*dry_run, check=False).returncode)
        damage(store, "echo va >> nodes.conf", undeletable, other)
        eventually(lambda: replaced_pvcs(store, before) == {other})
        eventually(lambda: "master_link_status:up" in store.cli(other, "info", "replication", check=False))
        assert name in store.message(status="False", reason="HealingFailed")
    finally:
        store.namespace.kubectl("delete", ",".join(specs), name)
    store.settle()
    eventually(store.assert_whole)


def test_the_only_pod_of_a_shard_keeps_its_data_when_its_pvc_is_deleted(store, writing):
    store.edit(replicasPerShard=0)
    eventually(lambda: len(store.uids(OBJECTS)) == 6 and store.is_ready())
    before = store.uids(PVCS)
    with writing(store):
        store.namespace.kubectl("delete", "pvc", "data-cache-shard-0-0", "--wait=false")
        eventually(lambda: replaced_pvcs(store, before) == {"cache-shard-0-0"})
        eventually(lambda: store.uids(PVCS).keys() == before.keys() and store.is_ready())
    store.settle()
    store.assert_whole()


def test_nodes_conf_of_an_only_copy_is_rebuilt_as_the_docs_say(store):
    pod, before = "cache-shard-0-0", store.uids(PVCS)
    node_id = store.nodes()[pod]["id"]
    damage(store, "rm nodes.conf", pod)
    eventually(lambda: "Correct /data/nodes.conf" in store.message("Stalled", reason="VolumeDamaged"))
    (line,) = (each for each in store.cli("cache-shard-1-0", "cluster", "nodes").splitlines() if node_id in each)
    fields = line.split()
    own = [*fields[:2], "myself,master - 0 0", fields[6], "connected", *fields[8:]]
    repair(store, pod, f"echo {' '.join(own)} > /data/nodes.conf")
    store.settle()
    assert store.uids(PVCS) == before
    store.assert_whole()


def test_valkey_gets_a_new_volume_for_each_kind_of_damaged_log(create):
    store = create("valkey", engine="valkey", version="9.1.0")
    before, pods = store.uids(PVCS), [pair(store, shard)[1] for shard in range(3)]
    scripts = (
        overwrite("appendonlydir/*.incr.aof", 500),
        overwrite("appendonlydir/*.base.rdb", 20),
        r"printf '*1\r\n$3\r\nSXT\r\n' | tee -a appendonlydir/*.incr.aof",
    )
    for pod, script in zip(pods, scripts, strict=True):
        damage(store, script, pod)
    eventually(lambda: replaced_pvcs(store, before) == set(pods))
    store.settle()
    eventually(store.assert_whole)
    store.remove()
