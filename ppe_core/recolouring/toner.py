"""Gives bleached hair its colour. Unlike a dye, it keeps the hair's own contrast and warmth."""

import warnings
from dataclasses import dataclass

import numpy as np
from PIL import Image
from skimage import color

from ppe_core.prompts.colours import Lab

SAMPLE_SIZE = 192
# Of the bleached hair's differences in hue. All of them would be blotches on a vivid colour.
KEPT_HUE = 0.55
# Powers on the odds of each level, below the median and above it. Strong highlights would make
# the whole colour look lighter than was asked.
SHADOWS, HIGHLIGHTS = 1.35, 0.85
PALING = 0.2
LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Toner:
    table: tuple[int, ...]
    """256 levels for each channel."""

    @classmethod
    def fit(cls, bleached: Image.Image, matte: Image.Image, colour: Lab) -> "Toner":
        """So that the median under the matte becomes `colour`."""
        size = SAMPLE_SIZE, SAMPLE_SIZE
        pixels, alpha = (im.resize(size, Image.Resampling.NEAREST) for im in (bleached, matte))
        weights = np.asarray(alpha)
        sure = np.asarray(_duller(pixels))[weights >= 0.9 * weights.max()]
        medians = (np.median(sure, axis=0) / 255).clip(0.02, 0.95)[:, None]
        # A lightened colour may lie outside sRGB, and its nearest will do.
        with warnings.catch_warnings(action="ignore"):
            wanted = color.lab2rgb(np.array(colour)).clip(0.02, 0.95)[:, None]
        # A gain on the odds is nearly a plain gain in the shadows, and spares the highlights.
        levels = np.linspace(0, 1, 256).clip(0, 0.999)
        odds = _odds(levels) / _odds(medians)
        # A highlight is reflected before it meets the pigment, so it is paler.
        pigment = _odds(wanted) / _odds(LUMA @ wanted)
        odds = odds ** np.where(odds < 1, SHADOWS, HIGHLIGHTS)
        odds = odds * _odds(wanted) / pigment ** (1 - odds.clip(1) ** -PALING)
        return cls(tuple((255 * odds / (1 + odds)).round().astype(int).flatten().tolist()))

    def apply(self, bleached: Image.Image, matte: Image.Image) -> Image.Image:
        return Image.composite(_duller(bleached).point(self.table), bleached, matte)


def _duller(image: Image.Image) -> Image.Image:
    return Image.blend(image.convert("L").convert("RGB"), image, KEPT_HUE)


def _odds(levels: np.ndarray) -> np.ndarray:
    return levels / (1 - levels)
