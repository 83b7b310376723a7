"""Lays each step's colours over the picture that the generator drew.

A later step is drawn on the uncoloured picture and then coloured again, so blue hair stays blue
under new bangs. The parser, too, sees only natural colours.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image, ImageChops
from torch import Tensor
from torch.nn import functional

from ppe_core.attributes.areas import cheeks
from ppe_core.editing.appearance import hidden_in, toning_of
from ppe_core.editing.bleaching import Bleach, apply_bleach, fit_bleach
from ppe_core.editing.drawing import canvas_of, draw_moves, moved_region, patched, photo_patches
from ppe_core.editing.hairline import with_fine_edge
from ppe_core.editing.models import Models
from ppe_core.editing.painted import region_mask
from ppe_core.editing.planning import colourings, step_moves
from ppe_core.editing.shades import Shades
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.faces import Face
from ppe_core.networks.generators.base import from_pixels
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.parts.mattes import Matte, PartMap
from ppe_core.parts.zones import GRID
from ppe_core.photos.frames import FACE_CORNERS, Frame
from ppe_core.photos.parsing import parse_photo, without_neighbours
from ppe_core.photos.paste import edge_fade, region_weights
from ppe_core.photos.patches import Patch, apply_patches
from ppe_core.photos.photo import Photo
from ppe_core.prompts.colours import read_colouring, split_part
from ppe_core.prompts.grammar import Term
from ppe_core.recolouring.dye import Dye, apply_dye, fit_dye


@dataclass(frozen=True, eq=False)
class HeldDye:
    dye: Dye
    painted: bytes | None
    """The region that it is held to, if any."""
    bleach: Bleach | None
    named: bool
    """Whether the prompt names the colour. If not, a grey photo stays grey."""


@dataclass(frozen=True, eq=False)
class ColouredStep:
    patches: tuple[Patch, ...]
    """What the step changes in the picture before it."""
    dyes: tuple[HeldDye, ...]
    """Those of every step so far that still hold."""
    mattes: dict[Term, Matte]
    """Where each of its colours went."""

    @property
    def nbytes(self) -> int:
        return sum(p.nbytes for p in self.patches) + sum(m.nbytes for m in self.mattes.values())


@dataclass(frozen=True)
class Surface:
    """What is coloured: the aligned picture, or with `photo` the whole photo."""

    models: Models
    face: Face
    photo: Photo | None = None

    def image(self, steps: Steps) -> Image.Image:
        return apply_patches(self._uncoloured(()), self.patches(steps))

    def patches(self, steps: Steps) -> tuple[Patch, ...]:
        return tuple(patch for step in self.coloured(steps) for patch in step.patches)

    def coloured(self, steps: Steps) -> list[ColouredStep]:
        done: list[ColouredStep] = []
        for count in range(1, len(steps) + 1):
            key = self._key("coloured", steps[:count])
            done.append(
                self.models.cache.get(
                    "pixels", key, lambda: self._next(done, steps[: len(done) + 1])
                )
            )
        return done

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

    def _next(self, done: list[ColouredStep], steps: Steps) -> ColouredStep:
        step, dyes = steps[-1], done[-1].dyes if done else ()
        patches: tuple[Patch, ...] = ()
        if moves := step_moves(self.models, self.face, steps):
            replaced = {_replaced_part(term) for move in moves for term in move.target.prompt}
            dyes = tuple(held for held in dyes if held.dye.part not in replaced)
            patches = (self._redrawn(steps, dyes),)
        mattes = {}
        for term, colouring in colourings(step).items():
            mattes[term] = matte = self._within(self.matte(steps, colouring.part), step.region)
            if step.factor and matte.image.getbbox():
                earlier = [patch for each in done for patch in each.patches]
                image = apply_patches(self._uncoloured(()), [*earlier, *patches])
                dyes += (self._fitted(steps, image, matte, term),)
                patches += (self._dyed(steps, image, matte, dyes[-1]),)
        return ColouredStep(patches, dyes, mattes)

    def _fitted(self, steps: Steps, image: Image.Image, matte: Matte, term: Term) -> HeldDye:
        colouring = colourings(steps[-1])[term]
        dye, bleach = fit_dye(image, matte, colouring, steps[-1].factor), None
        if shades := self._shades(steps, dye.part):
            bleach = fit_bleach(shades, image, matte, dye)
        asked = read_colouring(term.phrase)
        return HeldDye(dye, steps[-1].region, bleach, bool(asked and asked.colour))

    def _dyed(self, steps: Steps, image: Image.Image, matte: Matte, held: HeldDye) -> Patch:
        if held.bleach and (shades := self._shades(steps, held.dye.part)):
            dyed = apply_bleach(shades, held.bleach, image, matte, held.dye)
        else:
            dyed = apply_dye(image, matte, held.dye)
        patch = Patch(matte.box[:2], dyed, matte.image.point(lambda level: 255 * (level > 0), "1"))
        toning = self.photo and not held.named and toning_of(self.models, self.photo)
        return toning.applied(patch, image) if toning else patch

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

    def _redrawn(self, steps: Steps, dyes: tuple[HeldDye, ...]) -> Patch:
        if self.photo:
            patch = photo_patches(self.models, self.face, self.photo, steps)[-1]
        else:
            image = self._uncoloured(steps)
            cells = Image.fromarray((moved_region(self.models, self.face, steps) > 0).numpy())
            patch = Patch((0, 0), image, cells.resize(image.size, Image.Resampling.NEAREST))
        if not dyes or not patch.mask.getbbox():
            return patch
        image = self._uncoloured(steps)
        for held in dyes:
            matte = self._within(self.matte(steps, held.dye.part), held.painted)
            if matte.image.getbbox():
                image = apply_patches(image, [self._dyed(steps, image, matte, held)])
        return replace(patch, image=image.crop(patch.box))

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

    def _within(self, matte: Matte, painted: bytes | None) -> Matte:
        if painted is None:
            return matte
        weights = region_weights(self._frame, matte.box, region_mask(painted))
        return replace(matte, image=ImageChops.multiply(matte.image, weights))

    def _uncoloured(self, steps: Steps) -> Image.Image:
        if self.photo:
            return patched(
                self.photo, photo_patches(self.models, self.face, self.photo, steps)
            ).image
        return Image.fromarray(draw_moves(self.models, self.face, steps).numpy())

    def _drawn(self, steps: Steps) -> Steps:
        """Without the last steps that only colour, as they move no part."""
        while steps and not step_moves(self.models, self.face, steps):
            steps = steps[:-1]
        return steps

    def _key(self, name: str, steps: Steps) -> tuple[Hashable, ...]:
        return name, self.photo and self.photo.key, *cache_key(self.face, steps)


def draw_focused(models: Models, face: Face, steps: Steps) -> Tensor:
    """uint8 (size, size, 3). It is shared: leave it as it is."""
    if not any(map(colourings, steps)):
        return draw_moves(models, face, steps)
    return models.cache.get(
        "pixels",
        ("focused", *cache_key(face, steps)),
        lambda: torch.from_numpy(np.array(Surface(models, face).image(steps))),
    )


def cells_of(matte: Matte, size: int) -> Tensor:
    """(64, 64): the most that an aligned picture's matte reaches in each cell."""
    whole = torch.from_numpy(np.array(matte.whole((size, size)))) / 255
    return functional.adaptive_max_pool2d(whole[None], GRID)[0]


def _replaced_part(term: Term) -> str | None:
    """The part whose colour a move of the latent decides afresh, as "no lipstick" does."""
    if colouring := read_colouring(term.phrase):
        return colouring.part
    part, others = split_part(term.phrase.replace("makeup", "lipstick"))
    return part if term.sign < 0 and not others else None
