"""Filters for the server settings of a MySQLCluster."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.mysql.settings import as_lines
from ..module_utils.plain import plain
from ..plugin_utils.mysql import config, releases
from ..plugin_utils.quantities import quantity


def mysql_settings(spec: Object, defaults: Object, record: Object) -> Object:
    """Returns the settings that a spec asks for.

    Args:
        spec: The spec of a MySQLCluster.
        defaults: The settings that apply unless spec.config names them.
        record: The cluster's record.

    Returns:
        The settings, and what is wrong with them.
        wanted: The value of each setting, by its usual name.
        lines: The same, as lines of my.cnf.
        revision: Their checksum.
        release: The version and the image that they are for, as JSON.
        problems: A message for each key of spec.config that is refused.
    """
    spec = plain(spec)
    given, problems = config.read_config(spec.get("config", {}))
    version, (request, limit) = releases.numbers(spec["version"]), _memory(spec)
    pool = config.buffer_pool(limit) if limit else max(config.buffer_pool(request), 128 * config.MIB)
    chosen = config.with_defaults(given, config.read_config(plain(defaults))[0])
    problems += config.conflicts(chosen, version, limit, record.get("dataSettings"))
    wanted = config.for_version({config.POOL: pool} | chosen, version)
    release = json.dumps(releases.wanted_release(spec), sort_keys=True)
    described = {"lines": as_lines(wanted), "revision": checksum_of([wanted, release]), "release": release}
    return {"wanted": wanted, "problems": problems} | described


def _memory(spec: Object) -> tuple[int, int]:
    """The server's memory request and limit, or 0."""
    resources = (spec.get("resources", {}), releases.server_of(spec.get("podTemplate", {})).get("resources") or {})
    found = ([(each.get(kind) or {}).get("memory") for each in resources] for kind in ("requests", "limits"))
    request, limit = (int(quantity(override or own or 0)) for own, override in found)
    return request, limit


def mysql_pods_to_check_in(all_pods: Sequence[Object], version: str, primary: str) -> list[Object]:
    """Returns each running `pod` of a version, and whether it is `ready`. Ready replicas come first.

    Args:
        all_pods: The cluster's pods.
        version: The version that the settings are for.
        primary: The primary's pod, or any other text if there is none.
    """
    running = [pod for pod in all_pods if pods.is_running(pod) and releases.release_of(pod).get("version") == version]
    running.sort(key=lambda pod: (not pods.is_ready(pod), pod["metadata"]["name"] == primary))
    return [{"pod": pod["metadata"]["name"], "ready": pods.is_ready(pod)} for pod in running]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (mysql_pods_to_check_in, mysql_settings)}
