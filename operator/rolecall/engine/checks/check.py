"""A module call that a role wants repeated, and the comparison of its answers. Pure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PATH = "/rolecall.dev/checks"  # on the API proxy. A run posts its checks there, so that they are in no task's result
KUBECONFIG = "ROLECALL_RUN_KUBECONFIG"  # set only in a run of the operator
PROXY_CONTEXT = "run"  # the context in the proxy's kubeconfigs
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
    ignored: Sequence[str] = ()  # the paths of values that have just changed too often

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> "Check":
        name, file, collections, module_utils = found["module"]
        return cls(**{**found, "module": Module(name, file, tuple(collections), tuple(module_utils))})


class Difference(NamedTuple):
    """How an answer differs from the expected one. It holds no value of either."""

    path: str = ""  # of the first value that differs; empty if there was no answer
    failure: str = ""  # the module's message, if it failed


def value_at(result: Any, path: str) -> Any:
    """The value at a path such as json.members.0.role. A key may have dots itself, as in data.ca.crt.

    Raises LookupError with the keys of the last value that the path has reached.
    """
    items = dict(enumerate(result)) if isinstance(result, list) else result if isinstance(result, Mapping) else {}
    by_text = {str(key): item for key, item in items.items()}
    if path in by_text:
        return by_text[path]
    if start := max((key for key in by_text if path.startswith(f"{key}.")), key=len, default=None):
        return value_at(by_text[start], path.removeprefix(f"{start}."))
    raise LookupError(*by_text)


def difference(check: Check, result: Mapping[str, Any]) -> Difference | None:
    """None if the result has every expected value. A module that fails, as it did in the run, has not changed."""
    if result.get("skipped"):
        return Difference(failure="it does nothing in check mode. If it only reads, set check_mode: false on the check")
    for path, expected in check.expected.items():
        try:
            found = value_at(result, path)
        except LookupError:
            found = _MISSING
        if differing := next((each for each in _differing(path, expected, found) if each not in check.ignored), None):
            failure = str(result.get("msg") or "it gave no message") if result.get("failed") else ""
            return Difference(differing, failure)
    return None


def _differing(path: str, expected: Any, found: Any) -> Iterator[str]:
    """The path of each value that differs, and of each mapping that has other keys."""
    if found == expected:
        return
    both_are_mappings = isinstance(expected, Mapping) and isinstance(found, Mapping)
    for key in (key for key in expected if key in found) if both_are_mappings else ():
        yield from _differing(f"{path}.{key}", expected[key], found[key])
    if not both_are_mappings or expected.keys() != found.keys():
        yield path
