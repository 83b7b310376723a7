"""Tells one person's pixels from their neighbours'."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from skimage.segmentation import watershed
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.classes import OUTER_PARTS
from ppe_core.photos.frames import Frame

SIZE = 192
FACE_CENTRE = 0.5 + 0.55j
# Distances from it, in the frame's sides. Within the first is this face, skin within the second is
# this person's if it is joined to the face, and another face's middle lies beyond the third.
SURELY_OWN, OWN_SKIN, OTHER_FACE = 0.2, 0.36, 0.48
# In the frame's sides too: skin that is narrower than this is no face.
NARROWEST_FACE = 0.1
HEAD_START = 0.2
# A gap this wide, beside this share of the upper head, parts two people.
GAP, MIN_ROWS = 0.02, 0.1
HEAD_CENTRE, HEAD_RADIUS = 0.5 + 0.45j, 0.38
_FACE = [OUTER_PARTS.index(part) for part in ("skin", "facial hair", "glasses")]
_HEADWEAR = [OUTER_PARTS.index(part) for part in ("hair", "hat")]
_EARS, _NECK = OUTER_PARTS.index("ears"), OUTER_PARTS.index("neck")
_OWN, _OTHER = 1, 2


def own_share(
    probabilities: Tensor, shares: Tensor, alone: bool, other_faces: Tensor | None = None
) -> Tensor:
    """(h, w): 1 on the person whose frame it is, and 0 on others.

    `probabilities` is (len(OUTER_PARTS), h, w), `shares` each pixel's complex place in the frame,
    and `other_faces` (h, w) is 1 on those known already. Each face floods the head that it is
    joined to, and then the body. Two floods meet half-way, unless the detector saw this face
    `alone`: a blurred or half-hidden neighbour is behind, so this one has a start.
    """
    height, width = shares.shape
    shape = [max(2, round(side * SIZE / max(height, width))) for side in (height, width)]

    def small(maps: Tensor) -> NDArray[np.float32]:
        return functional.interpolate(maps[None], shape, mode="bilinear")[0].numpy()

    parts, (distance,) = small(probabilities), small((shares - FACE_CENTRE).abs()[None])
    pixel = float((shares[0, 1] - shares[0, 0]).abs()) * width / shape[1]
    face, headwear = parts[_FACE].sum(axis=0), parts[_HEADWEAR].sum(axis=0)
    owners = _face_owners(face > 0.5, distance, pixel)
    if other_faces is not None:
        owners[(small(other_faces[None])[0] > 0.5) & (owners == 0)] = _OTHER

    # The neck joins hair that shows behind it, but arms are taken for necks too.
    head = face + headwear + parts[_EARS] + parts[_NECK] * (distance < OTHER_FACE) > 0.3
    if alone:
        steps, free = math.ceil(HEAD_START / pixel), head & (owners == 0)
        owners[ndimage.binary_dilation(owners == _OWN, iterations=steps, mask=free)] = _OWN
    else:
        owners[(small((shares - HEAD_CENTRE).abs()[None])[0] < HEAD_RADIUS) & (owners == 0)] = _OWN
    owners = watershed(np.zeros(shape), owners, mask=head | (owners > 0))
    owners[
        (owners == 0) & (headwear > 0.15) & ~ndimage.binary_dilation(owners > 0, iterations=3)
    ] = _OTHER
    person = parts[0] < 0.7
    owners = watershed(np.zeros(shape), owners, mask=person | (owners > 0))
    owners[person & (owners == 0)] = _OTHER
    # The faint fringe round a person goes with whoever is nearest.
    nearest = ndimage.distance_transform_edt(
        owners == 0, return_distances=False, return_indices=True
    )
    own = torch.from_numpy(owners[tuple(nearest)] == _OWN).float()
    return functional.interpolate(own[None, None], (height, width), mode="bilinear")[0, 0]


def other_heads(frames: list[Frame], own: Frame, places: Tensor) -> Tensor:
    """1 at those places that are on one of these heads, and nearer to it than to the own one."""
    nearest = torch.full(places.shape, HEAD_RADIUS).minimum(
        (own.from_photo(places) - HEAD_CENTRE).abs()
    )
    found = torch.zeros(places.shape)
    for frame in frames:
        found[(frame.from_photo(places) - HEAD_CENTRE).abs() < nearest] = 1
    return found


def apart_at_the_edge(probabilities: Tensor) -> Tensor:
    """For an aligned face: 1 on hair and skin at the side that background parts from the head."""
    size, head = probabilities.shape[-1], probabilities[_FACE + _HEADWEAR].sum(dim=0) > 0.5
    places, found = (torch.arange(size) + 0.5) / size - 0.5, torch.zeros(size, size)
    for side in (-1, 1):
        gaps = (probabilities[0] > 0.5) & (side * places > 0)
        passed = gaps.cumsum(dim=1) if side > 0 else gaps.flip(1).cumsum(dim=1).flip(1)
        beyond = (head & (passed > GAP * size))[size // 5 : 3 * size // 5]
        # Lower down the two heads may touch, so the gap is carried on straight.
        if (rows := beyond[:, -2 if side > 0 else 1]).float().mean() > MIN_ROWS:
            inner = (side * places).expand_as(beyond)[beyond & rows[:, None]].quantile(0.03)
            found[head & (side * places > inner.clamp(min=HEAD_RADIUS))] = 1
    return found


def _face_owners(
    face: NDArray[np.bool_], distance: NDArray[np.float32], pixel: float
) -> NDArray[np.int_]:
    owners = np.where(distance < SURELY_OWN, _OWN, 0)
    # Eroded, so that two faces which touch come apart.
    depth = ndimage.distance_transform_edt(face) * pixel
    cores, count = ndimage.label(depth > NARROWEST_FACE / 2)
    for core in (cores == index + 1 for index in range(count)):
        if distance[core].min() < SURELY_OWN:
            owners[core & (distance < OWN_SKIN)] = _OWN
            # Cheek to cheek, they stay joined.
            owners[core & (distance > 1.3 * OTHER_FACE) & (depth > NARROWEST_FACE)] = _OTHER
        elif distance[core].mean() > OTHER_FACE:
            owners[core] = _OTHER
    return owners
