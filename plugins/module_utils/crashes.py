"""Facts about a server that has stopped, for any store: how it ended, and whether its pod has ever worked."""

from __future__ import annotations

import re

from .kube.pods import Object, condition, is_ready, last_exit, server, timestamp

# A server that lacks one of these fails in the same places as one whose files are damaged.
_LACKS_RESOURCES = re.compile(
    r"no space left|quota exceeded|cannot allocate memory|out of memory|too many open files", re.IGNORECASE
)
_NOT_ITS_OWN_DOING = (128, 137, 143)  # the runtime could not start it, SIGKILL, SIGTERM
_CRASH_LOOP_SECONDS = 600  # after so long without a crash, the kubelet also forgets the earlier ones


def has_been_ready(pod: Object) -> bool:
    """Whether this very pod has ever been ready, which shows that its image and its settings work."""
    changed, started = condition(pod, "Ready").get("lastTransitionTime"), pod.get("status", {}).get("startTime")
    return is_ready(pod) or bool(changed and started and timestamp(changed) > timestamp(started) + 1)


def has_crashed(pod: Object) -> bool:
    """Whether the server last ended with an error of its own. A kill, by a probe or for lack of memory, is none."""
    ended = last_exit(pod)
    return ended.get("exitCode", 0) not in (0, *_NOT_ITS_OWN_DOING) and ended.get("reason") != "OOMKilled"


def is_restarting(pod: Object) -> bool:
    """Whether the server has just ended for the first time in a while, so that the kubelet starts it again at once."""
    now, before = (server(pod).get(key, {}).get("terminated", {}).get("finishedAt") for key in ("state", "lastState"))
    return bool(now) and not (before and timestamp(now) - timestamp(before) < _CRASH_LOOP_SECONDS)


def lacks_resources(log: str) -> bool:
    return bool(_LACKS_RESOURCES.search(log))
