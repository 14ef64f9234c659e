"""Asks the API server only for the discovery that can differ from one run to the next.

Why: before its first call, kubernetes.core asks for the server's version, for the groups, and for the kinds of each
group that it uses. That is a fifth of a typical run's calls.

Guard: only for the run's own client. The version is asked for when a task reads it. Kinds are remembered only for the
stable versions of groups without a dot, such as `apps/v1`: no CRD can have such a group, and Kubernetes removes no kind
from them. They are asked for again whenever a kind is not found, or a task invalidates the cache.
"""

import re
import sys
from typing import Any

from kubernetes.dynamic import DynamicClient
from kubernetes.dynamic.resource import ResourceInstance

from rolecall.engine.warm import cache
from rolecall.engine.warm.speedups import k8s_client

_STABLE_KINDS = re.compile(r"(api|apis/[a-z]+)/v\d+")


def install() -> None:
    discovery: Any = sys.modules.get(f"{k8s_client.UTILITIES}.client.discovery")
    if not discovery:
        return
    discoverer, request = discovery.Discoverer, DynamicClient.request
    load_version, version, invalidate = discoverer._load_server_info, discoverer.version, discoverer.invalidate_cache
    invalidated: list[Any] = []

    def request_unless_known(client: Any, method: str, path: str, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not (_STABLE_KINDS.fullmatch(path) and k8s_client.is_own(client.configuration)):
            return request(client, method, path, *arguments, **options)
        known = cache.get(("kinds", path))
        if known and not invalidated:
            return ResourceInstance(client, known)
        answer = request(client, method, path)
        if answer.to_dict() != known:
            cache.put(("kinds", path), answer.to_dict())
        return answer

    def load_version_of_others(found: Any) -> None:
        if not k8s_client.is_own(found.client.configuration):
            load_version(found)

    def read_version(found: Any) -> Any:
        load_version(found)
        return version.fget(found)

    def invalidate_cache(found: Any) -> None:
        invalidated.append(found)
        invalidate(found)

    DynamicClient.request, discoverer.invalidate_cache = request_unless_known, invalidate_cache
    discoverer._load_server_info, discoverer.version = load_version_of_others, property(read_version)
