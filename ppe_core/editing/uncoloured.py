"""A picture as the generator and the donors leave it, and where its parts are."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from PIL import Image, ImageChops
from torch import Tensor

from ppe_core.attributes.areas import cheeks
from ppe_core.editing.appearance import hidden_in
from ppe_core.editing.blend import Canvas
from ppe_core.editing.donor import find_donor
from ppe_core.editing.drawing import aligned_patch, canvas_of, draw_moves, photo_patch
from ppe_core.editing.hairline import with_fine_edge
from ppe_core.editing.models import Models
from ppe_core.editing.planning import step_moves
from ppe_core.editing.restyling import Restyling, restyle
from ppe_core.editing.shades import Shades
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.editing.ways import hairstyles
from ppe_core.faces import Face
from ppe_core.networks.generators.base import PREVIEW_SIZE, from_pixels
from ppe_core.parts.mattes import Matte, PartMap
from ppe_core.photos.frames import FACE_CORNERS, Frame
from ppe_core.photos.parsing import parse_photo, without_neighbours
from ppe_core.photos.paste import edge_fade
from ppe_core.photos.patches import Patch, apply_patches
from ppe_core.photos.photo import Photo


@dataclass(frozen=True, eq=False)
class StepLayer:
    patches: tuple[Patch, ...]
    """What a step's moves and donors change in the picture before it."""
    restylings: tuple[Restyling, ...]
    cover: Tensor
    """(256, 256): where the donors of every step so far hide the generator's picture."""

    @property
    def nbytes(self) -> int:
        donors = sum(each.donor.pixels.nbytes for each in self.restylings)
        return donors + self.cover.nbytes + sum(patch.nbytes for patch in self.patches)


@dataclass(frozen=True)
class UncolouredSurface:
    """What is coloured: the aligned picture, or with `photo` the whole photo."""

    models: Models
    face: Face
    photo: Photo | None = None

    def layers(self, steps: Steps) -> list[StepLayer]:
        done: list[StepLayer] = []
        for count in range(1, len(steps) + 1):
            make = partial(self._next_layer, done, steps[:count])
            done.append(self.models.cache.get("pixels", self._key("layer", steps[:count]), make))
        return done

    def _next_layer(self, done: list[StepLayer], steps: Steps) -> StepLayer:
        models, face, step = self.models, self.face, steps[-1]
        cover = done[-1].cover if done else torch.zeros(PREVIEW_SIZE, PREVIEW_SIZE)
        if not self._draws(steps):
            return StepLayer((), (), cover)
        patches, restylings = [], list[Restyling]()
        under = self._framed(self._under(done))
        if step_moves(models, face, steps):
            if self.photo:
                patches.append(photo_patch(models, face, self.photo, under, steps, cover))
            else:
                patches.append(aligned_patch(models, face, under.image, steps, cover))
        for index, style in enumerate(hairstyles(step, models.is_fitted) if step.factor else ()):
            under = self._framed(apply_patches(under.image, patches[-1:]))
            parts = self._parse(under.image) if patches else self.parts(steps[:-1])
            if self.photo:
                # The same donor at any size of the photo.
                donor = replace(self, photo=None).layers(steps)[-1].restylings[index].donor
            else:
                donor = find_donor(models, face, _small(under.image), style, step)
            restylings.append(restyle(models, face, under, parts, donor, style, step, self.photo))
            patches.append(restylings[-1].patch)
            cover = cover.maximum(restylings[-1].cover)
        return StepLayer(tuple(patches), tuple(restylings), cover)

    def _uncoloured(self, steps: Steps) -> Image.Image:
        if not (self.photo or self.restyles(steps)):
            return Image.fromarray(draw_moves(self.models, self.face, steps).numpy())
        return self._under(self.layers(steps))

    def _under(self, layers: list[StepLayer]) -> Image.Image:
        image = self.photo.image if self.photo else self._uncoloured(())
        patches = [patch for layer in layers for patch in layer.patches]
        return apply_patches(image, patches) if patches else image

    def _framed(self, image: Image.Image) -> Photo:
        return self.photo.replaced_by(image) if self.photo else Photo(image, (self._frame,))

    def parts(self, steps: Steps) -> PartMap:
        key = self._key("parts", self._drawn(steps))
        return self.models.cache.get("pixels", key, lambda: self._parse(self._uncoloured(steps)))

    def _parse(self, image: Image.Image) -> PartMap:
        models = self.models
        if self.photo:
            found = parse_photo(self._framed(image), models.generator.device, models.progress)
            return PartMap.of(found.box, found.probabilities)
        own = without_neighbours(models.parse(_small(image)).probabilities)
        return PartMap.of((0, 0, *image.size), own)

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
        if part not in ("hair", "facial hair") or not self.models.is_fitted:
            return None
        reach = edge_fade(self.photo)[0, 0] if self.photo else torch.ones(2, 2)
        levels = Image.fromarray((255 * reach).round().byte().numpy())
        layers = self.layers(steps) if part == "hair" and self.restyles(steps) else ()
        cuts = [each for layer in layers for each in layer.restylings if each.style.hat <= 0]
        if not cuts:
            canvas = canvas_of(self.models, self.face, steps)
            return Shades(self.models, self.face.latent, canvas, self._frame, levels)
        if not cuts[-1].style.whole:
            return None
        donor = cuts[-1].donor
        canvas = Canvas(donor.pixels, [self.models.features(donor.latent)])
        return Shades(self.models, donor.latent, canvas, self._frame, levels, donor.shifts)

    @property
    def _frame(self) -> Frame:
        size = self.models.generator.size
        return self.photo.frame if self.photo else Frame(complex(size, size) / 2, size)

    def _drawn(self, steps: Steps) -> Steps:
        """Without the last steps that only colour, as they move no part."""
        while steps and not self._draws(steps):
            steps = steps[:-1]
        return steps

    def _draws(self, steps: Steps) -> bool:
        return bool(step_moves(self.models, self.face, steps)) or self.restyles(steps[-1:])

    def restyles(self, steps: Steps) -> bool:
        return any(step.factor and hairstyles(step, self.models.is_fitted) for step in steps)

    def _key(self, name: str, steps: Steps) -> tuple[Hashable, ...]:
        return name, self.photo and self.photo.key, *cache_key(self.face, steps)


def _small(image: Image.Image) -> Tensor:
    return from_pixels(torch.from_numpy(np.array(image))[None])
