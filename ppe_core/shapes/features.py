"""The size and place of a face's features. An amount of 1 is plain to see, and -1 its opposite."""

import torch
from torch import Tensor

from ppe_core.parts.parser import Parsing
from ppe_core.shapes.fields import Field, added, falloff, oval, points, spline

SIDES = ("left", "right")


def _outline(face: Parsing, amount: float, shares: list[float], down: float = 0) -> Field:
    """`shares` is how much wider it gets, from the ear to the chin."""
    jaw = points(face, "jaw")
    weights = torch.tensor(shares + shares[-2::-1])
    outwards = (jaw - (jaw + jaw.flip(0)) / 2).real
    lowered = down * torch.linspace(-1, 1, len(jaw)).abs().neg().add(0.5).relu() * 2
    return spline(face, {"jaw": amount * (weights * outwards + 1j * lowered)}, 0.16)


def face_width(face: Parsing, amount: float) -> Field:
    shares = [0.04, 0.065, 0.09, 0.11, 0.12, 0.12, 0.11, 0.1, 0]
    return _outline(face, amount, shares, 0.005)


def jaw_width(face: Parsing, amount: float) -> Field:
    return _outline(face, amount, [0, 0.025, 0.07, 0.115, 0.14, 0.15, 0.15, 0.14, 0])


def jaw_angle(face: Parsing, amount: float) -> Field:
    return _outline(face, amount, [0, -0.01, 0, 0.07, 0.14, 0.15, 0.17, 0.2, 0], 0.008)


def forehead_height(face: Parsing, amount: float) -> Field:
    top = points(face, "forehead")[2] - 0.04j
    return lambda places: -0.04j * amount * oval(places, top, 0.36, 0.19, 0.2)


def chin_width(face: Parsing, amount: float) -> Field:
    return _outline(face, amount, [0, 0, 0, 0.02, 0.07, 0.17, 0.3, 0.34, 0], -0.006)


def chin_length(face: Parsing, amount: float) -> Field:
    return _outline(face, amount, [0] * 9, 0.034)


def beard_length(face: Parsing, amount: float) -> Field:
    chin, lip = points(face, "jaw")[8], points(face, "lips")[9]

    def field(places: Tensor) -> Tensor:
        below = 1 - falloff((places - lip).imag, 0.01, float((chin - lip).imag) + 0.05)
        return 0.12j * amount * below * oval(places, chin, 0.27, 0.4, 0.3)

    return field


def cheekbones(face: Parsing, amount: float) -> Field:
    return _outline(face, amount, [0.04, 0.04, -0.01, -0.085, -0.1, -0.07, -0.03, 0, 0])


def _nose(face: Parsing, wider: float, longer: float) -> Field:
    nose = points(face, "nose")
    centre, half = (nose[4] + nose[6] + nose[3]) / 3, float((nose[6] - nose[4]).abs()) / 2

    def field(places: Tensor) -> Tensor:
        across = (places - centre).real * oval(places, centre - 0.02j, 2 * half, 0.11, 0.55)
        below = (places - centre).imag > 0
        down = torch.where(
            below,
            oval(places, centre, 2 * half, 0.075, 0.3),
            oval(places, centre, 2 * half, 0.15, 0.2),
        )
        return wider * across + 1j * longer * down

    return field


def nose_size(face: Parsing, amount: float) -> Field:
    return _nose(face, 0.22 * amount, 0.011 * amount)


def nose_width(face: Parsing, amount: float) -> Field:
    return _nose(face, 0.25 * amount, 0)


def nose_length(face: Parsing, amount: float) -> Field:
    return _nose(face, 0.05 * amount, 0.021 * amount)


def lip_fullness(face: Parsing, amount: float) -> Field:
    lips, mouth = points(face, "lips"), points(face, "mouth")
    upper, lower = (mouth[2] - lips[3]).imag, (lips[9] - mouth[6]).imag
    # Thin lips gain as much as full ones, and can lose only what they have.
    upper, lower = (0.45 * t if amount < 0 else 0.0095 + 0.2 * t for t in (upper, lower))
    bow = torch.tensor([0, 0.7, 1, 0.9, 1, 0.7])
    return spline(face, {"lips": 1j * amount * torch.cat([-upper * bow, lower * bow])}, 0.06)


def mouth_width(face: Parsing, amount: float) -> Field:
    centre = points(face, "lips").mean()
    shifts = {g: 0.16 * amount * (points(face, g) - centre).real for g in ("lips", "mouth")}
    return spline(face, shifts, 0.09)


