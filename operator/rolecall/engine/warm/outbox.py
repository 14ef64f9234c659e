"""A queue that hands over copies, as one between processes does, within one process."""

import collections
import copyreg
import io
import multiprocessing.queues
import pickle
from typing import Any

from rolecall.engine.warm import api

_lent: list[object] = []


class InMemory(multiprocessing.queues.SimpleQueue):  # type: ignore[type-arg]
    def __init__(self) -> None:
        self._messages: collections.deque[Any] = collections.deque()

    def put(self, obj: Any) -> None:
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream)
        pickler.dispatch_table = copyreg.dispatch_table | dict.fromkeys(api.core.IMMUTABLE, _lend)
        try:
            pickler.dump(obj)
            self._messages.append(pickle.loads(stream.getvalue()))
        finally:
            _lent.clear()

    def get(self) -> Any:
        if not self._messages:
            raise EOFError
        return self._messages.popleft()


def _lend(value: object) -> tuple[Any, ...]:
    _lent.append(value)
    return _take_back, (len(_lent) - 1,)


def _take_back(index: int) -> object:
    return _lent[index]
