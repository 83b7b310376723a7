"""A bounded memory of results whose inputs include tensors."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from torch import Tensor

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Tensors count by their values, so a result is found only by whoever has its inputs."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, inputs: tuple[Hashable, ...], compute: Callable[[], Value]) -> Value:
        key = tuple(_digest(part) if isinstance(part, Tensor) else part for part in inputs)
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = compute()
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


def _digest(tensor: Tensor) -> bytes:
    return hashlib.sha256(tensor.contiguous().numpy().data).digest()
