"""A client for etcd's JSON gateway. It keeps one connection, so all its requests reach the same member."""

import base64
import contextlib
import http.client
import json
import re
import ssl
from collections.abc import Iterator
from typing import Any

from rolecall_jobs.errors import JobError


class Gateway:
    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None = None, password: str = "") -> None:
        self._host, self._password = host, password
        # Without Accept, etcd treats the server's own certificate as the user.
        self._headers = {"Accept": "application/json"}
        self._connection = (
            http.client.HTTPSConnection(host, port, timeout=60, context=tls)
            if tls
            else http.client.HTTPConnection(host, port, timeout=60)
        )

    def call(self, path: str, /, **request: Any) -> dict[str, Any]:
        """Sends a request, and logs in first if etcd demands it."""
        try:
            return self._call(path, request)
        except JobError as error:
            if "user name is empty" not in str(error):
                raise
        login = {"name": "rolecall-operator", "password": self._password}
        self._headers["Authorization"] = self._call("auth/authenticate", login)["token"]
        return self._call(path, request)

    def count_keys(self) -> tuple[int, dict[str, str]]:
        """Returns the number of keys and the reply's header.

        The read is linearizable, so afterwards this member has every write that was acknowledged before it.
        """
        reply = self.call("kv/range", key="AA==", range_end="AA==", count_only=True)
        return int(reply.get("count", 0)), reply["header"]

    def snapshot(self) -> Iterator[bytes]:
        """Streams a snapshot. etcd sends status 200 first, so a failure shows as an error message or an early end."""
        with self._translate_errors():
            for line in self._post("maintenance/snapshot", {}):
                message = json.loads(line)
                if "result" not in message:
                    raise JobError(f"{self._host}: the snapshot broke off ({_error_text(line)})")
                yield base64.b64decode(message["result"].get("blob", ""))

    def _call(self, path: str, request: dict[str, Any]) -> dict[str, Any]:
        with self._translate_errors():
            return dict(json.load(self._post(path, request)))

    def _post(self, path: str, request: dict[str, Any]) -> http.client.HTTPResponse:
        self._connection.request("POST", f"/v3/{path}", json.dumps(request), self._headers)
        response = self._connection.getresponse()
        if response.status != 200:
            raise JobError(f"{self._host}: {_error_text(response.read())}")
        return response

    @contextlib.contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (http.client.HTTPException, OSError) as error:
            raise JobError(f"{self._host}: the connection failed ({str(error) or type(error).__name__})") from error
        except ValueError as error:
            raise JobError(f"{self._host}: its answer broke off") from error


def _error_text(body: bytes) -> str:
    """Returns the `message` of an error from the gateway, which a stream nests under `error`, or else the body."""
    text = body.decode(errors="replace")
    message = re.search(r'"message":\s*"((?:[^"\\]|\\.)+)"', text)
    return (message[1] if message else text.strip())[:300]
