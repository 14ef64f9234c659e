"""The client behind `Traffic`. Runs inside the cluster's network; messages in and out are lines of JSON."""

import contextlib
import json
import sys
import threading
import time
import uuid
from collections import Counter

from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

INTERVAL = 0.01
LONGEST_LIFE = 1200
PATIENCE = 60  # for the first write, the last write and each read
FAILURES = (RedisError, RedisClusterException, OSError)


class Writer(threading.Thread):
    """Repeats each write until it is acknowledged, so the pause of any one shard is a pause of the writer."""

    def __init__(self, host, port, password, tls_ca=None):
        super().__init__(daemon=True)
        self.password = password
        self._options = {"host": host, "port": port}
        if tls_ca:
            self._options |= {"ssl": True, "ssl_ca_data": tls_ca, "ssl_check_hostname": False}
        self._client = self._login = None
        self._prefix = f"traffic:{uuid.uuid4().hex[:8]}"
        self._stopping = threading.Event()
        self._last_acknowledgement = None
        self.writing = threading.Event()
        self.keys = []
        self.longest_pause = 0
        self.errors = Counter()

    def run(self):
        end = time.monotonic() + LONGEST_LIFE
        while time.monotonic() < end:
            last = self._stopping.wait(INTERVAL)
            key = f"{self._prefix}:{len(self.keys)}"
            self._insist(lambda client, key=key: client.set(key, _value(key)), end)
            self.keys.append(key)
            now = time.monotonic()
            self.longest_pause = max(self.longest_pause, now - (self._last_acknowledgement or now))
            self._last_acknowledgement = now
            self.writing.set()
            if last:
                self._last_acknowledgement = None
                return

    def finish(self):
        self._stopping.set()
        self.join(PATIENCE)
        assert self._last_acknowledgement is None, f"the writer did not last to the end: {self.errors}"
        lost = []
        for start in range(0, len(self.keys), 500):
            keys = self.keys[start : start + 500]
            values = self._insist(lambda client, keys=keys: _read(client, keys), time.monotonic() + PATIENCE)
            lost += [key for key, value in zip(keys, values, strict=True) if value != _value(key)]
        return {
            "acknowledged": len(self.keys),
            "lost": lost,
            "longest_pause": self.longest_pause,
            "errors": self.errors,
        }

    def _insist(self, action, deadline):
        while True:
            try:
                with _unknown_master():
                    return action(self._connected())
            except FAILURES as error:
                self.errors[f"{type(error).__name__}: {error}"[:120]] += 1
                self._disconnect()
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def _connected(self):
        """A new client knows only the Service, so it finds the nodes wherever they are now."""
        if self._login != self.password:
            self._disconnect()
        if self._client is None:
            self._login = self.password
            self._client = RedisCluster(
                **self._options,
                password=self._login,
                protocol=2,
                socket_connect_timeout=0.3,
                socket_timeout=1,
                retry=Retry(NoBackoff(), 0),
                dynamic_startup_nodes=False,
                require_full_coverage=False,
            )
        return self._client

    def _disconnect(self):
        if self._client is not None:
            with contextlib.suppress(*FAILURES):
                self._client.close()
        self._client = None


@contextlib.contextmanager
def _unknown_master():
    """redis-py 8.2 trips over an ASK that names a master without slots. That write is unacknowledged like any other."""
    try:
        yield
    except AttributeError as error:
        if getattr(error.__context__, "name", None) != "redis_connection":
            raise
        raise ConnectionError("redirected to a master that the client does not know") from error


def _value(key):
    return f"value of {key}".encode()


def _read(client, keys):
    pipeline = client.pipeline()
    for key in keys:
        pipeline.get(key)
    return pipeline.execute()


def main():
    writer = Writer(**json.loads(sys.stdin.readline()))
    writer.start()
    assert writer.writing.wait(PATIENCE), f"no write was acknowledged: {writer.errors}"
    print("{}", flush=True)
    for message in map(json.loads, sys.stdin):
        writer.password = message["password"]
        if message.get("stop"):
            print(json.dumps(writer.finish()), flush=True)
            return


if __name__ == "__main__":
    main()
