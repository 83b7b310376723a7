"""Lightens dark hair with the generator before it is dyed.

Light hair has strands, roots and shadows that a picture of dark hair does not hold. The generator
draws them on the same locks, as only the rows that draw colour are changed.
"""

from dataclasses import dataclass, replace

import torch
from PIL import Image, ImageChops
from skimage import color
from torch import Tensor

from ppe_core.attributes.directions import shipped_directions
from ppe_core.editing.blend import Canvas
from ppe_core.editing.models import Models
from ppe_core.networks.generators.base import Tap, from_pixels, to_pixels
from ppe_core.parts.mattes import Matte
from ppe_core.photos.frames import Frame
from ppe_core.recolouring.dye import Dye, apply_dye
from ppe_core.recolouring.toner import Toner

STRENGTHS = (3.0, 6.0, 9.0)
# Hair is bleached to this much under the L* that was asked for, and no lighter than the second.
UNDER, LIGHTEST = 6, 44
# The rest is the plain dye's, which shows the photo's own strands.
SHARE = 0.85


@dataclass(frozen=True, eq=False)
class Bleach:
    latent: Tensor
    """Its later rows draw the hair light."""
    toner: Toner


@dataclass(frozen=True, eq=False)
class Bleacher:
    """For one picture: the generator's drawing of it, and where in it that lies."""

    models: Models
    latent: Tensor
    """The face's own."""
    canvas: Canvas
    frame: Frame
    reach: Image.Image
    """Greyscale, over the frame: it falls to 0 where the picture goes on past the edge."""

    def fit(self, image: Image.Image, matte: Matte, dye: Dye) -> Bleach:
        """`dye` is the plain one for the colour."""
        latent = self.latent + self._strength(min(dye.colour[0] - UNDER, LIGHTEST)) * _blond()
        bleached, weights = self._bleached(latent, image, matte)
        return Bleach(
            latent, Toner.fit(bleached, ImageChops.multiply(matte.image, weights), dye.colour)
        )

    def apply(self, bleach: Bleach, image: Image.Image, matte: Matte, dye: Dye) -> Image.Image:
        """As `apply_dye`, to which it gives way past the frame."""
        bleached, weights = self._bleached(bleach.latent, image, matte)
        share = weights.point(
            lambda level: round(level * SHARE * min(2 * dye.shading.lightening, 1))
        )
        result = apply_dye(image, matte, replace(dye, amount=1.0))
        result.paste(bleach.toner.apply(bleached, matte.image), mask=share)
        return Image.blend(image.crop(matte.box), result, dye.amount)

    @torch.no_grad()
    def _strength(self, wanted: float) -> float:
        picture = from_pixels(self.canvas.pixels[None])
        hair = self.models.parse(picture).of("hair") > 0.7
        if not hair.any():
            return 0.0

        def lightness(drawn: Tensor) -> float:
            median = drawn[0][:, hair].clamp(-1, 1).median(dim=1).values
            return float(color.rgb2lab((median / 2 + 0.5).numpy())[0])

        near, reached = 0.0, lightness(picture)
        for far in STRENGTHS:
            if reached >= wanted:
                break
            drawn = self.models.generator.preview((self.latent + far * _blond())[None], self._tap())
            if (now := lightness(drawn.cpu())) >= wanted:
                return near + (far - near) * (wanted - reached) / (now - reached)
            near, reached = far, now
        return near

    @torch.no_grad()
    def _bleached(
        self, latent: Tensor, image: Image.Image, matte: Matte
    ) -> tuple[Image.Image, Image.Image]:
        """The matte's box of the picture, and how far the generator reaches in it."""
        pixels = self.models.cache.get(
            "pixels",
            ("bleached", latent, self.canvas.pixels),
            lambda: to_pixels(self.models.generator.synthesize(latent[None], self._tap()))[0].cpu(),
        )
        after, before = (Image.fromarray(p.numpy()) for p in (pixels, self.canvas.pixels))
        lift = ImageChops.subtract(after, before)
        # The generator has mixed the hair's edge with its ground already.
        where = matte.image.point(lambda level: min(4 * level, 255))
        crop = image.crop(matte.box)
        crop.paste(ImageChops.add(crop, self.frame.placed(lift, matte.box)), mask=where)
        return crop, self.frame.placed(self.reach, matte.box)

    def _tap(self) -> Tap:
        own = self.models.features(self.latent)
        kept = next(level for level in self.canvas.features if level.shape == own.shape)

        def tap(features: Tensor) -> Tensor:
            return (
                (features - own + kept).to(kept.dtype) if features.shape == own.shape else features
            )

        return tap


def _blond() -> Tensor:
    return shipped_directions()["blond"]
