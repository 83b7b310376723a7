"""Draws and measures pictures for one generator, and remembers the recent ones."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial

import torch
from torch import Tensor

from ppe_core.clip import Clip
from ppe_core.generators.base import Generator
from ppe_core.generators.spaces import space_of
from ppe_core.identity.choice import RecogniserChoice
from ppe_core.memo import Memo
from ppe_core.pictures import Picture, from_pixels
from ppe_core.ppe.evaluate import Sight, see
from ppe_core.regions.blend import draw_blend, features_of
from ppe_core.regions.finder import choose_parts
from ppe_core.regions.outline import region_of
from ppe_core.regions.parts import Parts, find_parts
from ppe_core.targets import Target

PICTURES_KEPT = 32
FEATURES_KEPT = 2
CHOICES_KEPT = 4096


class Darkroom:
    def __init__(
        self, generator: Generator, title: str, clip: Callable[[], Clip], identity: RecogniserChoice
    ) -> None:
        self.generator = generator
        self.title = title
        self._clip = clip
        self._identity = identity
        self._pictures: Memo[Picture] = Memo(PICTURES_KEPT)
        self._choices: Memo[tuple[str, ...]] = Memo(CHOICES_KEPT)
        self._features: Memo[list[Tensor]] = Memo(FEATURES_KEPT)
        self._regions: Memo[Tensor] = Memo(PICTURES_KEPT)
        self._labels: Memo[Tensor] = Memo(PICTURES_KEPT)

    @cached_property
    def space(self) -> str:
        return space_of(self.generator)

    @property
    def provenance(self) -> dict[str, str]:
        """What every stored file records of its generator."""
        fingerprint = self.generator.fingerprint
        return {"generator": self.title, "fingerprint": fingerprint, "space": self.space}

    @cached_property
    def parts(self) -> Parts:
        return find_parts(self.generator)

    def see(self, images: Tensor) -> Sight:
        return see(images, self._clip(), self._identity.get())

    def picture(self, latent: Tensor) -> Picture:
        # A picture measured while the recogniser was still loading lacks its identity.
        return self._pictures.get(
            (latent, self._identity.loading),
            lambda: Picture(latent, lambda: self.generator.draw(latent[None])[0], self.see),
        )

    def blend(
        self,
        original: Tensor,
        edited: Tensor,
        region: Callable[[], Tensor],
        choice: tuple[Hashable, ...],
    ) -> Picture:
        """`region` is costly, so it is called only to draw. `choice` is all that decides it."""

        def draw() -> Tensor:
            before = self.picture(original).pixels
            if torch.equal(original, edited):
                return before
            features = self._features.get(
                (original,), lambda: features_of(self.generator, original)
            )
            return draw_blend(self.generator, features, edited, region(), before)

        return self._pictures.get(
            (original, edited, self._identity.loading, *choice),
            lambda: Picture(edited, draw, self.see),
        )

    def choose_parts(self, original: Tensor, edited: Tensor, target: Target) -> tuple[str, ...]:
        return self._choices.get(
            (original, edited, target.prompt),
            lambda: choose_parts(self._clip(), *self._pair(original, edited), target),
        )

    def region(
        self, parts: tuple[str, ...], original: Tensor, edited: Tensor, removal: bool
    ) -> Tensor:
        return self._regions.get(
            (parts, original, edited, removal),
            lambda: region_of(parts, *self._pair(original, edited), removal),
        )

    def _pair(self, *latents: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Two small pictures, and the parts in each."""
        before, after = (from_pixels(self.picture(w).pixels[None]) for w in latents)
        labels = [self._labels.get((w,), partial(self.parts.label, w)) for w in latents]
        return before, after, torch.stack(labels)
