"""The interface of a recogniser."""

from typing import Protocol

from torch import Tensor


class Recogniser(Protocol):
    name: str

    def embed(self, images: Tensor) -> Tensor:
        """Aligned (N, 3, H, W) faces in [-1, 1] to (N, D)."""

    def distance(self, first: Tensor, second: Tensor) -> Tensor:
        """(N,) between two sets of embeddings; 0 for the same picture."""
