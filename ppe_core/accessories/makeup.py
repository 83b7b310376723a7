"""Eyeliner, mascara and eyeshadow, along the edge of each eye."""

import torch
from torch import Tensor

from ppe_core.accessories.layers import Layer, arc, drawn, enlarged, soft
from ppe_core.parts.matting import ramp
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.worn import Worn
from ppe_core.shapes.fields import points

INK, SMOKE, TAUPE = (0.04, 0.035, 0.035), (0.13, 0.115, 0.125), (0.42, 0.27, 0.22)
LASHES = 20


def draw_makeup(worn: Worn, face: Parsing) -> Layer:
    kinds, strength = set(worn.kinds), 1 + 0.3 * worn.degree
    if "smoky" in kinds or not kinds & {"liner", "lashes", "shadow"}:
        kinds |= {"liner", "lashes", "shadow", *["winged"] * (worn.degree > 0)}
    lids = [lids_of(face, side) for side in ("left", "right")]
    eyes = drawn([torch.cat([upper, lower.flip(0)]) for upper, lower in lids])
    t, layer = torch.linspace(0, 1, len(lids[0][0])), Layer.paint(0 * eyes, INK)
    sides = list(zip(lids, (-1, 1), strict=True))
    if "shadow" in kinds:
        smoky = "smoky" in kinds
        colour = worn.colour or (SMOKE if smoky else TAUPE)
        bands = [
            torch.cat(
                [(upper + 0.02 * s * (1 - t) - 0.03j * (1 - t**3)).flip(0), lower + 0.008j * smoky]
            )
            for (upper, lower), s in sides
        ]
        mask = soft(drawn(bands), 0.011) * (1 - soft(eyes, 0.002)) * min(0.72 * strength, 0.85)
        mask = mask * (1 - enlarged(face.of("left brow", "right brow")))
        # Mostly a tint, so that the lid's folds show through.
        tint = tuple(min(0.12 + 1.25 * level / max(max(colour), 0.6), 1) for level in colour)
        layer = layer.under(Layer.tint(mask, tint), Layer.paint(0.35 * mask, colour))
    ink = worn.colour if worn.colour and "shadow" not in kinds else INK
    if "liner" in kinds:
        wing = 0.04 if "winged" in kinds else 0.02
        strokes = [_stroke(upper, side, wing, 0.0105 * strength) for (upper, _), side in sides]
        below = drawn([lower[:16] + 0.002j for _, lower in lids], 0.0035)
        mask = soft(drawn(strokes).maximum(0.6 * strength * below), 0.001)
        layer = layer.under(Layer.paint(0.93 * mask, ink))
    if "lashes" in kinds:
        mask = soft(drawn([upper for upper, _ in lids], 0.005), 0.002) * 0.8
        lashes = []
        for (upper, lower), side in sides:
            lashes += lashes_along(upper, side, 1.15 * strength, -1)
            lashes += lashes_along(lower, side, 0.5 * strength, 1)[:14:2]
        layer = layer.under(Layer.paint(mask.maximum(0.85 * drawn(lashes, 0.0014)), ink))
    return layer.within(1 - ramp(face.of("hair", "background"), 0.4, 0.8))


def lids_of(face: Parsing, side: str) -> tuple[Tensor, Tensor]:
    """Upper and lower, each from the outer corner to the inner one."""
    eye = points(face, f"{side} eye")
    chord = (eye[0] + eye[3]) / 2
    upper, lower = (chord + 1.12 * (eye[pair].mean() - chord) for pair in ([1, 2], [4, 5]))
    return arc(eye[0], upper, eye[3]), arc(eye[0], lower, eye[3])


def _stroke(lid: Tensor, side: int, wing: float, width: float) -> Tensor:
    t = torch.linspace(0, 1, len(lid))
    tip = lid[:1] + wing * (side - 0.55j)
    return torch.cat([tip, lid + 0.001j, (lid - 1j * width * (1 - t**2)).flip(0)[:-3]])


def lashes_along(lid: Tensor, side: int, size: float, down: int) -> list[Tensor]:
    """Longest at the outer corner. `down` is 1 for lashes that point down, and -1 for up."""
    jitter = torch.rand(len(lid), generator=torch.Generator().manual_seed(0))
    lashes = []
    for index, root in enumerate(lid[:LASHES]):
        outer = 1 - index / LASHES
        length = size * (0.006 + 0.011 * outer) * (0.7 + 0.5 * jitter[index])
        tip = length * (side * (1.3 * outer - 0.35) + 0.85j * down)
        lashes.append(arc(root, root + 0.55 * tip - 0.0015j * down, root + tip, 5))
    return lashes
