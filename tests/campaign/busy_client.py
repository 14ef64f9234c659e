"""A Redis client that keeps every shard busy, and then counts what was lost. It needs only redis-py, so a pod can run it.

Its arguments are the host, the writes a second for each hash tag, whether a write counts only once WAIT 1 has confirmed
it, and a file. It writes until that file exists, reads everything back, and prints the counts as JSON.
"""

import contextlib
import json
import os
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

TAGS = ("b", "c", "a")  # slots 3300, 7365 and 15495: one in each of three shards
FAILURES = (RedisError, RedisClusterException, OSError)
MAX_SECONDS, READ_BACK_TIMEOUT = 900, 60


def connect(host):
    options = {"socket_connect_timeout": 0.5, "socket_timeout": 2, "retry": Retry(NoBackoff(), 0), "protocol": 2}
    return RedisCluster(host, 6379, password=os.environ["PASSWORD"], require_full_coverage=False, **options)


def write(host, tag, rate, wait, stop):
    """Returns the acknowledged keys, and the longest time between two acknowledgements.

    A failed write is not retried.
    """
    prefix, keys, pause = f"{{{tag}}}:{uuid.uuid4().hex[:8]}", [], 0
    last, end, client = time.monotonic(), time.monotonic() + MAX_SECONDS, None
    for number in range(int(MAX_SECONDS * rate)):
        key, started = f"{prefix}:{number}", time.monotonic()
        if started > end or (stop.exists() and started - last < 0.5):
            break
        try:
            client = client or connect(host)
            # WAIT covers only the writes of its own connection, so both go to the master in one pipeline.
            commands = client.get_redis_connection(client.get_node_from_key(key)).pipeline(transaction=False)
            commands.set(key, key)
            if wait:
                commands.wait(1, 500)
            if commands.execute()[-1] >= 1:
                keys.append(key)
                pause, last = max(pause, time.monotonic() - last), time.monotonic()
                if len(keys) == rate:
                    os.write(1, b"writing\n")
        except FAILURES:
            with contextlib.suppress(*FAILURES):
                client and client.close()
            client = None
            time.sleep(0.1)
        time.sleep(max(0, started + 1 / rate - time.monotonic()))
    return keys, pause


def missing(host, keys):
    deadline = time.monotonic() + READ_BACK_TIMEOUT
    while True:
        try:
            with connect(host) as client:
                batches = (keys[start : start + 1000] for start in range(0, len(keys), 1000))
                values = [value for batch in batches for value in client.mget(batch)]
            return [key for key, value in zip(keys, values, strict=True) if value != key.encode()]
        except FAILURES:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def main(host, rate, wait, stop):
    started = time.monotonic()
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda tag: write(host, tag, int(rate), wait == "True", Path(stop)), TAGS))
    seconds = time.monotonic() - started
    counts = {
        "acknowledged": sum(len(keys) for keys, _ in results),
        "lost": sum(len(missing(host, keys)) for keys, _ in results),
        "longestPause": round(max(pause for _, pause in results), 1),
        "rate": round(max(len(keys) / (seconds - pause) for keys, pause in results)),
    }
    print(json.dumps(counts), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
