"""Starts a run with the API discovery of an earlier one, if that is under 30 seconds old.

Why: discovery is five or more requests in each run, and an object for every kind in the groups that it uses. After each
request kubernetes.core also writes all that it knows to a file, for the next process. Here there is no next process.

Guard: this is kubernetes.core's own cache in its own format, which under Operator SDK has no time limit. It serves only
the run's own kubeconfig. A kind that is not found is looked for again as usual. No answer comes from the proxy's cache,
whose age would add to this one's.
"""

import json
import sys
import time
import types
import weakref
from typing import Any

from kubernetes.dynamic.discovery import CacheEncoder
from kubernetes.dynamic.resource import Resource

from rolecall.engine.warm import cache, this_run

_UTILITIES = "ansible_collections.kubernetes.core.plugins.module_utils"
_KEY, _SECONDS = "discovery", 30.0


class _Discovered:
    """Pickled as text, and unpickled as objects. So the server builds them once, for all its forks."""

    def __init__(self, since: float, kinds: dict[str, Any], client: Any) -> None:
        self.since, self.kinds, self.client = since, kinds, client

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.since, json.dumps(self.kinds, cls=CacheEncoder))


def _load(since: float, text: str) -> _Discovered:
    """Builds no reference cycle, because the server collects no garbage."""
    client = object.__new__(sys.modules[f"{_UTILITIES}.k8sdynamicclient"].K8SDynamicClient)  # a run fills it in
    decoder = sys.modules[f"{_UTILITIES}.client.discovery"].CacheDecoder

    def build(fields: dict[str, Any]) -> Any:
        built = decoder.object_hook(stand_in, fields)
        for subresource in built.subresources.values() if type(built) is Resource else ():
            subresource.parent = weakref.proxy(built)
        return built

    stand_in = types.SimpleNamespace(client=client, object_hook=lambda fields: fields)
    return _Discovered(since, json.loads(text, object_hook=build), client)


def install() -> None:
    discovery: Any = sys.modules.get(f"{_UTILITIES}.client.discovery")
    if not discovery:
        return
    start = discovery.Discoverer._load_server_info  # the first step of a discovery, and of each new attempt
    first: Any = None  # the run's first discoverer
    since = 0.0  # when its oldest answer was asked for
    has_no_news = False

    def start_from_earlier_run(discoverer: Any) -> None:
        nonlocal first, since, has_no_news
        own_kubeconfig = str(this_run.folder / "kubeconfig")  # k8s_client.py puts it into the configuration
        if first is None and getattr(discoverer.client.configuration, "kubeconfig", None) == own_kubeconfig:
            first, since = discoverer, time.monotonic()
            discoverer.client.client.set_default_header("Cache-Control", "no-cache")
            if (earlier := cache.get(_KEY)) and since < earlier.since + _SECONDS:
                earlier.client.__dict__ = discoverer.client.__dict__
                discoverer._cache, since, has_no_news = earlier.kinds, earlier.since, True
        start(discoverer)

    def remember(discoverer: Any) -> None:
        """kubernetes.core calls this once at the start, and then after each answer."""
        nonlocal has_no_news
        if discoverer is first and not has_no_news:
            cache.put_at_end(_KEY, lambda: _Discovered(since, discoverer._cache, None))
        has_no_news = False

    discovery.Discoverer._load_server_info, discovery.Discoverer._write_cache = start_from_earlier_run, remember
