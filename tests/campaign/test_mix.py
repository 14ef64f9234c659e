"""The stores under a seeded random mix of faults and edits. It stops nodes, so nothing else can use the sandbox."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.campaign import faults
from tests.campaign.busy_traffic import BusyTraffic
from tests.campaign.faults import OperatorReplicas
from tests.campaign.results import FOLDER, SEED
from tests.support.cluster import ROLECALL, ROOT
from tests.support.etcd_cluster import Etcd
from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.redis_cluster import Store

MINUTES = float(os.environ.get("MIX_MINUTES", "30"))
CRASHES = (faults.kill_server, faults.force_delete_pod, faults.pause_server, faults.wipe_volume)
NODE_FAULTS = (faults.stop_node, faults.cut_node)
SMALL = {"resources": {"requests": {"cpu": "10m"}}}


@contextlib.contextmanager
def workload_checker(store):
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-m", "tests.campaign.workload_checker"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=store.namespace.cluster.environment, cwd=ROOT, **pipes) as process:

        def ask():
            store.settle()
            request = {"stage": "mix", "resource": store.namespace.get(store.resource)}
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        try:
            ask()
            yield ask
        finally:
            process.kill()


def shuffled_faults(rng):
    """Yields every fault once in random order, and then again, so that even a short test has them all."""
    choices = [*CRASHES, *NODE_FAULTS, faults.change_leader, OperatorReplicas.fail_over, None]
    for _ in range(100):
        yield from rng.sample(choices, len(choices))


@pytest.fixture
def stores(namespace, start_operator):
    replicas, etcd, redis = (
        OperatorReplicas(start_operator, namespace),
        Etcd(namespace, "store"),
        Store(namespace, "cache"),
    )
    etcd.apply(version="3.5.30", healing={"graceSeconds": 20}, **SMALL)
    light = {"spec": {"containers": [{"name": "server", "readinessProbe": {"periodSeconds": 6}}]}}  # as in its drill
    redis.apply(healing={"nodeGraceSeconds": 20}, podTemplate=light, **SMALL)
    yield replicas, (etcd, redis)
    namespace.cluster.rolecall("sandbox", "up")


def test_the_stores_converge_after_each_round_and_lose_no_write_that_they_must_keep(stores, cluster):
    replicas, both = stores
    rng, end = random.Random(SEED), time.monotonic() + MINUTES * 60
    with (
        workload_checker(both[0]) as ask_etcd,
        workload_checker(both[1]) as ask_redis,
        ThreadPoolExecutor() as pool,
        contextlib.ExitStack() as cleanup,
        (FOLDER / "mix.jsonl").open("w") as log,
    ):
        for number, fault in enumerate(shuffled_faults(rng), 1):
            # Each store has its own generator, so that thread scheduling does not affect the random choices.
            store_rngs, started = {store: random.Random(rng.random()) for store in both}, time.monotonic()
            confirmed_traffic = cleanup.enter_context(BusyTraffic(both[1], rate=20, wait=True))
            edits = not fault or rng.random() < 0.5
            edits_made = {store: [faults.edit(store, store_rngs[store])] if edits else [] for store in both}
            time.sleep(rng.uniform(0, 12) * edits)
            if fault in NODE_FAULTS or fault is OperatorReplicas.fail_over:
                descriptions = [fault(cluster, rng) if fault in NODE_FAULTS else replicas.fail_over()] * 2
            else:
                descriptions = list(pool.map(fault, both, store_rngs.values())) if fault else ["", ""]
            print(f"round {number}: {list(edits_made.values())}, {descriptions}", flush=True)
            answers = list(pool.map(lambda ask: ask(), (ask_etcd, ask_redis)))
            answers[1]["wait"] = confirmed_traffic.finish()
            for store, description, answer in zip(both, descriptions, answers, strict=True):
                line = {"round": number, "kind": store.KIND, "fault": fault and fault.__name__, "struck": description}
                line |= {"edits": edits_made[store], "seconds": round(time.monotonic() - started)} | answer
                print(json.dumps(line), file=log, flush=True)
                # Redis replicates asynchronously, so a crash may lose writes. They are only counted.
                may_lose = store.KIND == "RedisCluster" and fault in CRASHES + NODE_FAULTS
                assert not answer.get("topologyMismatch") and (may_lose or not answer["lost"]), line
            # A key that is being moved is on no replica for a moment: see "Where WAIT 1 is not enough" in docs/internals/reliability.md.
            moving = fault in CRASHES + NODE_FAULTS and any("'shards'" in edit for edit in edits_made[both[1]])
            assert moving or not answers[1]["wait"]["lost"], answers[1]
            if time.monotonic() > end:
                break


def test_mysql_converges_after_each_round_and_loses_no_commit(namespace, start_operator, cluster, request):
    """It runs alone, because five MySQL servers beside the other stores would starve them all on two cores."""
    request.addfinalizer(lambda: cluster.rolecall("sandbox", "up"))
    replicas, store = OperatorReplicas(start_operator, namespace), Mysql(namespace, "shop")
    store.apply(version=VERSION, healing={"nodeGraceSeconds": 20, "keepVolumeSeconds": 60}, **SMALL)
    rng, end = random.Random(SEED), time.monotonic() + MINUTES * 60
    with workload_checker(store) as ask, (FOLDER / "mix-mysql.jsonl").open("w") as log:
        for number, fault in enumerate(shuffled_faults(rng), 1):
            started, edits = time.monotonic(), [faults.edit(store, rng)] if not fault or rng.random() < 0.5 else []
            time.sleep(rng.uniform(0, 12) * bool(edits))
            if fault in CRASHES:  # the primary gets half of them
                struck = fault(store, rng, store.primary() if rng.random() < 0.5 else None)
            elif fault in NODE_FAULTS:
                struck = fault(cluster, rng, node=store.pods().get(store.primary(), {}).get("host"))
            else:
                struck = replicas.fail_over() if fault is OperatorReplicas.fail_over else fault and fault(store, rng)
            print(f"round {number}: {edits}, {struck}", flush=True)
            line = {"round": number, "kind": store.KIND, "fault": fault and fault.__name__, "struck": struck} | ask()
            print(
                json.dumps(line | {"edits": edits, "seconds": round(time.monotonic() - started)}), file=log, flush=True
            )
            assert "problem" not in line, line
            if time.monotonic() > end:
                break
