"""Gives a part another colour.

`shading` gives each pixel its new lightness. Its colour is then looked up in a table that runs from
the new colour's shadow, through the colour itself, to its highlight.
"""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image
from skimage import color
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.parts.mattes import Matte
from ppe_core.prompts.colours import Colouring, Lab
from ppe_core.recolouring.shading import MATERIALS, Shading, surroundings

LIGHTER_BY = 15
MIN_LIGHTNESS, MAX_LIGHTNESS = 2, 95
# Hair that is lighter than the first, and duller than the second, is grey.
GREY_LIGHTNESS, GREY_CHROMA = 38, 13
BROWN = (27.0, 6.0, 11.0)
BLUSH = 15
LIT_SIDE = 3.5
SMALL_PARTS, CORRECTIONS = ("irises", "brows"), 2
STATISTICS_SIZE = 192
BAND_PIXELS = 1 << 20
_MELANIN = np.array([1, 0.84, 0.76])


@dataclass(frozen=True, eq=False)
class Dye:
    """A colouring, fitted to one person's part. It suits any later picture of that part."""

    part: str
    colour: Lab
    shading: Shading
    table: Tensor
    """(256, 3) from 0 to 1: the colour for each L* from 0 to 100."""
    amount: float


def fit_dye(image: Image.Image, matte: Matte, colouring: Colouring, factor: float) -> Dye:
    """Factor 3 gives the whole colour. Only "lighter" and "darker" go on past it."""
    if not (colouring.exact and colouring.colour and colouring.part in SMALL_PARTS):
        return _fit(image, matte, colouring, factor)
    # Much of a small part is edge or pupil, which pull its median away from the colour.
    wanted = aim = np.array(colouring.colour)
    inside = np.asarray(matte.image) >= 0.5 * np.asarray(matte.image).max()
    for _ in range(CORRECTIONS):
        dyed = apply_dye(image, matte, _fit(image, matte, colouring, DEFAULT_FACTOR))
        aim = aim + wanted - np.median(color.rgb2lab(np.asarray(dyed)[inside]), axis=0)
        colouring = replace(colouring, colour=(float(aim[0].clip(0, 100)), aim[1], aim[2]))
    return _fit(image, matte, colouring, factor)


def _fit(image: Image.Image, matte: Matte, colouring: Colouring, factor: float) -> Dye:
    pixels, alpha = _reduced(image, matte)
    sure, around = _sure(alpha), surroundings(pixels, alpha, matte.occlusion).permute(1, 2, 0)
    lightness, a, b = color.rgb2lab(pixels[sure].median(dim=0).values.numpy()).tolist()
    strength, target, amount = factor / DEFAULT_FACTOR, colouring.colour, colouring.amount
    if colouring.natural and colouring.part == "lips":
        skin = color.rgb2lab(pixels[alpha <= alpha.min()].median(dim=0).values.numpy()).tolist()
        # Bare lips are never darker or redder than painted ones.
        target = max(0.8 * skin[0], lightness), min(0.6 * skin[1] + 17, a), 0.5 * skin[2] + 7
    elif colouring.part == "cheeks":
        target = 0.93 * lightness, a + BLUSH, 0.8 * b
    elif colouring.natural:
        grey = lightness > GREY_LIGHTNESS and math.hypot(a, b) < GREY_CHROMA
        target, amount = BROWN, 0.85 * grey
    elif target is None:
        shift = LIGHTER_BY * colouring.lighter * np.sign(strength) * max(abs(strength), 1)
        wanted = float(np.clip(lightness + shift, MIN_LIGHTNESS, MAX_LIGHTNESS))
        chroma = ((wanted + 8) / (lightness + 8)) ** (0.9 if shift > 0 else 0.5)
        a, b, strength = chroma * a, chroma * b, abs(strength)
        # Dark hair lightens to brown, whatever cast it had.
        if colouring.part == "hair" and shift > 0 and lightness < 32:
            b = max(b, min(15 * shift / LIGHTER_BY, 22))
            a = 0.68 * b
        target = wanted, a, b
    elif colouring.exact and colouring.part == "hair":
        # People read hair's colour off its lit side, which is above the median.
        target = target[0] - LIT_SIDE * min(target[0] / 35, 1), 0.93 * target[1], 0.93 * target[2]
    median = min(max(target[0], MIN_LIGHTNESS), MAX_LIGHTNESS)
    material = replace(MATERIALS[colouring.part], exact=colouring.exact)
    shading = Shading.fit(pixels[sure], around[sure], material, lightness, median)
    amount = min(max(amount * strength, -1), 1)
    return Dye(colouring.part, target, shading, _table((median, *target[1:])), amount)


