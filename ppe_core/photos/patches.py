"""The changed rectangles of an edited photo."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from ppe_core.parts.mattes import Box


@dataclass(frozen=True)
class Patch:
    """It is far smaller than the photo, and does not hold it."""

    corner: tuple[int, int]
    image: Image.Image
    mask: Image.Image
    """White where it replaces what is under it."""

    @property
    def box(self) -> Box:
        left, top = self.corner
        return left, top, left + self.image.width, top + self.image.height

    @property
    def nbytes(self) -> int:
        return 5 * self.image.width * self.image.height


NO_PATCH = Patch((0, 0), Image.new("RGB", (1, 1)), Image.new("1", (1, 1)))


def apply_patches(
    image: Image.Image, patches: Iterable[Patch], box: Box | None = None
) -> Image.Image:
    """A copy, of the whole or of a box."""
    result, (left, top) = image.crop(box), box[:2] if box else (0, 0)
    for patch in patches:
        result.paste(patch.image, (patch.corner[0] - left, patch.corner[1] - top), patch.mask)
    return result


def changed_mask(size: tuple[int, int], patches: Iterable[Patch]) -> Image.Image:
    """White where the patches may change a picture."""
    mask = Image.new("1", size)
    for patch in patches:
        mask.paste(255, patch.box, patch.mask)
    return mask


def added_up(image: Image.Image, edits: Sequence[Sequence[Patch]]) -> tuple[Patch, ...]:
    """Each edit was made on `image` itself. Where two meet, neither undoes the other."""
    done: tuple[Patch, ...] = ()
    for patches in edits:
        done += tuple(_on_top(image, done, patch) if done else patch for patch in patches)
    return done


def _on_top(image: Image.Image, done: Sequence[Patch], patch: Patch) -> Patch:
    theirs = _levels(apply_patches(image, done, patch.box)) - _levels(image.crop(patch.box))
    return replace(patch, image=_as_image(_levels(patch.image) + theirs))


def see_through(original: Image.Image, flat: Image.Image, patches: Sequence[Patch]) -> Image.Image:
    """An RGBA photo with the patches that were made on `flat`, its copy on white."""
    result = original.copy()
    for patch in patches:
        levels = _levels(original.crop(patch.box))
        change = _levels(patch.image) - _levels(flat.crop(patch.box))
        alpha = levels[..., 3:] / np.float32(255)
        levels[..., :3] += (change / alpha.clip(0.25) * (alpha > 0)).round().astype(np.int16)
        result.paste(_as_image(levels), patch.corner, patch.mask)
    return result


def _levels(image: Image.Image) -> np.ndarray:
    return np.array(image, np.int16)


def _as_image(levels: np.ndarray) -> Image.Image:
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))
