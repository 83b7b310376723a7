"""Numbers that say how much of something an aligned face shows. Lengths are shares of its side."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.attributes import areas
from ppe_core.attributes.directions import age_text
from ppe_core.parts.parser import Parsing

# CLIP's leaning to "old" rather than "young" is 0 at about this age, and grows this slowly.
MIDDLE_AGE, LEANING_A_YEAR = 48, 0.00088


@dataclass(frozen=True, eq=False)
class ParsedPicture:
    picture: Tensor
    """(1, 3, 256, 256) in [-1, 1]."""
    parsing: Parsing
    embed: Callable[[Tensor], Tensor]
    """CLIP's, for the few measures that need it."""


def mouth_width(face: ParsedPicture) -> float:
    lips = face.parsing.points("lips")
    return float((lips[0] - lips[6]).norm())


def mouth_lift(face: ParsedPicture) -> float:
    """Of its corners."""
    return float(face.parsing.points("mouth")[2, 1] - face.parsing.points("lips")[[0, 6], 1].mean())


def mouth_opening(face: ParsedPicture) -> float:
    mouth = face.parsing.points("mouth")
    return float(mouth[6, 1] - mouth[2, 1])


def eye_opening(face: ParsedPicture) -> float:
    lids = torch.stack([face.parsing.points(f"{side} eye")[:, 1] for side in ("left", "right")])
    return float(lids[:, 4:].mean() - lids[:, 1:3].mean())


def brow_height(face: ParsedPicture) -> float:
    """Of their inner ends."""
    points = face.parsing.points
    return float(
        sum(points(f"{s} eye")[3, 1] - points(f"{s} brow")[4, 1] for s in ("left", "right")) / 2
    )


def yaw(face: ParsedPicture) -> float:
    """Positive towards the viewer's right."""
    return float(face.parsing.nose_offset[0])


def pitch(face: ParsedPicture) -> float:
    """Positive downwards."""
    return float(face.parsing.nose_offset[1])


def age(face: ParsedPicture) -> float:
    """Roughly, in years."""
    leaning = float(face.embed(face.picture)[0] @ age_text())
    return MIDDLE_AGE + leaning / LEANING_A_YEAR


def beard(face: ParsedPicture) -> float:
    """The share of the jaw and the upper lip that has hair."""
    return _share(face.parsing.of("facial hair"), areas.beard_line(face.parsing))


def hairy(area: Callable[[Parsing, Parsing], Tensor], face: ParsedPicture) -> float:
    """The share of an area that has facial hair."""
    return _share(face.parsing.of("facial hair"), area(face.parsing, face.parsing))


def glasses(face: ParsedPicture) -> float:
    """The share of the picture that they cover."""
    return float(face.parsing.of("glasses").mean())


def lens_darkness(face: ParsedPicture) -> float:
    """Of the lighter lens, against the nose. It is 0 without glasses."""
    darkness = min(_darkness(face, areas.below_eye(face.parsing, s)) for s in ("left", "right"))
    return darkness * min(glasses(face) / 0.04, 1)


def _darkness(face: ParsedPicture, area: Tensor) -> float:
    grey = face.picture[0].mean(dim=0) / 2 + 0.5
    return 1 - _share(grey, area) / max(_share(grey, face.parsing.of("nose")), 0.02)


def _share(values: Tensor, area: Tensor) -> float:
    return float(torch.sum(values * area) / area.sum().clamp(min=1))
