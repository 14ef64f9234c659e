"""Growing from 3 to 4 shards with 200,000 keys of 100 bytes: redis_move_slots against `--cluster rebalance`.

Each measurement has a new cluster of local processes with the role's persistence settings, and no replicas or
traffic. Both programs are timed from the start of their process to its end, and every value is read back afterwards.
The module has run once before, in check mode, so that compiling Python is not part of its time.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from plugins.filter.redis_moves import redis_slot_moves
from tests.support.cluster import ROOT, run
from tests.support.redis_traffic_servers import PASSWORD, Servers
from tests.support.waiting import eventually

SPEEDUPS = {"classic": 5, "atomic": 20}
_SERVERS = (("redis", "8.8.0"),)
_KEYS = 200_000
_ROUNDS = 3


def measure() -> dict[str, dict[str, list[float]]]:
    data = {b"key:%d" % number: b"%0100d" % number for number in range(_KEYS)}
    figures: dict[str, dict[str, list[float]]] = {}
    for engine, version in _SERVERS:
        seconds = figures[f"{engine} {version}"] = {way: [] for way in ("cli", *SPEEDUPS)}
        for _ in range(_ROUNDS):
            for way, found in seconds.items():
                found.append(round(_grow(engine, version, way, data), 2))
    return figures


def _grow(engine: str, version: str, way: str, data: dict[bytes, bytes]) -> float:
    with tempfile.TemporaryDirectory() as folder, Servers(engine, version, Path(folder), durable=True) as servers:
        with servers.client() as client:
            client.mset_nonatomic(data)
        _move_slots(servers, folder, moves=[], _ansible_check_mode=True)
        start = time.monotonic()
        if way == "cli":
            rebalance = ("--cluster", "rebalance", f"{servers.all[0].ip}:{servers.port}", "--cluster-use-empty-masters")
            run([servers.programs / f"{engine}-cli", *rebalance], env=os.environ | {"REDISCLI_AUTH": PASSWORD})
        else:
            moves = redis_slot_moves(servers.shards())["moves"]
            result = _move_slots(servers, folder, moves=moves, method=way, seconds=600)
            assert result.get("moved") == 4096, result
        seconds = time.monotonic() - start

        eventually(servers.settled)
        assert redis_slot_moves(servers.shards())["moves"] == []
        with servers.client() as client:
            assert client.mget_nonatomic(list(data)) == list(data.values())
    return seconds


def _move_slots(servers: Servers, bytecode_folder: str, **arguments: Any) -> Any:
    """Run the module in a new Python, so that its time includes starting up, as that of redis-cli does."""
    request = json.dumps({"ANSIBLE_MODULE_ARGS": servers.arguments(**arguments)})
    env = {"ROLECALL_POD_NETWORK": "direct", "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode_folder}
    command = [sys.executable, "-m", "plugins.modules.redis_move_slots"]
    return json.loads(run(command, input=request, env=os.environ | env, cwd=ROOT).stdout)
