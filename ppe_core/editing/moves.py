"""A move of the latent: what one change does to a face, wherever it is allowed to show."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.attributes.recipes import Recipe
from ppe_core.layers import Rows, apply_edit
from ppe_core.mappers.target import Target


@dataclass(frozen=True, eq=False)
class Move:
    target: Target
    mapper: str
    """A mapper's name, or "measured" for one that follows a recipe."""
    start: Tensor
    """The latent that the direction was found for."""
    direction: Tensor
    rows: Rows
    factor: float
    recipe: Recipe | None = None
    cleared: Tensor | None = None
    """(32, 32): where a photo's detail shows what this takes off."""

    def apply(self, latent: Tensor) -> Tensor:
        """Eq. 2-3."""
        return apply_edit(latent, self.direction, self.factor, self.rows)


def apply_all(latent: Tensor, moves: Iterable[Move]) -> Tensor:
    for move in moves:
        latent = move.apply(latent)
    return latent


def cleared_by(moves: Iterable[Move]) -> Tensor | None:
    masks = [move.cleared for move in moves if move.cleared is not None]
    return torch.stack(masks).amax(dim=0) if masks else None
