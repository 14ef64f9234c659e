"""A minimal Kubernetes API client for the supervisor. The official client would triple its memory use."""

import contextlib
import http.client
import json
import ssl
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rolecall_sandbox.cluster import network

Object = dict[str, Any]
WATCH_SECONDS = 60


class ApiError(OSError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, port: int, ca: str, key_pair: Path) -> None:
        self.port = port
        self.tls = ssl.create_default_context(cadata=ca)
        self.tls.load_cert_chain(key_pair)

    def answers(self, path: str) -> bool:
        """Whether a GET of `path` succeeds."""
        try:
            with self._request("GET", path):
                return True
        except OSError:
            return False

    def get(self, path: str) -> Object | None:
        return self._send("GET", path, None, tolerated=404)

    def create(self, path: str, body: Object) -> None:
        """Do nothing if the object exists."""
        self._send("POST", path, body, tolerated=409)

    def patch(self, path: str, body: Object) -> None:
        """Do nothing if the object is gone."""
        self._send("PATCH", path, body, tolerated=404)

    def delete(self, path: str) -> None:
        self._send("DELETE", path, None, tolerated=404)

    def watch(self, path: str) -> Iterator[Object]:
        """Yields every object at `path`, and then each one that changes, until the watch times out."""
        return (item for change, item in self._changes(path) if change != "DELETED")

    def snapshots(self, path: str) -> Iterator[list[Object]]:
        """Yields the list of objects at `path`, and the new list after each change, until the watch times out."""
        with self._request("GET", path) as response:
            listing = json.load(response)
        objects = {item["metadata"]["uid"]: item for item in listing["items"]}
        yield list(objects.values())
        for change, item in self._changes(path, listing["metadata"]["resourceVersion"]):
            objects[item["metadata"]["uid"]] = item
            if change == "DELETED":
                del objects[item["metadata"]["uid"]]
            yield list(objects.values())

    def _changes(self, path: str, since: str = "") -> Iterator[tuple[str, Object]]:
        query = f"watch=1&resourceVersion={since}&timeoutSeconds={WATCH_SECONDS}"
        with self._request("GET", f"{path}?{query}", timeout=2 * WATCH_SECONDS) as lines:
            for event in map(json.loads, lines):
                if event["type"] in ("ADDED", "MODIFIED", "DELETED"):
                    yield event["type"], event["object"]

    def _send(self, method: str, path: str, body: Object | None, tolerated: int) -> Object | None:
        try:
            with self._request(method, path, body) as response:
                return dict(json.load(response))
        except ApiError as error:
            if error.status != tolerated:
                raise
            return None

    @contextlib.contextmanager
    def _request(
        self, method: str, path: str, body: Object | None = None, timeout: int = 15
    ) -> Iterator[http.client.HTTPResponse]:
        connection = http.client.HTTPSConnection(network.HUB, self.port, context=self.tls, timeout=timeout)
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        try:
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": content_type})
            response = connection.getresponse()
            if response.status >= 300:
                raise ApiError(response.status, f"{method} {path}: {response.read().decode(errors='replace')}")
            yield response
        except http.client.HTTPException as error:
            raise ApiError(0, f"{method} {path}: {error!r}") from error
        finally:
            connection.close()
