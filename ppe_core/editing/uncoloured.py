"""A picture as the generator leaves it, and where its parts are."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image, ImageChops

from ppe_core.attributes.areas import cheeks
from ppe_core.editing.appearance import hidden_in
from ppe_core.editing.drawing import canvas_of, draw_moves, patched, photo_patches
from ppe_core.editing.hairline import with_fine_edge
from ppe_core.editing.models import Models
from ppe_core.editing.planning import step_moves
from ppe_core.editing.shades import Shades
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.faces import Face
from ppe_core.networks.generators.base import from_pixels
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.parts.mattes import Matte, PartMap
from ppe_core.photos.frames import FACE_CORNERS, Frame
from ppe_core.photos.parsing import parse_photo, without_neighbours
from ppe_core.photos.paste import edge_fade
from ppe_core.photos.photo import Photo


@dataclass(frozen=True)
class UncolouredSurface:
    """What is coloured: the aligned picture, or with `photo` the whole photo."""

    models: Models
    face: Face
    photo: Photo | None = None

    def _uncoloured(self, steps: Steps) -> Image.Image:
        if self.photo:
            return patched(
                self.photo, photo_patches(self.models, self.face, self.photo, steps)
            ).image
        return Image.fromarray(draw_moves(self.models, self.face, steps).numpy())

    def parts(self, steps: Steps) -> PartMap:
        def parse() -> PartMap:
            image, models = self._uncoloured(steps), self.models
            if self.photo:
                whole = self.photo.replaced_by(image)
                found = parse_photo(whole, models.generator.device, models.progress)
                return PartMap.of(found.box, found.probabilities)
            picture = from_pixels(torch.from_numpy(np.array(image))[None])
            own = without_neighbours(models.parse(picture).probabilities)
            return PartMap.of((0, 0, *image.size), own)

        return self.models.cache.get("pixels", self._key("parts", self._drawn(steps)), parse)

    def matte(self, steps: Steps, part: str) -> Matte:
        def refine() -> Matte:
            image = self._uncoloured(steps)
            if part == "cheeks":
                matte = self._cheeks(steps, image)
            else:
                matte = self.parts(steps).matte(image, part)
            if matte.found and (shades := self._shades(steps, part)):
                matte = with_fine_edge(matte, part, shades)
            if not (self.photo and (hidden := hidden_in(self.models, self.photo)).any()):
                return matte
            cover = self._frame.placed(Image.fromarray((255 * hidden).byte().numpy()), matte.box)
            return replace(matte, image=ImageChops.multiply(matte.image, ImageChops.invert(cover)))

        key = self._key(f"matte of {part}", self._drawn(steps))
        return self.models.cache.get("pixels", key, refine)

    def _cheeks(self, steps: Steps, image: Image.Image) -> Matte:
        area = cheeks(
            self.models.parse(from_pixels(draw_moves(self.models, self.face, steps)[None]))
        )
        box = self._frame.bounds(image, FACE_CORNERS)
        return Matte(box, self._frame.placed(Image.fromarray((255 * area).byte().numpy()), box))

    def _shades(self, steps: Steps, part: str) -> Shades | None:
        if part not in ("hair", "facial hair") or self.models.space != FFHQ:
            return None
        reach = edge_fade(self.photo)[0, 0] if self.photo else torch.ones(2, 2)
        levels = Image.fromarray((255 * reach).round().byte().numpy())
        canvas = canvas_of(self.models, self.face, steps)
        return Shades(self.models, self.face.latent, canvas, self._frame, levels)

    @property
    def _frame(self) -> Frame:
        size = self.models.generator.size
        return self.photo.frame if self.photo else Frame(complex(size, size) / 2, size)

    def _drawn(self, steps: Steps) -> Steps:
        """Without the last steps that only colour, as they move no part."""
        while steps and not step_moves(self.models, self.face, steps):
            steps = steps[:-1]
        return steps

    def _key(self, name: str, steps: Steps) -> tuple[Hashable, ...]:
        return name, self.photo and self.photo.key, *cache_key(self.face, steps)
