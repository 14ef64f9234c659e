"""Which changes of engine and version a Redis or Valkey server can make with its data."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object

# Valkey is a fork of this Redis version, and its first version has the same number. Later formats differ: Valkey
# refuses the RDB files of Redis 7.4 and 8, also in a full sync, and Redis refuses those of Valkey 9.
FORK = (7, 2)


def redis_version_problems(spec: Object, data_version: str | None) -> list[str]:
    """Reject an engine or version that disagrees with the image, or that cannot take over the existing data.

    A server cannot load what a newer one wrote. The only change of engine is from Redis 7.2 or older to Valkey.

    Args:
        data_version: The newest engine and version that a master has run, such as "redis 7.2.11".
    """
    problem = _image_problem(spec) or (data_version and _data_problem(spec, data_version))
    return [problem] if problem else []


def _image_problem(spec: Object) -> str | None:
    name, _, tag = spec.get("image", "").partition("@")[0].rpartition("/")[2].partition(":")
    tagged = re.match(r"v?(1?[0-9]\.[0-9]+)", tag)
    if tagged and float(tagged[1]) >= 5 and _minor(tagged[1]) != _minor(spec["version"]):
        return f"spec.image is version {tagged[1]}, and spec.version says {spec['version']}; make them agree."
    # Valkey's image also has a redis-server, so it would start, and the check of the data would not see the change.
    if name in ("valkey", "valkey-bundle") and spec["engine"] == "redis":
        return "spec.image is an image of Valkey, and spec.engine says redis; make them agree."
    return None


def _data_problem(spec: Object, data_version: str) -> str | None:
    engine, version = data_version.split()
    has, wants, wanted = _minor(version), _minor(spec["version"]), f"{spec['engine']} {spec['version']}"
    cannot_load = f"{wanted} cannot load the data that {data_version} wrote"
    if spec["engine"] == engine:
        return None if wants >= has else f"spec.version: {cannot_load}; set it to {has[0]}.{has[1]} or newer."
    fix = (
        f"Set spec.engine back to {engine} and spec.version to {version}. To change the engine, create a new "
        "store, and copy the keys with a client that rewrites each value."
    )
    if engine == "valkey":
        return f"spec.engine: a cluster cannot move from Valkey to Redis, and {data_version} wrote its data. {fix}"
    if has > FORK:
        return f"spec.engine: {cannot_load}, nor a backup of it. Only Redis 7.2 or older can move to Valkey. {fix}"
    if wants[0] == FORK[0] and wants != FORK:
        return f"spec.version: there is no Valkey {wants[0]}.{wants[1]}; set a Valkey version, such as 9.1.0."
    return None


def _minor(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_version_problems": redis_version_problems}
