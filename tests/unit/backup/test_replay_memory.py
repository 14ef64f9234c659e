"""Copying keys into Redis stays within the memory limits of a restore's containers, and of the store."""

import os
import socket
import subprocess
import tracemalloc
from types import SimpleNamespace

import pytest

from rolecall_jobs.errors import PermanentError
from rolecall_jobs.redis.nodes import SLOTS, NodeConnection, Shard
from rolecall_jobs.redis.replay import Replay
from tests.support.redis_traffic_servers import programs
from tests.support.waiting import eventually

MIB = 2**20


@pytest.fixture
def start(tmp_path):
    started = []

    def start(name):
        options = ["--port", "0", "--unixsocket", name, "--save", "", "--logfile", f"{name}.log"]
        started.append(subprocess.Popen([programs("redis", "8.8.0") / "redis-server", *options], cwd=tmp_path))
        sock = socket.socket(socket.AF_UNIX)
        eventually(lambda: sock.connect_ex(str(tmp_path / name)) == 0)
        return NodeConnection(name, sock)

    yield start
    for process in started:
        process.kill()
        process.wait()


def replay_into(target):
    return Replay(SimpleNamespace(shards=lambda: [Shard("id", "", 1, ((0, SLOTS - 1),))], link=lambda _: target))


@pytest.mark.parametrize(("count", "size"), [(100, MIB), (3, 24 * MIB)])
def test_neither_the_scratch_server_nor_the_job_holds_many_values_at_once(start, count, size):
    scratch, target, value = start("scratch"), start("target"), os.urandom(size)
    for number in range(count):
        scratch.call("SET", number, value)
    loaded = int(scratch.info("memory")["used_memory"])
    tracemalloc.start()
    try:
        replay_into(target).keys(scratch, 0, None)
        own_peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (target.call("DBSIZE"), target.call("GET", count - 1)) == (count, value)
    assert own_peak < 3 * size + 16 * MIB  # as plugins/filter/job_resources.py assumes
    assert int(scratch.info("memory")["used_memory_peak"]) - loaded < 3 * size + 16 * MIB


@pytest.mark.parametrize(("room", "fits"), [(0.97, True), (0.7, False)])
def test_a_cache_may_evict_a_few_of_the_restored_keys_but_not_many(start, room, fits):
    scratch, target = start("scratch"), start("target")
    for number in range(2000):
        scratch.call("SETRANGE", number, 10_000, "x")
    limit = int(int(scratch.info("memory")["used_memory"]) * room)
    target.call("CONFIG", "SET", "maxmemory", limit, "maxmemory-policy", "allkeys-lru")
    replay = replay_into(target)
    replay.keys(scratch, 0, None)
    if fits:
        result = replay.finish()
        assert result["evicted"] > 0 and result["keys"] + result["evicted"] == 2000
    else:
        with pytest.raises(PermanentError, match="does not fit"):
            replay.finish()
