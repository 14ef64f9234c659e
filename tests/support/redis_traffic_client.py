"""The client that `Traffic` runs against a RedisCluster. A pause in any one shard pauses the writer."""

import contextlib

from redis.backoff import NoBackoff
from redis.cluster import RedisCluster
from redis.exceptions import RedisClusterException, RedisError
from redis.retry import Retry

from tests.support.writer import AnyWriter, serve


class Writer(AnyWriter):
    FAILURES = (RedisError, RedisClusterException, OSError)

    def __init__(self, host, port, password, tls_ca=None):
        super().__init__(password)
        self._options = {"host": host, "port": port}
        if tls_ca:
            self._options |= {"ssl": True, "ssl_ca_data": tls_ca, "ssl_check_hostname": False}
        self._client = self._login = None

    def _write(self, key, value):
        with _unknown_master():
            self._connected().set(key, value)

    def _read(self, keys):
        pipeline = self._connected().pipeline()
        for key in keys:
            pipeline.get(key)
        return pipeline.execute()

    def _connected(self):
        """Return the client. A new one starts from the Service, so it finds the nodes at their current addresses."""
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
            with contextlib.suppress(*self.FAILURES):
                self._client.close()
        self._client = None


@contextlib.contextmanager
def _unknown_master():
    """Treat a redis-py 8.2 bug as a failed write: it raises AttributeError on an ASK to a master without slots."""
    try:
        yield
    except AttributeError as error:
        if getattr(error.__context__, "name", None) != "redis_connection":
            raise
        raise ConnectionError("redirected to a master that the client does not know") from error


if __name__ == "__main__":
    serve(Writer)
