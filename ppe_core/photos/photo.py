"""A user's photo, the people in it, and which of them is meant."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cached_property

from PIL import Image
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files.images import on_white
from ppe_core.limits import MAX_PEOPLE
from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.parts.mattes import Box
from ppe_core.photos.frames import FACE_CORNERS, Frame, shrunk
from ppe_core.values import ComparedByValue


@dataclass(frozen=True)
class Person:
    number: int
    """From 0, left to right: what `person=` takes."""
    box: Box
    """Left, top, right and bottom of the face, in the upright photo's pixels."""


@dataclass(frozen=True, eq=False)
class Photo(ComparedByValue):
    original: Image.Image
    """Upright RGB or RGBA, at its own size."""
    frames: tuple[Frame, ...]
    """One for each face, left to right."""
    person: int = 0
    scale: float = 1.0
    """Its size against the user's own, where it is a smaller copy."""
    token: str = field(default_factory=secrets.token_hex, compare=False, repr=False)
    """Stands for the pixels in a cache, which must neither hold nor hash them all."""

    @cached_property
    def image(self) -> Image.Image:
        """RGB, white where the original is transparent."""
        return on_white(self.original)

    @property
    def key(self) -> tuple[str, int]:
        return self.token, self.person

    @property
    def frame(self) -> Frame:
        return self.frames[self.person]

    @cached_property
    def crop(self) -> tuple[Tensor, Tensor]:
        """The aligned face, (1, 3, 256, 256), and as (1, 1, 256, 256) the share that is real."""
        picture, inside = self.frame.cut(self.image, 2 * PREVIEW_SIZE)
        small, share = (resize(t.float(), PREVIEW_SIZE) for t in (picture, inside[None, None]))
        # Past the border, a mirrored eye would mislead an encoder, so only its colour is kept.
        return resize(resize(small, 8), PREVIEW_SIZE).lerp(small, share).clamp(-1, 1), share

    def people(self) -> list[Person]:
        if len(self.frames) > MAX_PEOPLE:
            raise InputError(
                f"The photo has over {MAX_PEOPLE} faces, so only the largest can be edited. "
                "Crop it to the people you want."
            )
        return [
            Person(number, frame.bounds(self.original, FACE_CORNERS))
            for number, frame in enumerate(self.frames)
        ]

    def of(self, person: int) -> "Photo":
        """The same photo, with another person meant."""
        if person == self.person:
            return self
        if not 0 <= person < len(self.people()):
            raise InputError(f"The photo has no person {person}. It has {self._numbers}.")
        return replace(self, person=person)

    def remark(self, people: list[int]) -> str:
        """Who was edited, where there is a choice."""
        if len(self.frames) == 1:
            return ""
        if len(self.frames) > MAX_PEOPLE:
            return f"The photo has over {MAX_PEOPLE} faces; the largest is used."
        largest = ", the largest," if people == [largest_of(self.frames)] else ""
        who = "everyone" if len(people) > 1 else f"person {people[0]}{largest}"
        return f"The photo has {self._numbers}; {who} is used."

    @property
    def _numbers(self) -> str:
        count = len(self.frames)
        return f"{count} faces, 0 to {count - 1} from the left" if count > 1 else "only person 0"

    def shrunk(self, longest: int) -> "Photo":
        return self.replaced_by(shrunk(self.original, longest))

    def replaced_by(self, image: Image.Image) -> "Photo":
        """`image` is this photo edited, or at another size."""
        ratio = max(image.size) / max(self.original.size)
        frames = tuple(frame.scaled(ratio) for frame in self.frames)
        return Photo(image, frames, self.person, self.scale * ratio)


def largest_of(frames: tuple[Frame, ...]) -> int:
    return max(range(len(frames)), key=lambda index: frames[index].side)
