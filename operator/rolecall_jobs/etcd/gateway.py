"""One connection to etcd's JSON gateway, and so to one member."""

import base64
import contextlib
import http.client
import json
import ssl
from collections.abc import Iterator
from typing import Any

from rolecall_jobs.errors import JobError


class Gateway:
    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None = None, password: str = "") -> None:
        self._host, self._password = host, password
        self._headers = {"Accept": "application/json"}  # without it, etcd takes the server for the user
        self._connection = (
            http.client.HTTPSConnection(host, port, timeout=60, context=tls)
            if tls
            else http.client.HTTPConnection(host, port, timeout=60)
        )

    def call(self, path: str, /, **request: Any) -> dict[str, Any]:
        try:
            return self._call(path, request)
        except JobError as error:
            if "user name is empty" not in str(error):
                raise
        login = {"name": "rolecall-operator", "password": self._password}
        self._headers["Authorization"] = self._call("auth/authenticate", login)["token"]
        return self._call(path, request)

    def count_keys(self) -> tuple[int, dict[str, str]]:
        """A linearizable read, so this member has every write that was acknowledged. Also returns the header."""
        reply = self.call("kv/range", key="AA==", range_end="AA==", count_only=True)
        return int(reply.get("count", 0)), reply["header"]

    def snapshot(self) -> Iterator[bytes]:
        """The status 200 comes first, so a failure shows as an error among the messages, or as an early end."""
        with self._blaming():
            for line in self._post("maintenance/snapshot", {}):
                message = json.loads(line)
                if "result" not in message:
                    raise JobError(f"{self._host}: the snapshot broke off ({json.dumps(message)[:300]})")
                yield base64.b64decode(message["result"].get("blob", ""))

    def _call(self, path: str, request: dict[str, Any]) -> dict[str, Any]:
        with self._blaming():
            return dict(json.load(self._post(path, request)))

    def _post(self, path: str, request: dict[str, Any]) -> http.client.HTTPResponse:
        self._connection.request("POST", f"/v3/{path}", json.dumps(request), self._headers)
        response = self._connection.getresponse()
        if response.status != 200:
            raise JobError(f"{self._host}: {response.read().decode(errors='replace')[:300]}")
        return response

    @contextlib.contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except (http.client.HTTPException, OSError) as error:
            raise JobError(f"{self._host}: the connection failed ({error!r})") from error
        except ValueError as error:
            raise JobError(f"{self._host}: its answer broke off") from error
