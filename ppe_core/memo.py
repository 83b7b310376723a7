"""A bounded memory of results whose inputs include tensors."""

import hashlib
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from torch import Tensor

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Tensors count by their values, so a result is found only by whoever has its inputs."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, tuple[Value, float]] = OrderedDict()
        with _LOCK:
            _MEMOS.add(self)

    def get(self, inputs: tuple[Hashable, ...], compute: Callable[[], Value]) -> Value:
        key = tuple(_digest(part) if isinstance(part, Tensor) else part for part in inputs)
        entry = self._entries.get(key)
        value = entry[0] if entry else compute()
        with _LOCK:
            self._entries[key] = value, time.monotonic()
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return value


_LOCK = threading.Lock()
_MEMOS: weakref.WeakSet[Memo[Any]] = weakref.WeakSet()


def forget_unused(seconds: float) -> None:
    """Drops from every memo what was last used longer ago. It may be of someone's photo."""
    with _LOCK:
        limit = time.monotonic() - seconds
        for entries in [memo._entries for memo in _MEMOS]:
            for key in [key for key, (_, used) in entries.items() if used <= limit]:
                del entries[key]


def _digest(tensor: Tensor) -> bytes:
    return hashlib.sha256(tensor.contiguous().numpy().data).digest()
