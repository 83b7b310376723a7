"""A user's photo, and where in it the face is."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property

from PIL import Image
from torch import Tensor

from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.photos.frames import Frame, shrunk
from ppe_core.values import ComparedByValue


@dataclass(frozen=True, eq=False)
class Photo(ComparedByValue):
    image: Image.Image
    """Upright RGB, at its own size."""
    frame: Frame
    faces: int
    """How many were found. The frame is the largest one's."""
    key: str = field(default_factory=secrets.token_hex, init=False, compare=False, repr=False)
    """Stands for the photo in a cache, which must neither hold nor hash all its pixels."""

    @cached_property
    def crop(self) -> tuple[Tensor, Tensor]:
        """The aligned face, (1, 3, 256, 256), and as (1, 1, 256, 256) the share that is real."""
        picture, inside = self.frame.cut(self.image, 2 * PREVIEW_SIZE)
        small, share = (resize(t.float(), PREVIEW_SIZE) for t in (picture, inside[None, None]))
        # Past the border, a mirrored eye would mislead an encoder, so only its colour is kept.
        return resize(resize(small, 8), PREVIEW_SIZE).lerp(small, share).clamp(-1, 1), share

    @property
    def remark(self) -> str:
        return f"The photo has {self.faces} faces; the largest is used." if self.faces > 1 else ""

    def shrunk(self, longest: int) -> "Photo":
        return self.resized_to(shrunk(self.image, longest))

    def resized_to(self, image: Image.Image) -> "Photo":
        """`image` is this photo at another size."""
        ratio = max(image.size) / max(self.image.size)
        return replace(self, image=image, frame=self.frame.scaled(ratio))
