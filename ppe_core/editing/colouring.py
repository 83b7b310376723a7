"""Lays each step's colours over the picture that the generator drew.

A later step is drawn on the uncoloured picture and then coloured again, so blue hair stays blue
under new bangs. The parser, too, sees only natural colours.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image, ImageChops
from torch import Tensor
from torch.nn import functional

from ppe_core.editing.appearance import toning_of
from ppe_core.editing.bleaching import Bleach, apply_bleach, fit_bleach
from ppe_core.editing.drawing import draw_moves, moved_region, photo_patches
from ppe_core.editing.models import Models
from ppe_core.editing.painted import region_mask
from ppe_core.editing.planning import colourings, step_moves
from ppe_core.editing.regions import last_step
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.editing.uncoloured import UncolouredSurface
from ppe_core.faces import Face
from ppe_core.parts.mattes import Matte
from ppe_core.parts.zones import GRID
from ppe_core.photos.paste import region_weights
from ppe_core.photos.patches import Patch, apply_patches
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
class Surface(UncolouredSurface):
    """With the colours of its steps."""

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
            if held.dye.part == "hair" and self._spares_hair(steps, patch):
                continue
            matte = self._within(self.matte(steps, held.dye.part), held.painted)
            if matte.image.getbbox():
                image = apply_patches(image, [self._dyed(steps, image, matte, held)])
        return replace(patch, image=image.crop(patch.box))

    def _spares_hair(self, steps: Steps, patch: Patch) -> bool:
        """If so, the costly matte of the new picture is not needed."""
        zones = [local.parts for local in last_step(self.models, self.face, steps)]
        if any(not each or "hair" in each for each in zones):
            return False
        before = self.matte(steps[:-1], "hair")
        left, top = patch.box[0] - before.box[0], patch.box[1] - before.box[1]
        under = before.image.crop((left, top, left + patch.mask.width, top + patch.mask.height))
        return not ImageChops.multiply(under, patch.mask.convert("L")).getbbox()

    def _within(self, matte: Matte, painted: bytes | None) -> Matte:
        if painted is None:
            return matte
        weights = region_weights(self._frame, matte.box, region_mask(painted))
        return replace(matte, image=ImageChops.multiply(matte.image, weights))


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
