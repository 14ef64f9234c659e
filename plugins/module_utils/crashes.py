"""Facts about a stopped server of any store: how its container exited, and whether its pod has ever been ready."""

from __future__ import annotations

import re

from .kube.pods import Object, condition, is_ready, last_exit, server, timestamp

# A server that runs out of disk, memory or file descriptors fails in the same places as one with damaged files.
_LACKS_RESOURCES = re.compile(
    r"no space left|quota exceeded|cannot allocate memory|out of memory|too many open files", re.IGNORECASE
)
_EXTERNAL_EXIT_CODES = (128, 137, 143)  # the runtime could not start it, SIGKILL, SIGTERM
_CRASH_LOOP_SECONDS = 600  # after so long without a crash, the kubelet also forgets the earlier ones


def has_been_ready(pod: Object) -> bool:
    """Whether this pod (not an earlier one of its name) has ever been ready, so its image and settings work."""
    changed, started = condition(pod, "Ready").get("lastTransitionTime"), pod.get("status", {}).get("startTime")
    return is_ready(pod) or bool(changed and started and timestamp(changed) > timestamp(started) + 1)


def has_crashed(pod: Object) -> bool:
    """Whether the server last exited with an error of its own. Being killed by a probe or OOMKilled does not count."""
    ended = last_exit(pod)
    return ended.get("exitCode", 0) not in (0, *_EXTERNAL_EXIT_CODES) and ended.get("reason") != "OOMKilled"


def is_restarting(pod: Object) -> bool:
    """Whether the server has just exited and is not in a crash loop, so that the kubelet restarts it at once."""
    now, before = (server(pod).get(key, {}).get("terminated", {}).get("finishedAt") for key in ("state", "lastState"))
    return bool(now) and not (before and timestamp(now) - timestamp(before) < _CRASH_LOOP_SECONDS)


def lacks_resources(log: str) -> bool:
    """Whether the log shows that the server ran out of disk, memory or file descriptors."""
    return bool(_LACKS_RESOURCES.search(log))
