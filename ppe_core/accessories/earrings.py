"""Studs, hoops and drops, on each lobe that is turned to the viewer."""

import math

import torch
from torch import Tensor

from ppe_core.accessories.layers import Layer, drawn, enlarged, places, shifted, soft, solid
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.worn import Worn
from ppe_core.shapes.fields import points

GOLD = (0.88, 0.7, 0.34)
# In pixels of 256, and as the head's turn at which the further ear is hidden.
MIN_EAR, HIDDEN_YAW = 25, 0.07


def draw_earrings(worn: Worn, face: Parsing) -> Layer:
    size = 1 + 0.45 * ("large" in worn.kinds) - 0.25 * ("small" in worn.kinds)
    circle = torch.polar(torch.ones(49), torch.linspace(0, 2 * math.pi, 49))
    colour, layer = worn.colour or GOLD, Layer.paint(0 * places().real, GOLD)
    for lobe, side in _lobes(face):
        if "hoop" in worn.kinds or not worn.kinds & {"stud", "drop", "small"}:
            radius = (0.05 if "hoop" in worn.kinds else 0.034) * size
            hoop = lobe + radius * (0.55 * circle.real + 1j * (circle.imag + 1) + 0.15 * side)
            # Its back half goes behind the lobe and the jaw.
            behind = enlarged(face.of("ears", "skin", "facial hair"))
            ring = drawn([hoop], 0.008) * (1 - behind * (side * (places() - lobe).real < 0))
            layer = layer.under(solid(ring, colour, 0.008, 0.7))
        elif "drop" in worn.kinds:
            end = lobe + 0.06j * size
            chain = solid(drawn([torch.stack([lobe, end])], 0.004), GOLD, 0.005, 0.7)
            layer = layer.under(chain, _bead(lobe, 0.007, GOLD), _bead(end, 0.018 * size, colour))
        else:
            layer = layer.under(_bead(lobe, 0.016 * size, colour))
    return layer


def _bead(centre: Tensor, radius: float, colour: tuple[float, float, float]) -> Layer:
    offsets = (places() - centre) / radius
    mask = ((1 - offsets.abs()) * radius * 700).clamp(0, 1)
    towards = (offsets + 0.3 + 0.35j).abs()
    shade = torch.tensor(colour)[:, None, None] * (1 - 0.36 * towards.clamp(max=1.5) ** 1.5)
    lit = (shade + 0.6 * torch.exp(-((towards / 0.28) ** 2))).clamp(0, 1)
    shadow = Layer.tint(0.6 * soft(shifted(mask, 0.006j), 0.006), (0.35, 0.28, 0.26))
    return shadow.under(Layer.paint(mask, lit))


def _lobes(face: Parsing) -> list[tuple[Tensor, int]]:
    """Each with its side. Where hair hides the ear, the lobe is put where it usually is."""
    jaw, grid = points(face, "jaw"), places()[1::3, 1::3]
    yaw, found = float((points(face, "nose")[3] - jaw[[0, -1]].mean()).real), []
    for side, usual in ((-1, jaw[2]), (1, jaw[-3])):
        ear = grid[(face.of("ears") > 0.5) & (side * (grid.real - 0.5) > 0)]
        ear = ear[(ear - usual + 0.06j).abs() < 0.16]
        if len(ear) >= MIN_EAR:
            low = min(float(ear.imag.quantile(0.93)), float(usual.imag) + 0.015)
            found.append((ear[(ear.imag - low).abs().argsort()[:20]].mean() - 0.006j, side))
        elif side * yaw < HIDDEN_YAW:
            found.append((usual + 0.014 * side - 0.012j, side))
    return found
