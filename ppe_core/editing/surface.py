"""The focused picture, or with a photo the whole photo, once every way has had its turn."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ppe_core.editing.colouring import ColouredSurface
from ppe_core.editing.drawing import draw_moves
from ppe_core.editing.finishing import Finish, Stage, finish
from ppe_core.editing.models import Models
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.editing.ways import MEASURED, ways_of
from ppe_core.faces import Face
from ppe_core.networks.generators.base import PREVIEW_SIZE, from_pixels
from ppe_core.photos.patches import Patch, apply_patches


@dataclass(frozen=True)
class Surface(ColouredSurface):
    def image(self, steps: Steps) -> Image.Image:
        return apply_patches(self._uncoloured(()), self.patches(steps))

    def patches(self, steps: Steps) -> tuple[Patch, ...]:
        return *self._colour_patches(steps), *self.finished(steps).patches

    def crop(self, steps: Steps, finished: bool = True) -> Tensor:
        """The aligned (1, 3, 256, 256) face, with or without what is drawn on it and warped."""
        finished = finished or not self.finished(steps).patches

        def cut() -> Tensor:
            if finished and not self.photo:
                return from_pixels(draw_focused(self.models, self.face, steps)[None])
            patches = self.patches(steps) if finished else self._colour_patches(steps)
            return self._framed(apply_patches(self._uncoloured(()), patches)).crop[0]

        return self.models.cache.get("pixels", (finished, *self._key("crop", steps)), cut)

    def finished(self, steps: Steps) -> Finish:
        def make() -> Finish:
            image = apply_patches(self._uncoloured(()), self._colour_patches(steps))
            stages = cache(partial(self._stage, steps))
            return finish(self.models, self.face, self._framed(image), stages, steps, self.photo)

        every = (ways for step in steps for ways in ways_of(step, self.models.is_fitted).values())
        if not any(ways.worn or ways.shapes for ways in every):
            return Finish((), {}, {})
        return self.models.cache.get("pixels", self._key("finished", steps), make)

    def _stage(self, steps: Steps, index: int) -> Stage:
        picture = self._framed(self._uncoloured(steps[: index + 1]))
        parsing = self.models.parse(picture.crop[0])
        covered = torch.zeros(PREVIEW_SIZE, PREVIEW_SIZE)
        if self.restyles(steps[index + 1 :]):
            hair = self.models.parse(self._framed(self._uncoloured(steps)).crop[0]).of(
                "hair", "hat"
            )
            covered = (hair - parsing.of("hair", "hat")).relu() * self.layers(steps)[-1].cover
        return Stage(picture, parsing, covered)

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
