"""A picture's parts, each as a soft mask at the picture's own size."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ppe_core.parts.matting import matte
from ppe_core.parts.occlusion import hair_occlusion, iris_occlusion
from ppe_core.parts.parser import PARTS
from ppe_core.parts.strands import hair_density, refine_strands

Box = tuple[int, int, int, int]

CLASSES = {**{name: (name,) for name in PARTS}, "brows": ("left brow", "right brow")}
# Edges are refined at up to this size, and then enlarged.
MAX_REFINED = 1536
MARGIN = 0.05
ON_SKIN = ("facial hair", "brows", "left brow", "right brow")
_HEAD = ("skin", "facial hair", "ears", "neck")


@dataclass(frozen=True, eq=False)
class Matte:
    box: Box
    image: Image.Image
    """Greyscale, of the box's size. The part is nowhere outside it."""
    occlusion: Tensor = field(default_factory=lambda: torch.zeros(1, 1))
    """Coarse, over the box, from 0 to 1: how much of the light is kept from the part."""

    @property
    def nbytes(self) -> int:
        return self.image.width * self.image.height + self.occlusion.nbytes

    @property
    def found(self) -> bool:
        return any(self.image.histogram()[128:])

    def whole(self, size: tuple[int, int]) -> Image.Image:
        mask = Image.new("L", size)
        mask.paste(self.image, self.box)
        return mask


@dataclass(frozen=True, eq=False)
class PartMap:
    """What the parser found in a box of a picture."""

    box: Box
    levels: Tensor
    """uint8 (parts, h, w): each part's probability, times 255."""

    @classmethod
    def of(cls, box: Box, probabilities: Tensor) -> "PartMap":
        return cls(box, (255 * probabilities).round().byte())

    @property
    def nbytes(self) -> int:
        return self.levels.nbytes

    def probability(self, name: str) -> Tensor:
        return (self.levels[[PARTS.index(c) for c in CLASSES[name]]].sum(dim=0) / 255).clamp(max=1)

    def matte(self, image: Image.Image, name: str) -> Matte:
        """An empty one where the part was not found."""
        probability = self.probability(name)
        if not len(cells := (probability > 0.5).nonzero()):
            return Matte((0, 0, 1, 1), Image.new("L", (1, 1)))
        height, width = probability.shape
        margin = math.ceil(MARGIN * max(height, width))
        y0, x0 = (cells.amin(dim=0) - margin).clamp(min=0).tolist()
        y1, x1 = (cells.amax(dim=0) + 1 + margin).minimum(torch.tensor([height, width])).tolist()
        left, top, right, bottom = self.box
        across, down = (right - left) / width, (bottom - top) / height
        box = (
            left + round(x0 * across),
            top + round(y0 * down),
            left + max(round(x1 * across), round(x0 * across) + 1),
            top + max(round(y1 * down), round(y0 * down) + 1),
        )
        size = box[2] - box[0], box[3] - box[1]
        crop = image.reduce(math.ceil(max(size) / MAX_REFINED), box)
        pixels = torch.from_numpy(np.array(crop)).permute(2, 0, 1)[None] / 127.5 - 1
        alpha = matte(pixels, probability[y0:y1, x0:x1])
        if name == "hair":
            alpha = refine_strands(pixels[0] / 2 + 0.5, alpha)
        elif name in ON_SKIN:
            alpha = hair_density(pixels[0] / 2 + 0.5, alpha, self.probability("skin")[y0:y1, x0:x1])
        levels = Image.fromarray((255 * alpha).round().byte().numpy())
        found = Matte(box, levels.resize(size, Image.Resampling.BILINEAR))
        if name == "hair":
            head = torch.stack([self.probability(part) for part in _HEAD]).sum(dim=0)
            return replace(found, occlusion=hair_occlusion(head)[y0:y1, x0:x1])
        return replace(found, occlusion=iris_occlusion(alpha)) if name == "irises" else found


@dataclass(frozen=True, eq=False)
class PartMasks(Mapping[str, Image.Image]):
    """Each mask is made when it is read, as those of a large photo would fill gigabytes."""

    image: Image.Image
    box: Box
    """Outside it, all is background."""
    matte: Callable[[str], Matte]

    def __getitem__(self, name: str) -> Image.Image:
        mask = self.matte(name).whole(self.image.size)
        if name != "background":
            return mask
        whole = Image.new("L", self.image.size, 255)
        whole.paste(mask.crop(self.box), self.box)
        return whole

    def __iter__(self) -> Iterator[str]:
        return iter(CLASSES)

    def __len__(self) -> int:
        return len(CLASSES)
