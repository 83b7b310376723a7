"""Shuts an eye, with a lid of the person's own skin. The generator's shut eyes are smears."""

import torch
from torch import Tensor

from ppe_core.accessories.layers import SIZE, Layer, arc, drawn, enlarged, places, soft
from ppe_core.accessories.makeup import INK, lashes_along, lids_of
from ppe_core.hairstyles.inpainting import smooth_fill
from ppe_core.parts.matting import blur, ramp
from ppe_core.parts.parser import Parsing
from ppe_core.photos.frames import sample

# In shares of the frame: the lashes above the open eye, and the cheek that lends its pores.
LASH_LINE, CHEEK = 0.011, 0.085j


def draw_eyelids(face: Parsing, picture: Tensor, sides: tuple[str, ...]) -> Layer:
    """`picture` is the aligned (3, SIZE, SIZE), from 0 to 1."""
    grid, lids = places(), {side: lids_of(face, side) for side in sides}
    outlines = [
        torch.cat([upper - 1j * LASH_LINE / 2, lower.flip(0)]) for upper, lower in lids.values()
    ]
    eyes = drawn(outlines).maximum(drawn(outlines, 1.5 * LASH_LINE))
    mask = ramp(soft(eyes, 0.005), 0.03, 0.6)
    around = enlarged(face.of("skin")) ** 2 * (soft(eyes, 0.006) < 0.02)
    skin = smooth_fill(picture, around, 256)
    pores = sample((picture - blur(picture, 3))[None], torch.view_as_real(grid + CHEEK))[0]
    shading, lines, lashes = torch.ones(SIZE, SIZE), [], []
    for side, (upper, lower) in lids.items():
        middle, half = upper[12].lerp(lower[12], 0.9), float((upper[0] - upper[-1]).abs()) / 2
        line = arc(upper[0] + 0.003j, middle + 0.003j, upper[-1])
        # The eyeball rounds the lid, which darkens towards its edge.
        bulge = (grid - upper[12].lerp(middle, 0.3)) / half
        shading += 0.16 * torch.exp(-((bulge.real / 0.6) ** 2) - (bulge.imag / 0.25) ** 2)
        shading -= 0.14 * soft(drawn([upper - 0.008j], 0.003), 0.003)
        lines.append(line)
        lashes += lashes_along(line, -1 if side == "left" else 1, 0.62, 1)
    shading -= 0.3 * soft(drawn([line + 0.002j for line in lines], 0.012), 0.007)
    edge = drawn([line[:20] for line in lines], 0.0052).maximum(drawn(lines, 0.003))
    edge = soft(edge.maximum(0.7 * drawn(lashes, 0.0016)), 0.001)
    lid = Layer.paint(mask, (skin * shading + pores.clamp(-0.03, 0.03)).clamp(0, 1))
    ink = tuple(level + 0.04 for level in INK)
    return lid.under(Layer.paint(0.9 * edge, ink)).within(1 - ramp(face.of("hair"), 0.4, 0.8))
