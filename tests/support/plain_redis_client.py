"""An application's view of a Redis without Cluster. Runs inside the cluster's network; request and answer are JSON."""

import json
import sys

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.writer import AnyWriter, serve


def connect(host, password, ca=None, port=6379, **options):
    tls = {"ssl": True, "ssl_ca_data": ca, "ssl_check_hostname": True} if ca else {}
    return redis.Redis(host, port, password=password, protocol=2, retry=Retry(NoBackoff(), 0), **tls, **options)


class Writer(AnyWriter):
    """Keeps its connection after an error reply, as most clients do. So it depends on being disconnected."""

    FAILURES = (redis.RedisError, OSError)

    def __init__(self, host, port, password, tls_ca=None, timeout=5):
        super().__init__(password)
        self._connect = lambda: connect(
            host, self.password, tls_ca, port, socket_connect_timeout=1, socket_timeout=timeout
        )
        self._client = self._login = None

    def _write(self, key, value):
        self._connected().set(key, value)

    def _read(self, keys):
        return self._connected().mget(keys)

    def _connected(self):
        if self._client is None or self._login != self.password:
            self._client, self._login = self._connect(), self.password
        return self._client

    def _disconnect(self):
        pass  # redis-py drops a broken connection by itself


def main():
    request = json.load(sys.stdin)
    options = {key: request[key] for key in ("host", "password", "ca", "username", "db")}
    with connect(**options, decode_responses=True, socket_timeout=10) as client:
        if request["write"]:
            client.mset(request["write"])
        answer = {"values": client.mget(request["read"]), "role": client.info("replication")["role"]}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main() if sys.argv[1:] == ["ask"] else serve(Writer)
