import asyncio
import uuid

from rolecall.kube.client import ApiError
from rolecall.kube.objects import Key, Kind
from rolecall.run.outcome import KubeEvent
from rolecall.status import writer


class OneEvent:
    """A client for an API server that holds at most one Event."""

    def __init__(self):
        self.stored, self.calls = None, []

    async def request(self, method, path, body, **options):
        self.calls.append(method)
        if (method == "POST") == bool(self.stored):
            raise ApiError(409 if self.stored else 404, "")
        self.stored = (self.stored or {}) | body

    async def get(self, path):
        self.calls.append("GET")
        return self.stored


def test_a_repeated_event_is_counted_with_one_call_and_posted_again_once_it_has_expired():
    client, uid = OneEvent(), uuid.uuid4().hex
    key = Key(Kind("example.com", "v1", "Widget", "widgets", namespaced=True), "default", "demo")

    def post():
        client.calls.clear()
        asyncio.run(writer.post_event(client, key, uid, KubeEvent("Normal", "Reconciled", "Done")))
        return client.stored["count"], [*client.calls]

    assert [post() for _ in range(3)] == [(1, ["POST"]), (2, ["POST", "GET", "PATCH"]), (3, ["PATCH"])]
    client.stored = None
    assert post() == (1, ["PATCH", "POST"])