def apply_dye(image: Image.Image, matte: Matte, dye: Dye) -> Image.Image:
    """The matte's box of the picture, unchanged wherever the matte is 0."""
    result = image.crop(matte.box)
    width, height = result.size
    around = surroundings(*_reduced(image, matte), matte.occlusion)
    around = functional.interpolate(around[None], (around.shape[1], width), mode="bilinear")[0]
    around, rows = around.permute(1, 2, 0).contiguous(), BAND_PIXELS // width + 1
    for top in range(0, height, rows):
        box = 0, top, width, min(top + rows, height)
        pixels, levels = (torch.from_numpy(np.array(im.crop(box))) for im in (result, matte.image))
        y, x = levels.nonzero(as_tuple=True)
        old, alpha = pixels[y, x] / 255, levels[y, x, None] / 255
        nearby = _between_rows(around, (y + top + 0.5) / height, x)
        # At the edge a pixel is a mix with what lies behind. Only the part's share is replaced.
        own = nearby[:, :3].lerp(old, alpha.square().square())
        new = dye.table[
            dye.shading.lightness(own, nearby).mul_(2.55).round_().clamp_(0, 255).long()
        ]
        old.addcmul_(new.sub_(own), alpha, value=dye.amount)
        pixels[y, x] = old.mul_(255).round_().clamp_(0, 255).byte()
        result.paste(Image.fromarray(pixels.numpy()), box)
    return result


def median_colour(image: Image.Image, matte: Matte) -> str:
    """As a hex code."""
    pixels, alpha = _reduced(image, matte)
    levels = (255 * pixels[_sure(alpha)].median(dim=0).values).round().int().tolist()
    return f"#{bytes(levels).hex()}"


def _table(colour: Lab) -> Tensor:
    """Light in a shadow has passed through more of the pigment, and a highlight through less."""
    median, lightnesses = colour[0], np.linspace(0, 100, 256)
    # A lightened colour may lie outside sRGB, and its nearest will do.
    with warnings.catch_warnings(action="ignore"):
        pigment = color.lab2rgb(np.array(colour)).clip(0.004, 1)
    pigment /= pigment.max()
    passes = ((median + 12) / (lightnesses + 12)).clip(0.3, 2.5) ** 0.45
    passes *= ((100 - lightnesses) / (100 - median)).clip(0, 1) ** 0.6
    # A darkened yellow looks green, where the shadows of blond hair are brown.
    yellowness = np.clip(8 * (pigment[:2].min() - pigment[2]), 0, 1) * (pigment[0] > pigment[1])
    tints = pigment ** passes[:, None] * _MELANIN ** (yellowness * (passes[:, None] - 1).clip(0))
    greys = color.lab2rgb(np.stack([lightnesses, *2 * [0 * lightnesses]], axis=1))[:, :1]
    shades = tints * greys / color.rgb2xyz(tints)[:, 1:2] ** (1 / 2.2)
    # What is too light for its tint turns towards white.
    brightest = shades.max(axis=1, keepdims=True)
    shades += ((brightest - 1) / (brightest - greys).clip(1e-6)).clip(0, 1) * (greys - shades)
    return torch.from_numpy(shades.clip(0, 1)).float()


def _between_rows(maps: Tensor, heights: Tensor, columns: Tensor) -> Tensor:
    """(N, C) from (h, w, C), at shares of its height."""
    rows = (heights * len(maps) - 0.5).clamp(0, len(maps) - 1)
    upper, lower = (maps[row.long(), columns] for row in (rows.floor(), rows.ceil()))
    return upper.lerp_(lower, rows.frac()[:, None])


def _sure(alpha: Tensor) -> Tensor:
    return alpha >= 0.9 * alpha.max()


def _reduced(image: Image.Image, matte: Matte) -> tuple[Tensor, Tensor]:
    """Picked and not averaged, which keeps the strands' contrast. Both are from 0 to 1."""
    ratio = min(1, STATISTICS_SIZE / max(matte.image.size))
    size = max(1, round(matte.image.width * ratio)), max(1, round(matte.image.height * ratio))
    pixels = image.resize(size, Image.Resampling.NEAREST, matte.box)
    alpha = matte.image.resize(size, Image.Resampling.NEAREST)
    return torch.from_numpy(np.array(pixels)) / 255, torch.from_numpy(np.array(alpha)) / 255
