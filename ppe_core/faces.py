"""A face is a latent, and a note of where it came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.layers import ROWS, WIDTH

if TYPE_CHECKING:
    from ppe_core.photos.photo import Photo

MAX_SEED = 2**32 - 1
MAX_VALUE = 1e4
GALLERY_SEEDS = (14, 10, 75, 35, 1, 100, 93, 7, 64, 26, 112, 18)
"""Adults of varied sex, age and colour, in the FFHQ space."""


@dataclass(frozen=True, eq=False)
class Face:
    latent: Tensor
    """float32 (18, 512), on the CPU."""
    name: str = "a latent"
    space: str | None = None
    """The W space that the latent belongs to, where that is known."""
    photo: "Photo | None" = None
    """The photo that it was inverted from."""

    def __post_init__(self) -> None:
        latent = torch.as_tensor(self.latent).detach().to("cpu", torch.float32, copy=True)
        if latent.shape != (ROWS, WIDTH):
            raise InputError(f"A face's latent is ({ROWS}, {WIDTH}), not {tuple(latent.shape)}.")
        check_values(latent, self.name)
        object.__setattr__(self, "latent", latent.contiguous())


def check_values(latents: Tensor, name: str) -> None:
    if not latents.abs().max() <= MAX_VALUE:
        raise InputError(f"{name} holds NaN, infinite or enormous values. Make the latents again.")


class Faces(Sequence[Face]):
    """Faces that are read or made only when asked for, so that a long list costs nothing."""

    def __init__(self, name: str, indices: range, face_at: Callable[[int], Face]) -> None:
        self.name = name
        self._indices = indices
        self._face_at = face_at

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Face: ...
    @overload
    def __getitem__(self, index: slice) -> "Faces": ...
    def __getitem__(self, index: int | slice) -> "Face | Faces":
        if isinstance(index, slice):
            return Faces(self.name, self._indices[index], self._face_at)
        return self._face_at(self._indices[index])
