"""Both stores under a seeded random mix of faults and edits. It stops nodes, so nothing else can use the sandbox."""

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
from tests.campaign.faults import Replicas
from tests.campaign.results import FOLDER, SEED
from tests.support.cluster import ROLECALL, ROOT
from tests.support.etcd_cluster import Etcd
from tests.support.redis_cluster import Store

MINUTES = float(os.environ.get("MIX_MINUTES", "30"))
CRASHES = (faults.kill_server, faults.force_delete_pod, faults.pause_server, faults.wipe_volume)
OF_NODES = (faults.stop_node, faults.cut_node)
SMALL = {"resources": {"requests": {"cpu": "10m"}}}


@contextlib.contextmanager
def witnessing(store):
    command = [ROLECALL, "sandbox", "exec", "--", sys.executable, "-m", "tests.campaign.witness"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=store.namespace.cluster.environment, cwd=ROOT, **pipes) as process:

        def ask():
            store.settle()
            news = {"stage": "mix", "resource": store.namespace.get(store.resource)}
            print(json.dumps(news), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        try:
            ask()
            yield ask
        finally:
            process.kill()


def deck(chance):
    """Each once, in any order, and then again: so that even a short mix has them all."""
    cards = [*CRASHES, *OF_NODES, faults.change_leader, Replicas.fail_over, None]
    for _ in range(100):
        yield from chance.sample(cards, len(cards))


@pytest.fixture
def stores(namespace, start_operator):
    replicas, etcd, redis = Replicas(start_operator, namespace), Etcd(namespace, "store"), Store(namespace, "cache")
    etcd.apply(version="3.5.16", healing={"graceSeconds": 20}, **SMALL)
    light = {"spec": {"containers": [{"name": "server", "readinessProbe": {"periodSeconds": 6}}]}}  # as in its drill
    redis.apply(healing={"nodeGraceSeconds": 20}, podTemplate=light, **SMALL)
    yield replicas, (etcd, redis)
    namespace.cluster.rolecall("sandbox", "up")


def test_the_stores_converge_after_each_round_and_lose_no_write_that_they_must_keep(stores, cluster):
    replicas, both = stores
    chance, end = random.Random(SEED), time.monotonic() + MINUTES * 60
    with (
        witnessing(both[0]) as ask_etcd,
        witnessing(both[1]) as ask_redis,
        ThreadPoolExecutor() as pool,
        contextlib.ExitStack() as cleanup,
        (FOLDER / "mix.jsonl").open("w") as log,
    ):
        for number, fault in enumerate(deck(chance), 1):
            # Each has dice of its own, so that the order of threads changes no choice.
            dice, started = {store: random.Random(chance.random()) for store in both}, time.monotonic()
            confirming = cleanup.enter_context(BusyTraffic(both[1], rate=20, wait=True))
            edits = not fault or chance.random() < 0.5
            deeds = {store: [faults.edit(store, dice[store])] if edits else [] for store in both}
            time.sleep(chance.uniform(0, 12) * edits)
            if fault in OF_NODES or fault is Replicas.fail_over:
                struck = [fault(cluster, chance) if fault in OF_NODES else replicas.fail_over()] * 2
            else:
                struck = list(pool.map(fault, both, dice.values())) if fault else ["", ""]
            print(f"round {number}: {list(deeds.values())}, {struck}", flush=True)
            answers = list(pool.map(lambda ask: ask(), (ask_etcd, ask_redis)))
            answers[1]["wait"] = confirming.finish()
            for store, strike, answer in zip(both, struck, answers, strict=True):
                line = {"round": number, "kind": store.KIND, "fault": fault and fault.__name__, "struck": strike}
                line |= {"edits": deeds[store], "seconds": round(time.monotonic() - started)} | answer
                print(json.dumps(line), file=log, flush=True)
                # Redis replicates asynchronously, so what a crash costs it is counted.
                may_lose = store.KIND == "RedisCluster" and fault in CRASHES + OF_NODES
                assert not answer.get("unsound") and (may_lose or not answer["lost"]), line
            # A key that is being moved is on no replica for a moment: see "Confirmed writes" in docs/internals/reliability.md.
            moving = fault in CRASHES + OF_NODES and any("'shards'" in deed for deed in deeds[both[1]])
            assert moving or not answers[1]["wait"]["lost"], answers[1]
            if time.monotonic() > end:
                break
