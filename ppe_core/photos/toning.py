"""Keeps a grey or sepia photo so."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ppe_core.networks.generators.base import to_pixels
from ppe_core.photos.patches import Patch
from ppe_core.photos.photo import Photo

# In a toned photo nearly every pixel is this near, in levels, to the colour of its lightness.
MAX_DEVIATION, NEARLY_ALL = 7, 0.995
DEGREE = 3


@dataclass(frozen=True)
class Toning:
    table: tuple[int, ...]
    """For each channel, its level at each of 256 greys."""

    @classmethod
    def of(cls, photo: Photo) -> "Toning | None":
        """None where the face is in colour."""
        picture, real = photo.crop
        image, inside = Image.fromarray(to_pixels(picture)[0].numpy()), real[0, 0].numpy() > 0.99
        greys, levels = np.asarray(image.convert("L"))[inside], np.arange(256)
        if not len(greys):
            return None
        tints = np.asarray(image)[inside] - greys[:, None].astype(float)
        powers = np.vander(levels.clip(greys.min(), greys.max()) / 255, DEGREE + 1)
        curves = powers @ np.linalg.lstsq(powers[greys], tints)[0]
        if np.quantile(np.abs(tints - curves[greys]).max(axis=1), NEARLY_ALL) > MAX_DEVIATION:
            return None
        return cls(tuple((levels + curves.T).round().clip(0, 255).astype(int).flatten().tolist()))

    def applied(self, patch: Patch, under: Image.Image) -> Patch:
        """With only the change in lightness that it makes to `under`, the whole photo."""
        old = under.crop(patch.box)
        after, before = (
            np.array(image.convert("L").convert("RGB").point(self.table), np.int16)
            for image in (patch.image, old)
        )
        levels = (np.asarray(old) + after - before).clip(0, 255).astype(np.uint8)
        return replace(patch, image=Image.fromarray(levels))
