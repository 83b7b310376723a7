"""Lays each step's colours over the picture that the generator drew.

A later step is drawn on the uncoloured picture and then coloured again, so blue hair stays blue
under new bangs. The parser, too, sees only natural colours.
"""

from dataclasses import dataclass, replace

from PIL import Image, ImageChops

from ppe_core.editing.appearance import toning_of
from ppe_core.editing.bleaching import Bleach, apply_bleach, fit_bleach
from ppe_core.editing.painted import region_mask
from ppe_core.editing.planning import step_moves
from ppe_core.editing.regions import last_step
from ppe_core.editing.steps import Steps
from ppe_core.editing.uncoloured import UncolouredSurface
from ppe_core.editing.ways import colourings, named_colouring
from ppe_core.parts.mattes import Matte
from ppe_core.photos.paste import region_weights
from ppe_core.photos.patches import Patch, apply_patches, changed_mask
from ppe_core.prompts.colours import paint_in, split_part
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.words import words_of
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
class ColouredSurface(UncolouredSurface):
    """With the colours of its steps."""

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
        if self._draws(steps):
            moves = step_moves(self.models, self.face, steps)
            replaced = {_replaced_part(term) for move in moves for term in move.target.prompt}
            dyes = tuple(held for held in dyes if held.dye.part not in replaced)
            patches = (self._redrawn(steps, dyes),)
        mattes = {}
        for term, colouring in colourings(step, self.models.is_fitted).items():
            mattes[term] = matte = self._within(self.matte(steps, colouring.part), step.region)
            if step.factor and matte.image.getbbox():
                earlier = [patch for each in done for patch in each.patches]
                image = apply_patches(self._uncoloured(()), [*earlier, *patches])
                dyes += (self._fitted(steps, image, matte, term),)
                patches += (self._dyed(steps, image, matte, dyes[-1]),)
        return ColouredStep(patches, dyes, mattes)

    def _fitted(self, steps: Steps, image: Image.Image, matte: Matte, term: Term) -> HeldDye:
        colouring, factor = colourings(steps[-1], self.models.is_fitted)[term], steps[-1].factor
        asked = named_colouring(term)
        # Any other was chosen for the factor's sign already.
        dye, bleach = fit_dye(image, matte, colouring, factor if asked else abs(factor)), None
        if shades := self._shades(steps, dye.part):
            bleach = fit_bleach(shades, image, matte, dye)
        named = any(paint_in(words_of(term.phrase), dye.part))
        return HeldDye(dye, steps[-1].region, bleach, named and bool(colouring.colour))

    def _dyed(self, steps: Steps, image: Image.Image, matte: Matte, held: HeldDye) -> Patch:
        if held.bleach and (shades := self._shades(steps, held.dye.part)):
            dyed = apply_bleach(shades, held.bleach, image, matte, held.dye)
        else:
            dyed = apply_dye(image, matte, held.dye)
        patch = Patch(matte.box[:2], dyed, matte.image.point(lambda level: 255 * (level > 0), "1"))
        toning = self.photo and not held.named and toning_of(self.models, self.photo)
        return toning.applied(patch, image) if toning else patch

    def _redrawn(self, steps: Steps, dyes: tuple[HeldDye, ...]) -> Patch:
        patches, image = self.layers(steps)[-1].patches, self._uncoloured(steps)
        patch = patches[0]
        if len(patches) > 1:
            mask = changed_mask(image.size, patches)
            box = mask.getbbox() or (0, 0, 1, 1)
            patch = Patch(box[:2], image.crop(box), mask.crop(box))
        if not dyes or not patch.mask.getbbox():
            return patch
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
        if self.restyles(steps[-1:]) or any(not each or "hair" in each for each in zones):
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


def _replaced_part(term: Term) -> str | None:
    """The part whose colour a move of the latent decides afresh, as "no lipstick" does."""
    if colouring := named_colouring(term):
        return colouring.part
    part, others = split_part(term.phrase.replace("makeup", "lipstick"))
    return part if term.sign < 0 and not others else None
