"""Glasses and sunglasses. Lengths are shares of the frame, for eyes a usual distance apart."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.accessories.layers import (
    SHADOW,
    Layer,
    arc,
    drawn,
    enlarged,
    places,
    shifted,
    soft,
    solid,
)
from ppe_core.parts.matting import ramp
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.worn import Worn
from ppe_core.shapes.fields import points

USUAL_DISTANCE = 0.243
PLASTIC, GUNMETAL, GOLD = (0.115, 0.095, 0.09), (0.2, 0.18, 0.16), (0.78, 0.64, 0.36)
_WIDTHS = {"rimless": 0.0025, "thick": 0.015, "wire": 0.0055}


@dataclass(frozen=True)
class Lens:
    width: float
    height: float
    """Both from its centre."""
    squareness: float
    """2 is an ellipse."""
    taper: float = 0.0
    """How much narrower it is below."""
    lift: float = 0.0
    """Of the outer top corner."""
    droop: float = 0.0
    """Of the outer bottom one."""
    rim: float = 0.01


_LENSES = {
    "aviator": Lens(0.104, 0.078, 2.6, 0.13, -0.004, 0.026, rim=0.005),
    "cat-eye": Lens(0.099, 0.058, 2.6, 0.2, 0.052, rim=0.012),
    "round": Lens(0.092, 0.087, 2, rim=0.008),
    "oval": Lens(0.098, 0.064, 2.1, rim=0.008),
    "rectangular": Lens(0.1, 0.056, 5, 0.05),
    "square": Lens(0.1, 0.078, 5, 0.05, rim=0.011),
    "glasses": Lens(0.099, 0.067, 3.5, 0.1, 0.006),
    "sunglasses": Lens(0.103, 0.076, 3.3, 0.12, 0.007, rim=0.012),
}


def draw_glasses(worn: Worn, face: Parsing) -> Layer:
    lens = next(lens for kind, lens in _LENSES.items() if kind in worn.kinds)
    rim = next((width for kind, width in _WIDTHS.items() if kind in worn.kinds), lens.rim)
    outlines = [_outline(lens, worn, face, side) for side in (-1, 1)]
    lenses, metal = drawn(outlines), rim < 0.009
    hinges = [
        outline[91] + (0.014 + rim / 2) * side
        for outline, side in zip(outlines, (-1, 1), strict=True)
    ]
    front = (
        _wire(outlines, hinges, rim, "aviator" in worn.kinds)
        if metal
        else _moulded(outlines, hinges, rim)
    )
    colour = worn.colour or (GOLD if "aviator" in worn.kinds else GUNMETAL if metal else PLASTIC)
    arms = _arms(face, hinges, max(1.3 * rim, 0.006)) * (1 - lenses)
    frame = solid(front.maximum(arms), colour, max(rim, 0.006), 0.55 if metal else 0.35)
    if not metal:
        rivets = drawn(
            [
                torch.stack([h - 0.004 * s, h - 0.011 * s])
                for h, s in zip(hinges, (-1, 1), strict=True)
            ],
            0.004,
        )
        frame = frame.under(Layer.paint(0.6 * rivets, (0.75, 0.75, 0.75)))
    bangs = enlarged(face.of("hair", "hat")) * ramp(-places().imag, -0.44, -0.4)
    return _glass(lenses, "sunglasses" in worn.kinds).under(frame).within(1 - bangs)


def _wire(outlines: list[Tensor], hinges: list[Tensor], rim: float, barred: bool) -> Tensor:
    bridges = [_bridge(outlines, 54, 0.012), *[_bridge(outlines, 66, 0.002)] * barred]
    joints = [
        torch.stack([outline[91], hinge]) for outline, hinge in zip(outlines, hinges, strict=True)
    ]
    return drawn(outlines, rim).maximum(drawn(bridges + joints, max(1.15 * rim, 0.006)))


def _moulded(outlines: list[Tensor], hinges: list[Tensor], rim: float) -> Tensor:
    """One piece: heavy along the brow and at the hinges, and light below."""
    angles = torch.linspace(0, 2 * math.pi, 97)
    widths = rim * (0.62 + 0.75 * (-angles.sin()).relu() ** 0.7 + 0.3 * angles.cos().square())
    edges = [o + widths * (o - o.mean()) / (o - o.mean()).abs() for o in outlines]
    corners = [
        torch.stack([edge[80], hinge - 0.014j, hinge + 0.008j, edge[4]])
        for edge, hinge in zip(edges, hinges, strict=True)
    ]
    bridge = torch.cat([_bridge(edges, 59, -0.004), _bridge(edges, 50, 0.012).flip(0)])
    whole = ramp(soft(drawn([*edges, *corners, bridge]), 0.005), 0.3, 0.7)
    return whole * (1 - soft(drawn(outlines), 0.001))


def _bridge(outlines: list[Tensor], at: int, rise: float) -> Tensor:
    left, right = (outline[at] for outline in outlines)
    return arc(left, left.lerp(right, 0.5) - 1j * rise, right)


def _outline(lens: Lens, worn: Worn, face: Parsing, side: int) -> Tensor:
    """97 places, from the outer side round by the bottom."""
    eyes = [points(face, f"{name} eye")[[0, 3]].mean() for name in ("left", "right")]
    across = (eyes[1] - eyes[0]) / USUAL_DISTANCE
    yaw = float(face.nose_offset[0])
    angles = torch.linspace(0, 2 * math.pi, 97)
    x, y = (t.sign() * t.abs() ** (2 / lens.squareness) for t in (angles.cos(), angles.sin()))
    size = 1 + 0.12 * ("large" in worn.kinds) - 0.14 * ("small" in worn.kinds)
    outer = (x + 1) / 2
    down = lens.height * y - lens.lift * outer**3 * (1 - y) / 2 + lens.droop * outer * y.relu()
    out = (
        lens.width * x * (1 - lens.taper * (y + 1) / 2)
        + 0.4 * lens.lift * (outer * y.clamp(max=0)) ** 2
    )
    # The lenses stand in front of the eyes, and the further one looks narrower.
    centre = (
        eyes[side > 0] + 0.13 * yaw + across * (side * 0.1 * (size - 0.91) + 0.2j * lens.height)
    )
    return centre + across * size * torch.complex(side * out * (1 - 0.6 * side * yaw), down)


def _arms(face: Parsing, hinges: list[Tensor], width: float) -> Tensor:
    ears = points(face, "jaw")[[0, -1]] + torch.tensor([-0.012 - 0.062j, 0.012 - 0.062j])
    arms = [
        torch.stack([hinge, ear])
        for hinge, ear, side in zip(hinges, ears, (-1, 1), strict=True)
        if side * (ear - hinge).real > 0
    ]
    return drawn(arms, width) * (
        1 - enlarged(face.of("background", "ears") + 0.8 * face.of("hair"))
    )


def _glass(lenses: Tensor, dark: bool) -> Layer:
    grid = places()
    rows = grid.imag[lenses > 0.5] if lenses.any() else grid.imag
    down = ramp(grid.imag, float(rows.min()), float(rows.max()))
    sheen = (torch.cos(26 * grid.real + 17 * grid.imag).relu() ** 3 * 0.6 + 0.4) * (1 - down) ** 1.5
    if not dark:
        return Layer.tint(lenses, (0.95, 0.96, 0.96)).under(
            Layer.paint(0.07 * lenses * sheen, (0.9, 0.95, 1.0))
        )
    shadow = Layer.tint(0.45 * soft(shifted(lenses, 0.014j), 0.014), SHADOW)
    return shadow.under(
        Layer.paint(lenses * (0.93 - 0.17 * down**2), (0.035, 0.035, 0.04)),
        Layer.paint(0.17 * lenses * sheen, (0.8, 0.86, 0.95)),
    )
