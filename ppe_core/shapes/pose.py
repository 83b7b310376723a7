"""Turns the head and the eyes. Positive is to the viewer's right, or down."""

import cmath

import torch
from torch import Tensor

from ppe_core.parts.classes import LANDMARKS
from ppe_core.parts.parser import Parsing
from ppe_core.shapes.fields import Field, added, falloff, oval, points, thin_plate

# How far the tip of the nose moves, and the head's roll in radians.
TURN, NOD, TILT = 0.135, 0.085, 0.2
# How far each landmark moves with the nose as generated heads turn, for one side of each group.
# The outline moves more than theirs, as a warp cannot hide the far cheek.
_DEPTHS = {
    "jaw": (0.15, 0.17, 0.2, 0.25, 0.32, 0.41, 0.53, 0.63, 0.66),
    "forehead": (0.3, 0.5, 0.7),
    "brow": (0.47, 0.56, 0.64, 0.72, 0.76),
    "eye": (0.55, 0.59, 0.62, 0.64, 0.62, 0.59),
    "nose": (0.78, 0.88, 0.97, 1, 0.73, 0.87, 0.73),
    "lips": (0.6, 0.68, 0.79, 0.81, 0.79, 0.68, 0.6, 0.66, 0.74, 0.76, 0.74, 0.66),
}
# From between the ears: the crown, the temples and the neck, which stay.
_STILL = torch.tensor([-0.6j, -0.3 - 0.42j, 0.3 - 0.42j, -0.39 - 0.15j, 0.39 - 0.15j, 0.55j])
_STILL = torch.cat([_STILL, torch.tensor([-0.39 + 0.2j, 0.39 + 0.2j, -0.22 + 0.45j, 0.22 + 0.45j])])


def _swing(face: Parsing, shift: complex) -> Field:
    """Each place moves by its depth in front of the ears."""
    jaw = points(face, "jaw")
    centre = (jaw[0] + jaw[-1]) / 2
    starts, depths = [centre + _STILL], [0.0] * len(_STILL)
    for group in LANDMARKS:
        if own := _DEPTHS.get(group.split()[-1]):
            starts.append(points(face, group))
            depths += own if len(own) == len(starts[-1]) else own + own[-2::-1]
    depth = thin_plate(torch.cat(starts), torch.tensor(depths) + 0j)

    def field(places: Tensor) -> Tensor:
        head = oval(places, centre, 0.46, 0.66, 0.7)
        return shift * depth(places, head).real.relu()

    return field


def turn(face: Parsing, amount: float) -> Field:
    return _swing(face, complex(TURN * amount))


def nod(face: Parsing, amount: float) -> Field:
    return _swing(face, 1j * NOD * amount)


def tilt(face: Parsing, amount: float) -> Field:
    chin = points(face, "jaw")[8]

    def field(places: Tensor) -> Tensor:
        head = oval(places, chin - 0.48j, 0.78, 0.9, 0.55) * falloff(
            (places - chin).imag, -0.08, 0.2
        )
        return (places - chin + 0.2j) * (cmath.exp(1j * TILT * amount) - 1) * head

    return field


def _gaze(face: Parsing, shift: complex) -> Field:
    def of(side: str) -> Field:
        eye = points(face, f"{side} eye")
        half = float((eye[3] - eye[0]).abs()) / 2
        return lambda places: shift * half * oval(places, eye.mean(), 1.3 * half, 0.9 * half, 0.35)

    return added([of("left"), of("right")])


def gaze_across(face: Parsing, amount: float) -> Field:
    return _gaze(face, complex(0.42 * amount))


def gaze_down(face: Parsing, amount: float) -> Field:
    return _gaze(face, 0.16j * amount)
