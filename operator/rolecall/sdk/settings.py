"""Operator SDK's settings for one kind, from the environment, and for one resource, from its annotations. Pure."""

import os

from rolecall.config import durations
from rolecall.config.watch import Watch
from rolecall.kube.objects import Object, annotations

PREFIX = "ansible.sdk.operatorframework.io/"


def max_concurrent_runs(watch: Watch) -> int | None:
    found = (_number(os.environ.get(f"{name}_{_suffix(watch)}")) for name in ("MAX_CONCURRENT_RECONCILES", "WORKER"))
    return next(filter(None, found), None)


def verbosity(watch: Watch, resource: Object, flag: int) -> int:
    texts = (annotation(watch, resource, "verbosity"), os.environ.get(f"ANSIBLE_VERBOSITY_{_suffix(watch)}"))
    return next((number for number in map(_number, texts) if number is not None and number <= 7), flag)


def wants_output(watch: Watch, resource: Object) -> bool:
    asked = (annotation(watch, resource, "verbosity"), os.environ.get("ANSIBLE_VERBOSITY"))
    return any(map(_number, asked)) or os.environ.get("ANSIBLE_DEBUG_LOGS", "").lower() in ("true", "t", "1")


def kept_runs(watch: Watch, resource: Object) -> int | None:
    """How many runs keep their artifacts. None means no limit of the watch's own."""
    asked = _number(annotation(watch, resource, "max-runner-artifacts"))
    return (watch.max_runner_artifacts or 20) if asked is None else asked or None


def period(watch: Watch, resource: Object) -> float | None:
    """0 for no periodic runs, and None if the resource does not say. Raises ValueError with the fix."""
    text = annotation(watch, resource, "reconcile-period")
    try:
        return None if text is None else durations.parse(text)
    except ValueError as error:
        raise ValueError(f"Unable to parse reconcile period annotation: {error}") from None


def annotation(watch: Watch, resource: Object, name: str) -> str | None:
    """The value of one of Operator SDK's annotations, or None if it is not set or the watch's profile ignores them."""
    return annotations(resource["metadata"]).get(PREFIX + name) if watch.profile.sdk_annotations else None


def _suffix(watch: Watch) -> str:
    return f"{watch.kind}_{watch.group}".upper().replace(".", "_")


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else None
