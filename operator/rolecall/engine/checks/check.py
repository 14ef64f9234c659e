"""A module call that a role wants repeated, and the comparison of its answers. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PATH = "/rolecall.dev/checks"  # on the API proxy. A run posts its checks there, so that they are in no task's result
KUBECONFIG = "ROLECALL_RUN_KUBECONFIG"  # set only in a run of the operator
_MISSING = object()


class Module(NamedTuple):
    """Where the run found a module, and the code that it may import."""

    name: str
    file: str
    collection_folders: tuple[str, ...]
    module_utils_folders: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    name: str
    module: Module
    args: Mapping[str, Any] = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    expected: Mapping[str, Any] = field(repr=False)  # by dotted path in the module's result
    check_mode: bool
    every: float
    timeout: float

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> "Check":
        name, file, collections, module_utils = found["module"]
        return cls(**{**found, "module": Module(name, file, tuple(collections), tuple(module_utils))})


class Difference(NamedTuple):
    """How an answer differs from the expected one. It holds no value of either."""

    path: str = ""  # of the first value that differs; empty if there was no answer
    failure: str = ""  # the module's message, if it failed


def value_at(result: Any, path: str) -> Any:
    """The value at a path such as json.members.0.role. Raises LookupError if there is none."""
    for key in path.split("."):
        if isinstance(result, Mapping):
            result = result[key]
        elif isinstance(result, Sequence) and not isinstance(result, str) and key.isdecimal():
            result = result[int(key)]
        else:
            raise LookupError(key)
    return result


def difference(check: Check, result: Mapping[str, Any]) -> Difference | None:
    """None if the result has every expected value. A module that fails, as it did in the run, has not changed."""
    if result.get("skipped"):
        return Difference(failure="it does nothing in check mode. If it only reads, set check_mode: false on the check")
    for path, expected in check.expected.items():
        try:
            found = value_at(result, path)
        except LookupError:
            found = _MISSING
        if found != expected:
            failure = str(result.get("msg") or "it gave no message") if result.get("failed") else ""
            return Difference(_narrowed(path, expected, found), failure)
    return None


def _narrowed(path: str, expected: Any, found: Any) -> str:
    """The longest path that both values have, and below which they differ."""
    if isinstance(expected, Mapping) and isinstance(found, Mapping):
        for key in expected:
            if key in found and found[key] != expected[key]:
                return _narrowed(f"{path}.{key}", expected[key], found[key])
    return path