def mouth_corners(face: Parsing, amount: float) -> Field:
    """Up."""
    lips = points(face, "lips")
    centre, half = (lips[0] + lips[6]) / 2, float((lips[6] - lips[0]).abs()) / 2

    def field(places: Tensor) -> Tensor:
        curve = ((places - centre).real / half).square().clamp(max=1.3) - 0.3
        return -0.018j * amount * curve * oval(places, centre, 2 * half, 0.085, 0.4)

    return field


def jaw_drop(face: Parsing, amount: float) -> Field:
    mouth = points(face, "mouth")
    gap = max(float((mouth[6] - mouth[2]).imag), 0.012)

    def field(places: Tensor) -> Tensor:
        below = 1 - falloff((places - mouth[2]).imag, 0.3 * gap, gap)
        # Towards the corners the lips stay together, and the cheeks stretch instead.
        gentle = 1 - falloff((places - mouth[2]).imag, -0.03, 0.1)
        parted = oval((places - mouth[2]).real + 0j, 0 * mouth[2], 0.105, 1, 0.1)
        return (
            0.021j
            * amount
            * gentle.lerp(below, parted)
            * oval(places, mouth[6] + 0.07j, 0.24, 0.27)
        )

    return field


def smirk(face: Parsing, amount: float) -> Field:
    corner = points(face, "lips")[6]
    return lambda places: (0.01 - 0.024j) * amount * oval(places, corner, 0.13, 0.11, 0.1)


def eye_spacing(face: Parsing, amount: float) -> Field:
    eyes = {f"{side} eye": 0.012 * amount * sign for side, sign in zip(SIDES, (-1, 1), strict=True)}
    return spline(face, {eye: torch.full((6,), shift) for eye, shift in eyes.items()}, 0.09)


def eye_size(face: Parsing, amount: float) -> Field:
    return _eyes(face, 0.14 * amount, 0.3 * amount)


def eye_opening(face: Parsing, amount: float) -> Field:
    return _eyes(face, 0, 0.36 * amount)


def _eyes(face: Parsing, wider: float, taller: float) -> Field:
    def around(centre: Tensor) -> Field:
        def field(places: Tensor) -> Tensor:
            offsets = places - centre
            scaled = torch.complex(wider * offsets.real, taller * offsets.imag)
            return scaled * oval(places, centre, 0.105, 0.06, 0.35)

        return field

    return added([around(points(face, f"{side} eye").mean()) for side in SIDES])


def _brows(face: Parsing, lifts: list[float], inwards: float = 0) -> Field:
    """`lifts` go from the outer end to the inner one."""
    inner = torch.linspace(0, 1, 5) * inwards
    shifts = {
        f"{side} brow": sign * inner - 1j * torch.tensor(lifts)
        for side, sign in zip(SIDES, (1, -1), strict=True)
    }
    return spline(face, shifts, 0.11, free="forehead")


def brow_height(face: Parsing, amount: float) -> Field:
    return _brows(face, [amount * lift for lift in (0.015, 0.022, 0.027, 0.027, 0.025)])


def brow_arch(face: Parsing, amount: float) -> Field:
    return _brows(face, [amount * lift for lift in (0.004, 0.019, 0.017, 0.005, -0.002)])


def brow_slant(face: Parsing, amount: float) -> Field:
    """The inner ends go up, as in sorrow, or down, as in anger. Either way they draw together."""
    lifts = [amount * lift for lift in (-0.008, -0.006, 0.002, 0.016, 0.03)]
    return _brows(face, lifts, 0.007 * abs(amount))


def brow_thickness(face: Parsing, amount: float) -> Field:
    def of(side: str) -> Field:
        # The landmarks are on the upper edge.
        line = points(face, f"{side} brow") + 0.01j
        powers = torch.vander(line.real - line.real.mean(), 3)
        curve = torch.linalg.lstsq(powers, line.imag[:, None]).solution[:, 0]
        half = float(line.real.max() - line.real.min()) / 2

        def field(places: Tensor) -> Tensor:
            x = places.real - (line.real.max() + line.real.min()) / 2
            along = (places.real - line.real.mean()).clamp(-1.2 * half, 1.2 * half)
            y = places.imag - (curve[0] * along**2 + curve[1] * along + curve[2])
            weights = oval(x + 0j, 0 * line[0], 1.6 * half, 1, 0.7)
            return 0.5j * amount * y * weights * oval(y + 0j, 0 * line[0], 0.045, 1, 0.2)

        return field

    return added([of(side) for side in SIDES])
