"""Long-lived tasks go on after an error that nobody foresaw."""

import asyncio

from rolecall.kube.objects import Kind
from rolecall.loop.dependents.metadata_watches import MetadataWatches
from rolecall.util import aio

PODS = Kind("", "v1", "Pod", "pods", True)


class BreaksOnce:
    def __init__(self):
        self.watches = 0

    async def current_version(self, path):
        return "1"

    async def watch_metadata(self, path, since):
        self.watches += 1
        if self.watches == 1:
            raise KeyError("planted")
        yield "MODIFIED", {"name": "a", "resourceVersion": "2"}


def test_a_watch_of_dependents_that_dies_is_logged_and_starts_again_with_a_gap(caplog, monkeypatch):
    monkeypatch.setattr(aio, "_FIRST_PAUSE", 0)

    async def watch():
        heard = asyncio.Queue()
        streams = MetadataWatches(BreaksOnce(), False, lambda change: heard.put_nowait(change.type), heard.put_nowait)
        await streams.ensure(PODS, "n")
        async with asyncio.timeout(10):
            news = [await heard.get(), await heard.get()]
        await streams.aclose()
        return news

    assert asyncio.run(watch()) == [PODS, "MODIFIED"]
    assert "The watch on pods in n failed" in caplog.text and "planted" in caplog.text
