"""Puts an edit into the photo, and keeps the detail that the generator could not draw.

That detail is the photo minus its inversion. It is added to the edited picture wherever the edit
left the shapes as they were. Where it moved or covered them, it would be a ghost, and is dropped.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import from_pixels, resize, to_pixels
from ppe_core.parts.mattes import Box
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.photos.photo import Photo

# Likeness of local shapes, as in SSIM. Below the first, all detail is dropped.
UNLIKE, ALIKE = 0.55, 0.9
FAINT_TEXTURE = 0.002
# The photo's broad shading is kept until the colour changes by about this much.
RECOLOURED = 0.35
# An edit that meets the frame's edge inside the photo fades over this share of the side.
FADE = 0.1
BAND_PIXELS = 1 << 19


@dataclass(frozen=True)
class Patch:
    """A rectangle of an edited photo. It is far smaller than the photo, and does not hold it."""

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


def apply_patches(image: Image.Image, patches: Iterable[Patch]) -> Image.Image:
    """A copy."""
    result = image.copy()
    for patch in patches:
        result.paste(patch.image, patch.corner, patch.mask)
    return result


def paste(photo: Photo, before: Tensor, after: Tensor, region: Tensor) -> Patch:
    """`before` and `after` are uint8 (size, size, 3), and the same where `region` is 0."""
    if torch.equal(before, after):
        return NO_PATCH
    left, top, _, _ = bounds = _bounds(photo, region)
    layers, result = _layers(photo, before, after, region), photo.image.crop(bounds)
    mask = Image.new("1", result.size)
    for box, shares, within in _bands(photo.frame, bounds, region):
        sampled = sample(layers, shares, "bilinear")
        old = as_tensor(photo.image.crop(box))
        change = (sampled[:, :3] - sampled[:, 3:] * old) * within
        result.paste(Image.fromarray(to_pixels(old + change)[0].numpy()), (0, box[1] - top))
        mask.paste(Image.fromarray(within.numpy()), (0, box[1] - top))
    return Patch((left, top), result, mask)


def changed_mask(size: tuple[int, int], patches: Iterable[Patch]) -> Image.Image:
    """White where the patches may change a picture."""
    mask = Image.new("1", size)
    for patch in patches:
        mask.paste(255, patch.box, patch.mask)
    return mask


def region_weights(frame: Frame, box: Box, region: Tensor) -> Image.Image:
    """A (64, 64) region as grey levels over a box. Past the frame, its outermost cells go on."""
    weights = Image.new("L", (box[2] - box[0], box[3] - box[1]))
    for strip, shares, _ in _bands(frame, box, region):
        inside, picture = shares.clamp(0, 1), region[None, None]
        levels = sample(picture, inside, "bilinear") * (sample(picture, inside, "nearest") > 0)
        weights.paste(Image.fromarray((255 * levels[0, 0]).byte().numpy()), (0, strip[1] - box[1]))
    return weights


def _bounds(photo: Photo, region: Tensor) -> Box:
    """Of the photo's pixels that hold the region."""
    if not len(cells := region.nonzero()):
        return 0, 0, 0, 0
    rows, columns = (torch.stack([c.min() - 1, c.max() + 2]) / len(region) for c in cells.T)
    corners = (columns + 1j * rows[:, None]).flatten()
    left, top, right, bottom = photo.frame.bounds(photo.image, corners)
    return left, top, right, bottom


def _bands(frame: Frame, box: Box, region: Tensor) -> Iterator[tuple[Box, Tensor, Tensor]]:
    """Strips of the box: each one's own, its places in the frame, and which are in the region."""
    left, top, right, bottom = box
    height = BAND_PIXELS // max(right - left, 1) + 1
    for start in range(top, bottom if right > left else top, height):
        end = min(start + height, bottom)
        places = pixel_centres(right - left, end - start) + complex(left, start)
        shares = torch.view_as_real(frame.from_photo(places))
        within = sample(region[None, None], shares, "nearest")[0, 0] > 0
        x, y = shares.unbind(dim=-1)
        yield (left, start, right, end), shares, within & (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)


def _layers(photo: Photo, before: Tensor, after: Tensor, region: Tensor) -> Tensor:
    """(1, 4, n, n): a picture to add to the photo, and the share of the photo to take away."""
    old, new, real = from_pixels(before[None]), from_pixels(after[None]), photo.crop[0]
    soft_region = resize((2 * region).clamp(max=1)[None, None], old.shape[-1])
    dropped = _reshaped(old, new) * soft_region
    recolouring = _blurred((new - old).abs().amax(dim=1, keepdim=True), 2)
    unshaded = (1 - torch.exp(-((recolouring / RECOLOURED) ** 2))) * soft_region
    shading = (dropped - unshaded) * _blurred(real - old, 8)

    size = min(len(before), max(round(photo.frame.side), 8))
    old, new = (_resized(p.permute(2, 0, 1)[None], size) / 127.5 - 1 for p in (before, after))
    shading, dropped, fade = (_resized(t, size) for t in (shading, dropped, _fade(photo)))
    return torch.cat([new - old + dropped * old + shading, dropped], dim=1) * fade


def _reshaped(old: Tensor, new: Tensor) -> Tensor:
    """(1, 1, H, W): 1 where edges came, went or moved, and 0 where they only changed colour."""
    grey = torch.cat([old, new]).mean(dim=1, keepdim=True)
    first, second = (grey - _blurred(grey, 3)).chunk(2)
    shared, first_energy, second_energy = _blurred(
        torch.cat([first * second, first * first, second * second]), 3
    ).chunk(3)
    likeness = (2 * shared + FAINT_TEXTURE) / (first_energy + second_energy + FAINT_TEXTURE)
    moved = ((ALIKE - likeness) / (ALIKE - UNLIKE)).clamp(0, 1)
    return _blurred(functional.max_pool2d(moved, 5, stride=1, padding=2), 2)


def _fade(photo: Photo, size: int = 128) -> Tensor:
    """(1, 1, size, size): falls to 0 towards each place where the photo goes on past the frame."""
    places = pixel_centres(size, size) / size
    x, y, outside = places.real, places.imag, 0.5 / size
    edges = [(x, -outside + 1j * y), (1 - x, 1 + outside + 1j * y)]
    edges += [(y, x - 1j * outside), (1 - y, x + 1j * (1 + outside))]
    fade = torch.ones(size, size)
    for distance, past in edges:
        there = torch.view_as_real(photo.frame.to_photo(past)) / torch.tensor(photo.image.size)
        goes_on = _blurred(((there > 0) & (there < 1)).all(dim=-1).float()[None, None], 3)
        fade = fade * (1 - goes_on * (1 - (distance - outside) / FADE).clamp(0, 1))
    return fade


def _blurred(pictures: Tensor, radius: int) -> Tensor:
    for _ in range(2):
        for kernel, padding in (
            ((1, 2 * radius + 1), (0, radius)),
            ((2 * radius + 1, 1), (radius, 0)),
        ):
            pictures = functional.avg_pool2d(pictures, kernel, 1, padding, count_include_pad=False)
    return pictures


def _resized(pictures: Tensor, size: int) -> Tensor:
    shrinking = size < pictures.shape[-1]
    return functional.interpolate(pictures.float(), size, mode="bilinear", antialias=shrinking)
