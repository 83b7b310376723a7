"""A head in a box of a picture. Pictures are (3, H, W) from 0 to 1, and masks (H, W)."""

from dataclasses import dataclass

import torch
from scipy import ndimage
from torch import Tensor

from ppe_core.hairstyles.inpainting import scaled_to
from ppe_core.parts.matting import blur, ramp

# Distances are found at this many cells to the frame's side.
CELLS = 192
# Added to a colour before it is scaled, so that black does not swing.
FLOOR = 0.04


@dataclass(frozen=True, eq=False)
class Head:
    picture: Tensor
    hair: Tensor
    """A matte of what goes, or of what comes: hair, a hat or both."""
    hat: Tensor
    skin: Tensor
    """All of the head and neck that is not hair or ears."""
    bare: Tensor
    """Plain skin, whose tone the two heads have to share."""
    features: Tensor
    """What the person is known by, such as brows, and glasses."""
    ears: Tensor
    clothes: Tensor
    background: Tensor


@dataclass(frozen=True, eq=False)
class Scene:
    places: Tensor
    """Complex: each pixel's place in the frame."""
    side: float
    """The frame's, in these pixels."""

    def distance(self, mask: Tensor) -> Tensor:
        """From the mask, in shares of the frame."""
        small = scaled_to(mask[None], self._cells)[0] < 0.3
        if small.all():
            return torch.ones_like(mask)
        distances = torch.from_numpy(ndimage.distance_transform_edt(small.numpy())).float()
        return scaled_to(distances[None], mask.shape)[0] / CELLS

    def near(self, mask: Tensor, reach: float, soft: float = 0.5) -> Tensor:
        return 1 - ramp(self.distance(mask), (1 - soft) * reach, reach)

    def blurred(self, maps: Tensor, reach: float) -> Tensor:
        radius = max(round(reach * CELLS / 2), 1)
        return scaled_to(blur(blur(scaled_to(maps, self._cells), radius), radius), maps.shape[1:])

    @property
    def _cells(self) -> list[int]:
        return [max(round(length * CELLS / self.side), 2) for length in self.places.shape]
