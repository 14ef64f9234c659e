"""Filters that keep each instance of a MySQLCluster on its release until an upgrade reaches it.

plugin_utils/mysql/upgrade.py decides when that is.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.crashes import has_been_ready
from ..module_utils.kube import pods
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.mysql.settings import SETTINGS, as_lines, from_lines
from ..module_utils.plain import plain
from ..plugin_utils.mysql import config, releases
from ..plugin_utils.mysql.releases import RELEASE, release_of
from .mysql_instances import mysql_statefulsets


def mysql_releases(spec: Object, record: Object, all_pods: Sequence[Object]) -> Object:
    """Returns the release that the cluster has, and the one that it should have.

    Args:
        spec: The spec of a MySQLCluster.
        record: The cluster's record.
        all_pods: The cluster's pods.

    Returns:
        Both releases, each with a `version` and perhaps an `image`.
        current: The release on which the primary has last served. Before it has, the spec's.
        pulled: The image of that pod, or null.
        wanted: The spec's release.
        takes_backup: Whether an upgrade starts with a backup.
        allows_native_passwords: Whether accounts with mysql_native_password could log in afterwards.
        problems: A message if there is no way from one to the other.
    """
    spec, record = plain(spec), plain(record)
    wanted, known = releases.wanted_release(spec), record.get("release", {})
    current, pulled, version = known.get("of"), known.get("pulled"), record.get("dataVersion")
    if not current:
        current = wanted if version in (None, wanted["version"]) else {"version": version}
    for pod in (pod for pod in all_pods if pod["metadata"]["name"] == record.get("primary", {}).get("pod")):
        if has_been_ready(pod) and (served := release_of(pod)):
            version = version if served == current else None
            current, pulled = served, str(releases.server_of(pod)["image"])
    why = current != wanted and releases.why_impossible(version or current["version"], wanted["version"])
    if current != wanted and "importing" in record:
        why = f"cannot change before the import is cut over, and neither can spec.image. Set {current['version']} again"
    return {
        "current": current,
        "pulled": pulled,
        "wanted": wanted,
        "takes_backup": spec.get("upgrade", {}).get("backup", True),
        "allows_native_passwords": config.allows_native_passwords(
            config.read_config(spec.get("config", {}))[0], releases.numbers(wanted["version"])
        ),
        "problems": [f"spec.version: {why}."] if why else [],
    }


def mysql_pinned(
    rendered: Sequence[Object], found: Object, cluster: Object, primary: str, repository: str
) -> list[Object]:
    """Returns the StatefulSet of each instance. One with a `uid` is an existing one, and must be left as it is.

    Args:
        rendered: The StatefulSets as the spec asks for them.
        found: The cluster's `statefulsets` and `pvcs`.
        cluster: The result of the filter mysql_releases.
        primary: The primary's pod, or any other text if there is none.
        repository: The default repository of the server's image.
    """
    current, wanted = plain(cluster["current"]), plain(cluster["wanted"])
    existing = {each["metadata"]["name"]: each for each in found["statefulsets"]}
    marks = {pods.pod_name_of(pvc): release_of(pvc) for pvc in found["pvcs"]}
    pinned = []
    for manifest in rendered:
        name = manifest["metadata"]["name"]
        has = release_of(existing[name]["spec"]["template"]) if name in existing else {}
        # A new cluster has no data yet, so a mistake in its version is simply corrected.
        release = (marks.get(f"{name}-0") or has or current) if primary else wanted
        # A replica may have been promoted after an upgrade had reached it, and before it had restarted.
        if f"{name}-0" == primary and len(rendered) > 1:
            release = current
        if release == wanted:
            pinned.append(manifest)
        elif name in existing and has != wanted:
            pinned.append(existing[name])
        elif like := [each for each in existing.values() if release_of(each["spec"]["template"]) == release]:
            pinned += mysql_statefulsets(like[0], [int(name.rpartition("-")[2])], found["statefulsets"])
        else:
            image = (release == current and cluster["pulled"]) or f"{repository}:{release['version']}"
            pinned.append(_on_release(plain(manifest), release, release.get("image", image)))
    return pinned


def _on_release(manifest: Object, release: Object, image: str) -> Object:
    """For volumes whose StatefulSets are gone, as when the resource is created again with another version."""
    template = manifest["spec"]["template"]
    releases.server_of(template)["image"] = image
    notes = template["metadata"]["annotations"]
    notes[SETTINGS] = as_lines(config.for_version(from_lines(notes[SETTINGS]), releases.numbers(release["version"])))
    notes[RELEASE] = json.dumps(release, sort_keys=True)
    notes[pods.TEMPLATE_CHECKSUM] = checksum_of([notes[pods.TEMPLATE_CHECKSUM], release])
    return manifest


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (mysql_pinned, mysql_releases)}
