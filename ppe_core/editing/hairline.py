"""Refines a matte where hair meets skin: what changes with the hair's colour is hair."""

from dataclasses import replace

import torch
from PIL import Image, ImageChops
from torch import Tensor

from ppe_core.attributes.areas import grown
from ppe_core.editing.shades import Shades
from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.parts.mattes import Matte
from ppe_core.parts.matting import blur, ramp
from ppe_core.parts.strands import spread_colours

SIZE = 512
STRENGTH = 5.0
# Hair lighter than this L* is darkened for the test, and other hair lightened.
LIGHT = 38
# How far, in pixels of 256, the parser's edge may be from the true one.
BAND = 7
# In log grey: the hair's change must differ from the skin's by more than the first to count at all.
CONTRASTS = (0.1, 0.25)


def with_fine_edge(matte: Matte, part: str, shades: Shades) -> Matte:
    parts, lightness = shades.parsing, shades.lightness(part)
    if lightness is None:
        return matte
    shaded = shades.draw(STRENGTH if lightness < LIGHT else -STRENGTH)
    change = _log_grey(shaded) - _log_grey(shades.canvas.pixels)
    hair, skin = parts.of(part), parts.of("skin", "ears", "neck")
    sure_hair, sure_skin = hair * (1 - grown(skin, 3)), skin * (1 - grown(hair, BAND))
    small = resize(change[None], PREVIEW_SIZE)[0]
    of_hair, of_skin = (spread_colours(small, sure[None] ** 4) for sure in (sure_hair, sure_skin))
    contrast = of_hair - of_skin
    band = grown(hair, BAND) * grown(skin, BAND) * (hair + skin).clamp(max=1)
    trust = blur(band[None], 2) * ramp(contrast * (1 if lightness < LIGHT else -1), *CONTRASTS)
    fields = resize(
        torch.cat([of_skin, contrast.sign() / contrast.abs().clamp(min=0.05)])[None], SIZE
    )[0]
    share = ramp((change - fields[:1]) * fields[1:], 0.15, 0.85)

    def placed(levels: Tensor) -> Image.Image:
        return shades.frame.placed(
            Image.fromarray((255 * levels[0]).round().byte().numpy()), matte.box
        )

    weights = ImageChops.multiply(placed(trust), shades.frame.placed(shades.reach, matte.box))
    return replace(matte, image=Image.composite(placed(share), matte.image, weights))


def _log_grey(pixels: Tensor) -> Tensor:
    """uint8 (size, size, 3) to (1, SIZE, SIZE)."""
    grey = resize(pixels.float().mean(dim=2)[None, None], SIZE)[0]
    return (grey / 255 + 0.25).log()
