"""The focused picture, or with a photo the whole photo, once every way has had its turn."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ppe_core.editing.colouring import ColouredSurface
from ppe_core.editing.drawing import draw_moves
from ppe_core.editing.finishing import Finish, finish
from ppe_core.editing.models import Models
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.editing.ways import MEASURED, ways_of
from ppe_core.faces import Face
from ppe_core.networks.generators.base import from_pixels
from ppe_core.photos.patches import Patch, apply_patches


@dataclass(frozen=True)
class Surface(ColouredSurface):
    def image(self, steps: Steps) -> Image.Image:
        return apply_patches(self._uncoloured(()), self.patches(steps))

    def patches(self, steps: Steps) -> tuple[Patch, ...]:
        return *self._colour_patches(steps), *self.finished(steps).patches

    def crop(self, steps: Steps) -> Tensor:
        """The aligned (1, 3, 256, 256) face."""

        def cut() -> Tensor:
            if self.photo:
                return self._framed(self.image(steps)).crop[0]
            return from_pixels(draw_focused(self.models, self.face, steps)[None])

        return self.models.cache.get("pixels", self._key("crop", steps), cut)

    def finished(self, steps: Steps) -> Finish:
        def make() -> Finish:
            image = apply_patches(self._uncoloured(()), self._colour_patches(steps))
            parsing = self.models.parse(self._uncoloured_crop(steps))
            return finish(self.models, self._framed(image), parsing, steps, self.photo)

        every = (ways for step in steps for ways in ways_of(step, self.models.is_fitted).values())
        if not any(ways.worn or ways.shapes for ways in every):
            return Finish((), {}, {})
        return self.models.cache.get("pixels", self._key("finished", steps), make)

    def _colour_patches(self, steps: Steps) -> tuple[Patch, ...]:
        return tuple(patch for step in self.coloured(steps) for patch in step.patches)


def draw_focused(models: Models, face: Face, steps: Steps) -> Tensor:
    """uint8 (size, size, 3). It is shared: leave it as it is."""
    every = (ways for step in steps for ways in ways_of(step, models.is_fitted).values())
    if all(set(ways.names) <= {MEASURED} for ways in every):
        return draw_moves(models, face, steps)
    return models.cache.get(
        "pixels",
        ("focused", *cache_key(face, steps)),
        lambda: torch.from_numpy(np.array(Surface(models, face).image(steps))),
    )
