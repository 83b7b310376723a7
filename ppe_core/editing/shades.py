"""The same picture with lighter or darker hair, as the generator draws it.

Light hair has strands, roots and shadows that a picture of dark hair does not hold, and a hairline
is made of hairs too fine for the parser. The generator knows both. It draws on the same locks, as
only the rows for colour are changed.
"""

from dataclasses import dataclass

import torch
from PIL import Image
from skimage import color
from torch import Tensor

from ppe_core.editing.blend import Canvas
from ppe_core.editing.donor import lined_up
from ppe_core.editing.models import Models
from ppe_core.networks.generators.base import Tap, from_pixels, to_pixels
from ppe_core.parts.parser import Parsing
from ppe_core.photos.frames import Frame

STRENGTHS = (3.0, 6.0, 10.0)


@dataclass(frozen=True, eq=False)
class Shades:
    models: Models
    latent: Tensor
    """The face's own, or its donor's."""
    canvas: Canvas
    frame: Frame
    """Where the canvas lies in the picture that is coloured."""
    reach: Image.Image
    """Greyscale, over the frame: it falls to 0 where that picture goes on past the edge."""
    shifts: Tensor | None = None
    """For a donor: what lined it up with the face."""

    @property
    def parsing(self) -> Parsing:
        return self.models.parse(from_pixels(self.canvas.pixels[None]))

    def lightness(self, part: str, picture: Tensor | None = None) -> float | None:
        """The part's median L*, on the canvas or on a (1, 3, 256, 256) shade of it."""
        if not (inside := self.parsing.of(part) > 0.6).any():
            return None
        picture = from_pixels(self.canvas.pixels[None]) if picture is None else picture
        median = picture[0][:, inside].clamp(-1, 1).median(dim=1).values
        return float(color.rgb2lab((median / 2 + 0.5).numpy())[0])

    @torch.no_grad()
    def strength_for(self, part: str, wanted: float, sign: int) -> float:
        """At which the part is as light as `wanted`, or with a `sign` of -1 as dark."""
        near, reached = 0.0, self.lightness(part)
        if reached is None or sign * (reached - wanted) >= 0:
            return near
        for far in (sign * strength for strength in STRENGTHS):
            drawn = self.models.generator.preview(self._shifted(far), self._tap())
            now = self.lightness(part, drawn.cpu()) or 0.0
            if sign * (now - wanted) >= 0:
                return near + (far - near) * (wanted - reached) / (now - reached)
            near, reached = far, now
        return near

    @torch.no_grad()
    def draw(self, strength: float) -> Tensor:
        """uint8 (size, size, 3)."""
        latents, generator = self._shifted(strength), self.models.generator

        def draw() -> Tensor:
            pixels = to_pixels(generator.synthesize(latents, self._tap()))[0].cpu()
            return pixels if self.shifts is None else lined_up(pixels, self.shifts)

        return self.models.cache.get("pixels", ("shade", latents, self.canvas.pixels), draw)

    def _shifted(self, strength: float) -> Tensor:
        return (self.latent + strength * self.models.fitted().directions["blond"])[None]

    def _tap(self) -> Tap:
        """Brings in the photo's detail and the earlier steps, which the canvas holds."""
        own = self.models.features(self.latent)
        kept = next(level for level in self.canvas.features if level.shape == own.shape)

        def tap(features: Tensor) -> Tensor:
            if features.shape != own.shape:
                return features
            return (features - own + kept).to(kept.dtype)

        return tap
