"""The one cache of an editor's intermediate results. Dropping any entry only costs time."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Literal, TypeVar

from cachetools import TTLCache
from torch import Tensor

from ppe_core.limits import MAX_PEOPLE

Value = TypeVar("Value")
Kind = Literal["small", "search", "pixels", "large", "faces"]

LIFETIME_SECONDS = 24 * 3600
_MISSING = object()


class Cache:
    """Each kind has its own budget, so that a few pictures cannot push out all the directions.

    Tensors in a key count by their values: an entry is found only by whoever has its inputs.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: dict[Kind, TTLCache[Hashable, Any]] = {
            "small": TTLCache(2048, LIFETIME_SECONDS),
            "search": TTLCache(32, LIFETIME_SECONDS),
            "pixels": TTLCache(100 << 20, LIFETIME_SECONDS, getsizeof=lambda value: value.nbytes),
            "large": TTLCache(3, LIFETIME_SECONDS),
            "faces": TTLCache(MAX_PEOPLE + 2, LIFETIME_SECONDS),
        }

    def get(self, kind: Kind, inputs: tuple[Hashable, ...], compute: Callable[[], Value]) -> Value:
        key = tuple(digest(part) if isinstance(part, Tensor) else part for part in inputs)
        with self._lock:
            value = self._entries[kind].get(key, _MISSING)
        if value is _MISSING:
            value = compute()
        # Stored again on each use, so that age counts from the last. One too large is not kept.
        with self._lock, suppress(ValueError):
            self._entries[kind][key] = value
        return value

    def forget(self, unused_seconds: float = 0) -> None:
        """Drops what was last used longer ago. It may be of someone's photo."""
        with self._lock:
            for entries in self._entries.values():
                entries.expire(entries.timer() + LIFETIME_SECONDS - unused_seconds)

    def __len__(self) -> int:
        return sum(map(len, self._entries.values()))


def digest(*tensors: Tensor) -> str:
    result = hashlib.sha256()
    for tensor in tensors:
        result.update(tensor.contiguous().numpy().data)
    return result.hexdigest()
