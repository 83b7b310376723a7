"""Studs, hoops and drops, on each lobe that is turned to the viewer."""

import math

import torch
from torch import Tensor

from ppe_core.accessories.layers import SHADOW, Layer, drawn, enlarged, places, shifted, soft, solid
from ppe_core.parts.matting import ramp
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.worn import Worn
from ppe_core.shapes.fields import points

GOLD = (0.88, 0.7, 0.34)
# In pixels of 256, and as the head's turn at which the further ear is hidden.
MIN_EAR, HIDDEN_YAW = 110, 0.05
MIN_WIDTH = 0.0075


def draw_earrings(worn: Worn, face: Parsing) -> Layer:
    layer = Layer.paint(0 * places().real, GOLD)
    for lobe, side, hidden in _lobes(face):
        # One that hangs from a hidden lobe comes out from behind the hair and the jaw.
        behind = enlarged(face.of("skin", "facial hair")) * hidden
        shown = (1 - behind) * (ramp((places() - lobe).imag, -0.025, 0.012) if hidden else 1)
        layer = layer.under(_earring(worn, face, lobe, side).within(shown))
    return layer


def _earring(worn: Worn, face: Parsing, lobe: Tensor, side: int) -> Layer:
    size = 1 + 0.45 * ("large" in worn.kinds) - 0.25 * ("small" in worn.kinds)
    colour = worn.colour or GOLD
    if "hoop" in worn.kinds:
        circle = torch.polar(torch.ones(49), torch.linspace(0, 2 * math.pi, 49))
        hoop = lobe + 0.05 * size * (0.55 * circle.real + 1j * (circle.imag + 1) + 0.15 * side)
        # Its back half goes behind the lobe and the jaw.
        behind = enlarged(face.of("ears", "skin", "facial hair")) * (
            side * (places() - lobe).real < 0
        )
        return solid(drawn([hoop], 0.008) * (1 - behind), colour, 0.008, 0.7)
    if "drop" not in worn.kinds and worn.kinds & {"stud", "small"}:
        return _bead(lobe, 0.016 * size, colour)
    end = lobe + 0.058j * size
    chain = solid(drawn([torch.stack([lobe, end])], 0.004), GOLD, 0.005, 0.7)
    return chain.under(_bead(lobe, 0.008, GOLD), _bead(end, 0.017 * size, colour))


def _bead(centre: Tensor, radius: float, colour: tuple[float, float, float]) -> Layer:
    offsets = (places() - centre) / radius
    mask = ((1 - offsets.abs()) * radius * 700).clamp(0, 1)
    towards = (offsets + 0.3 + 0.35j).abs()
    shade = torch.tensor(colour)[:, None, None] * (1 - 0.36 * towards.clamp(max=1.5) ** 1.5)
    lit = (shade + 0.6 * torch.exp(-((towards / 0.28) ** 2))).clamp(0, 1)
    shadow = Layer.tint(0.6 * soft(shifted(mask, 0.006j), 0.006), SHADOW)
    return shadow.under(Layer.paint(mask, lit))


def _lobes(face: Parsing) -> list[tuple[Tensor, int, bool]]:
    """Each with its side, and whether hair hides it. Then it is put where it usually is."""
    jaw, grid = points(face, "jaw"), places()[1::3, 1::3]
    yaw, found = float(face.nose_offset[0]), []
    for side, usual in ((-1, jaw[2]), (1, jaw[-3])):
        ear = grid[(face.of("ears") > 0.5) & (side * (grid - usual).real > 0.006)]
        ear = ear[(ear - usual + 0.06j).abs() < 0.16]
        # The parser finds a sliver of ear on the further cheek.
        if len(ear) >= MIN_EAR and side * yaw < 2 * HIDDEN_YAW and ear.real.std() > MIN_WIDTH:
            low = min(float(ear.imag.quantile(0.93)), float(usual.imag) + 0.015)
            found.append((ear[(ear.imag - low).abs().argsort()[:20]].mean() - 0.006j, side, False))
        elif side * yaw < HIDDEN_YAW:
            found.append((usual + 0.022 * side - 0.005j, side, True))
    return [each for each in found if not each[2]] or found
