"""A replacement for a multiprocessing queue within one process. Like the real one, it delivers copies."""

import collections
import copyreg
import io
import multiprocessing.queues
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rolecall.engine.warm import api

_shared: list[object] = []


@dataclass(frozen=True)
class Shared:
    """Is delivered as its value, which is not copied."""

    value: object


reducers: dict[type, Callable[[Any], Any]] = {Shared: lambda shared: _by_reference(shared.value)}


class InProcessQueue(multiprocessing.queues.SimpleQueue):  # type: ignore[type-arg]
    def __init__(self) -> None:
        self._messages: collections.deque[Any] = collections.deque()

    def put(self, obj: Any) -> None:
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream)
        pickler.dispatch_table = copyreg.dispatch_table | reducers | dict.fromkeys(api.core.IMMUTABLE, _by_reference)
        try:
            pickler.dump(obj)
            self._messages.append(pickle.loads(stream.getvalue()))
        finally:
            _shared.clear()

    def get(self) -> Any:
        if not self._messages:
            raise EOFError
        return self._messages.popleft()


def _by_reference(value: object) -> tuple[Any, ...]:
    """Pickles an immutable value as an index into `_shared`, which is much faster than copying it."""
    _shared.append(value)
    return _dereference, (len(_shared) - 1,)


def _dereference(index: int) -> object:
    return _shared[index]
