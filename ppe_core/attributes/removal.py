"""Where a photo's detail shows what an edit takes off. Left there, it would be a ghost."""

import torch
from torch import Tensor

from ppe_core.attributes import areas, measures
from ppe_core.attributes.areas import EYES, grown
from ppe_core.attributes.measures import ParsedPicture

TINTED = 0.45


def glasses(face: ParsedPicture) -> Tensor:
    """The eyes' own detail stays, unless the lenses tint it."""
    parts = face.parsing
    beside = areas.temples(parts) * (1 - parts.of(*areas.FACE, "ears"))
    if measures.lens_darkness(face) > TINTED:
        return areas.sunglasses(parts, parts).maximum(beside)
    return (grown(parts.of("glasses"), 3) * (1 - grown(parts.of(*EYES), 3))).maximum(beside)


def facial_hair(face: ParsedPicture) -> Tensor:
    parts = face.parsing
    hair = torch.maximum(parts.of("facial hair"), areas.beard_line(parts))
    hair = hair.maximum(areas.throat(parts) * parts.of("hair"))
    return grown(hair, 5) * areas.sparing_the_mouth(parts)


def eyes(face: ParsedPicture) -> Tensor:
    return areas.eyes(face.parsing, face.parsing)


def earrings(face: ParsedPicture) -> Tensor:
    return areas.ear_lobes(face.parsing, face.parsing)


def eye_makeup(face: ParsedPicture) -> Tensor:
    return 0.6 * areas.eyelids(face.parsing, face.parsing) * (1 - face.parsing.of(*EYES))


def wrinkles(face: ParsedPicture) -> Tensor:
    """Away from the features and the outline, which the person is known by."""
    return 0.85 * (1 - grown(1 - face.parsing.of("skin", "neck"), 3))
