"""Takes what `operator_sdk.util.osdk_metric` posts, and serves it with the operator's own metrics."""

import contextlib
import logging
import os
from collections.abc import AsyncIterator
from typing import Any

from aiohttp import web
from prometheus_client import Counter, Gauge, Histogram, Summary

log = logging.getLogger(__name__)

PORT = 5050
_TYPES: dict[str, Any] = {"counter": Counter, "gauge": Gauge, "histogram": Histogram, "summary": Summary}
# Only the first that is given counts.
_OPERATIONS = {
    "counter": {"increment": "inc", "add": "inc"},
    "gauge": {"increment": "inc", "decrement": "dec", "add": "inc", "subtract": "dec", "set": "set"},
}
_known: dict[str, tuple[str, Any]] = {}


@contextlib.asynccontextmanager
async def serving() -> AsyncIterator[None]:
    async def post(request: web.Request) -> web.Response:
        try:
            _apply(await request.json())
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            return web.Response(status=400, text=f"The metric is refused: {error}")
        return web.Response()

    app = web.Application()
    app.router.add_post("/metrics", post)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", PORT).start()
        except OSError:  # another operator on this machine has it, and must not get our metrics
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            address = os.environ["ROLECALL_OSDK_METRIC_ADDRESS"] = f"http://127.0.0.1:{runner.addresses[0][1]}/metrics"
            log.warning("Port %d is not free. With your own operator_sdk.util, give osdk_metric %s", PORT, address)
        yield
    finally:
        await runner.cleanup()


def _apply(posted: dict[str, Any]) -> None:
    name, given = posted["name"], [kind for kind in _TYPES if posted.get(kind) is not None]
    if len(given) != 1:
        raise ValueError(f"give exactly one of {', '.join(_TYPES)}")
    kind, asked = given[0], posted[given[0]]
    if name not in _known:
        # The library would add _total to a counter's name. A gauge keeps the name that queries use.
        renamed = kind == "counter" and not name.endswith("_total")
        _known[name] = kind, (Gauge if renamed else _TYPES[kind])(name, posted.get("description") or "")
    first_kind, metric = _known[name]
    if _OPERATIONS.get(first_kind) != _OPERATIONS.get(kind):
        raise ValueError(f"{name} is a {first_kind}")
    if kind not in _OPERATIONS:
        metric.observe(asked.get("observe") or 0)
    elif kind == "counter" and (asked.get("add") or 0) < 0:
        raise ValueError("a counter cannot go down")
    elif chosen := [each for each in _OPERATIONS[kind] if asked.get(each) or (each == "set" and asked.get(each) == 0)]:
        getattr(metric, _OPERATIONS[kind][chosen[0]])(float(asked[chosen[0]]))
    elif asked.get("set_to_current_time"):
        metric.set_to_current_time()
