"""Where a step may change the picture: in its painted region, and not on what it says to keep."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.attributes import areas
from ppe_core.editing.painted import region_mask
from ppe_core.editing.steps import Step
from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.parts.matting import blur
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.words import words_of

_PARTS = {
    "hair hairstyle haircut bangs fringe": ("hair",),
    "eye eyes gaze eyeliner": areas.EYES,
    "brows eyebrows": areas.BROWS,
    "nose": ("nose",),
    "mouth lips teeth smile lipstick": areas.MOUTH,
    "beard stubble goatee": ("facial hair",),
    "glasses sunglasses specs": ("glasses",),
    "hat cap": ("hat",),
    "ears": ("ears",),
    "clothes shirt": ("clothes",),
    "background": ("background",),
}
MARGIN = 3


def kept_area(step: Step, face: Parsing) -> Tensor:
    """(256, 256) booleans as 0 and 1."""
    words = {word for term in step.reading.kept for word in words_of(term.phrase)}
    # "Keep the hair colour" is not about where the hair is.
    if words & {"colour", "color", "length"}:
        words -= {"hair"}
    parts = [part for names, each in _PARTS.items() if words & set(names.split()) for part in each]
    area = face.of(*parts)
    if words & {"moustache", "mustache"}:
        area = area + areas.upper_lip(face)
    return areas.grown(area, MARGIN) if area.any() else area


def allowed_area(step: Step, face: Parsing) -> Tensor:
    """(256, 256) from 0 to 1."""
    allowed = torch.ones(PREVIEW_SIZE, PREVIEW_SIZE)
    if step.reading.kept:
        allowed -= (2 * blur(kept_area(step, face)[None], MARGIN)[0]).clamp(max=1)
    if step.region is None:
        return allowed
    region = region_mask(step.region)[None, None]
    # Eroded, so that enlarging it again stays inside the painted cells.
    cells = functional.interpolate((region > 0).float(), PREVIEW_SIZE)[0]
    return allowed * resize(region, PREVIEW_SIZE)[0, 0] * (2 * blur(cells, 3)[0] - 1.2).relu() / 0.8
