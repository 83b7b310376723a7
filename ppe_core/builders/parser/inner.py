"""Adds the brows, eyes, nose and mouth to the outer labels, from the mesh and the colours."""

import torch
from torch import Tensor

from ppe_core.builders.parser.polygons import area, grown, irises, shrunk
from ppe_core.builders.parser.sam import mask_of
from ppe_core.builders.parser.seeds import Tags
from ppe_core.parts.classes import OUTER_PARTS, PARTS

# The distance between the lids, as a share of the eye's width, below which the eye is shut.
SHUT = 0.12
# Lenses with less than this share of the nose's brightness hide the eyes.
DARK_LENS = 0.4
_LIDS_AND_CORNERS = {"left eye": (159, 145, 33, 133), "right eye": (386, 374, 263, 362)}


def with_inner_parts(outer: Tensor, picture: Tensor, mesh: Tensor, tags: Tags) -> Tensor:
    """uint8 (SIZE, SIZE) indices of PARTS. The picture is (3, SIZE, SIZE), in [0, 1]."""
    labels = torch.tensor([PARTS.index(p) for p in OUTER_PARTS], dtype=torch.uint8)[outer.long()]
    if not mesh.any():
        return labels

    def paint(part: str, where: Tensor) -> None:
        labels[where] = PARTS.index(part)

    face = mask_of(outer, ("skin", "facial hair"))
    glasses = mask_of(outer, ("glasses",))
    brightness, nose = picture.mean(dim=0), area(mesh, "nose")
    dark = brightness[area(mesh, "lenses")].median() < DARK_LENS * brightness[nose].median()
    lenses = glasses & ~(dark | bool(tags["sunglasses"]))
    seen = face | lenses
    paint("nose", nose & face)
    # The rim of a pair of glasses is often just where a brow would be.
    for brow in ("left brow", "right brow"):
        paint(brow, _brow(picture, area(mesh, brow)) & (face | shrunk(lenses, 5)))
    for eye, points in _LIDS_AND_CORNERS.items():
        upper, lower, outer_corner, inner_corner = mesh[list(points)]
        if (upper - lower).norm() > SHUT * (outer_corner - inner_corner).norm():
            opening = area(mesh, eye) & seen
            paint(eye, opening)
            paint("irises", opening & irises(mesh))
    mouth = area(mesh, "mouth")
    lips = area(mesh, "lips") & ~mouth
    paint("lips", lips & face)
    paint("mouth", mouth & face)
    paint("teeth", _teeth(picture, mouth, lips) & face)
    return labels


def _brow(picture: Tensor, outline: Tensor) -> Tensor:
    """The mesh's outline, moved by up to two pixels to where a dark brow's edge is."""
    grey, core, near = picture.mean(dim=0), shrunk(outline, 1), grown(outline, 2)
    if not core.any():
        return outline
    hair, skin = grey[core].median(), grey[grown(outline, 4) & ~near].median()
    if hair > 0.8 * skin:
        return outline
    return shrunk(outline, 2) | (near & (grey < hair.lerp(skin, 0.55)))


def _teeth(picture: Tensor, mouth: Tensor, lips: Tensor) -> Tensor:
    """Teeth are less red than the lips, and not dark. The mesh's inner edge may cut across them."""
    if not lips.any() or not shrunk(mouth, 1).any():
        return torch.zeros_like(mouth)
    red, green, _ = picture + 0.02
    paleness = green / red
    lip = paleness[lips].median()
    threshold = lip.lerp(paleness[mouth].quantile(0.9), 0.4).clamp(min=lip + 0.08)
    bright = green > 0.5 * green[mouth].quantile(0.95).maximum(green[lips].median())
    return grown(mouth, 1) & (paleness > threshold) & bright
