"""Equality for plain data that holds tensors."""

from collections.abc import Mapping
from dataclasses import fields

import torch
from torch import Tensor


class ComparedByValue:
    """For a dataclass with `eq=False`: a copy from another process equals the original."""

    def __eq__(self, other: object) -> bool:
        names = [field.name for field in fields(self) if field.compare]  # type: ignore[arg-type]
        return type(other) is type(self) and all(
            _same(getattr(self, name), getattr(other, name)) for name in names
        )

    def __hash__(self) -> int:
        return hash((type(self), getattr(self, "name", None)))


def _same(first: object, second: object) -> bool:
    if first is second:
        return True
    if isinstance(first, Tensor) and isinstance(second, Tensor):
        return torch.equal(first, second)
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    return first == second
