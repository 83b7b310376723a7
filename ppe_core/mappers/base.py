"""The one interface that every mapper has."""

from typing import Protocol

from torch import Tensor


class Mapper(Protocol):
    @property
    def name(self) -> str:
        """What a result says it was made with."""

    def direction(self, latents: Tensor) -> Tensor:
        """M(w): (N, 18, 512) to (N, 18, 512), float32 on the CPU."""
