"""Puts an edit into the photo, and keeps the detail that the generator could not draw.

That detail is the photo minus its drawing. It is added to the edited picture wherever the edit
left the shapes as they were. Where it moved or covered them, it would be a ghost, and the photo's
grain takes its place.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import PREVIEW_SIZE, from_pixels, resize, to_pixels
from ppe_core.parts.mattes import Box
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.photos.patches import NO_PATCH, Patch
from ppe_core.photos.photo import Photo
from ppe_core.photos.texture import Texture, scaled, working_size

# Likeness of local shapes, as in SSIM. Below the first, all detail is dropped.
UNLIKE, ALIKE = 0.55, 0.9
FAINT_TEXTURE = 0.002
# An edit that meets the frame's edge inside the photo fades over this share of the side.
FADE = 0.1
BAND_PIXELS = 1 << 19


@dataclass(frozen=True, eq=False)
class Redrawing:
    """What a step did to the aligned picture."""

    before: Tensor
    after: Tensor
    """uint8 (size, size, 3), and the same as `before` where `region` is 0."""
    region: Tensor
    """(64, 64)."""
    cleared: Tensor | None = None
    """(32, 32): where it takes something off."""


def paste(photo: Photo, drawn: Redrawing, texture: Texture, hidden: Tensor) -> Patch:
    """Nothing changes where the (256, 256) `hidden` is 1."""
    if torch.equal(drawn.before, drawn.after):
        return NO_PATCH
    left, top, _, _ = bounds = _bounds(photo, drawn.region)
    layers, result = _layers(photo, drawn, texture, hidden), photo.image.crop(bounds)
    mask = Image.new("1", result.size)
    for box, shares, within in _bands(photo.frame, bounds, drawn.region):
        sampled = sample(layers, shares, "bilinear")
        old = as_tensor(photo.image.crop(box))
        change = (sampled[:, :3] + sampled[:, 3:] * (texture.grain_in(box) - old)) * within
        result.paste(Image.fromarray(to_pixels(old + change)[0].numpy()), (0, box[1] - top))
        mask.paste(Image.fromarray(within.numpy()), (0, box[1] - top))
    return Patch((left, top), result, mask)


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
    return photo.frame.bounds(photo.image, corners)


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


def _layers(photo: Photo, drawn: Redrawing, texture: Texture, hidden: Tensor) -> Tensor:
    """(1, 4, n, n): a picture to add to the photo, and the share of the photo to take away."""
    old, new, real = from_pixels(drawn.before[None]), from_pixels(drawn.after[None]), photo.crop[0]
    dropped = _reshaped(old, new)
    if drawn.cleared is not None:
        dropped = dropped.maximum(resize(drawn.cleared[None, None], PREVIEW_SIZE))
    dropped = dropped * resize((2 * drawn.region).clamp(max=1)[None, None], PREVIEW_SIZE)
    # The drawing may be a little off in its broad light, and the photo's is the true one.
    shading = dropped * _blurred(real - old, 8)
    fade = resize(edge_fade(photo, drawn.region), PREVIEW_SIZE)
    shown = fade * (1 - hidden)

    size = working_size(photo, len(drawn.before))
    old, new = (
        scaled(p.permute(2, 0, 1)[None], size) / 127.5 - 1 for p in (drawn.before, drawn.after)
    )
    shading, dropped, shown = (scaled(t, size) for t in (shading, dropped, shown))
    added = texture.filtered(new - old + dropped * old) + shading
    return torch.cat([added, dropped], dim=1) * shown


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


def edge_fade(photo: Photo, region: Tensor | None = None, size: int = 128) -> Tensor:
    """(1, 1, size, size): falls to 0 towards each place where the photo goes on past the frame,
    and a (64, 64) region, if one is given, meets its edge."""
    places = pixel_centres(size, size) / size
    x, y, outside = places.real, places.imag, 0.5 / size
    edges = [(x, -outside + 1j * y), (1 - x, 1 + outside + 1j * y)]
    edges += [(y, x - 1j * outside), (1 - y, x + 1j * (1 + outside))]
    reached = torch.ones(1, 1, 1, 1) if region is None else (region > 0).float()[None, None]
    fade = torch.ones(size, size)
    for distance, past in edges:
        there = torch.view_as_real(photo.frame.to_photo(past)) / torch.tensor(photo.image.size)
        cut = ((there > 0) & (there < 1)).all(dim=-1) * sample(
            reached, torch.view_as_real(past), "nearest"
        )
        cut = _blurred(functional.max_pool2d(cut, 7, 1, 3), 2)
        fade = fade * (1 - cut * (1 - (distance - outside) / FADE).clamp(0, 1))
    return fade


def _blurred(pictures: Tensor, radius: int) -> Tensor:
    for _ in range(2):
        for kernel, padding in (
            ((1, 2 * radius + 1), (0, radius)),
            ((2 * radius + 1, 1), (radius, 0)),
        ):
            pictures = functional.avg_pool2d(pictures, kernel, 1, padding, count_include_pad=False)
    return pictures
