"""Looks for what an edit should not have done: a smear, another person or skin, a made-up scene.

DINOv2 is the judge of smears: a patch that is like none of the picture before, and like none of
any generated head, is probably one.
"""

from collections.abc import Iterator

import numpy as np
import torch
from skimage import color
from torch import Tensor

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.editing.faults import WEAKER, Fault
from ppe_core.editing.models import Models
from ppe_core.editing.steps import Steps
from ppe_core.editing.surface import Surface
from ppe_core.networks.dino import PATCH, load_dino
from ppe_core.networks.generators.base import resize
from ppe_core.parts.matting import blur
from ppe_core.parts.prototypes import descriptors, nearest_prototypes
from ppe_core.photos.frames import face_oval

PATCHES, WORST = 18, 6
# In 1 - cosine, for the worst few patches. New hair is allowed to be newer.
SMEAR, SMEAR_WITH_NEW_HAIR = 0.21, 0.35
# Likewise for the mean over the face.
OTHER_PERSON = 0.25
# In CIE76, and as the strongest change in a picture from -1 to 1.
OTHER_SKIN, INVISIBLE = 6, 0.11
# In frames.
MAX_GUESSED = {"background": 0.03, "clothes": 0.015}
_ABOUT_SKIN = ("skin", "tan", "pale", "complexion", "blush", "cheek", "freckle", "makeup")


def damage(
    surface: Surface, steps: Steps, before: ParsedPicture, after: ParsedPicture
) -> Iterator[Fault]:
    if invisible(before.picture, after.picture):
        return
    restylings = surface.layers(steps)[-1].restylings if surface.restyles(steps[-1:]) else ()
    old, new = (_patches(surface.models, each.picture) for each in (before, after))
    unseen = 1 - (new @ old.flatten(0, 1).T).amax(dim=2)
    odd = unseen.minimum(1 - nearest_prototypes(new)).flatten().topk(WORST).values.mean()
    if odd > (SMEAR_WITH_NEW_HAIR if restylings else SMEAR):
        yield Fault("Part of the change may look smeared or painted on.", WEAKER)
    if unseen[face_oval(PATCHES)[0, 0] > 0].mean() > OTHER_PERSON:
        yield Fault("The face may no longer look like the same person.", WEAKER)
    asked = any(word in term.phrase for term in steps[-1].terms for word in _ABOUT_SKIN)
    if not asked and _skin_change(before, after) > OTHER_SKIN:
        yield Fault("The skin's tone has changed too.", WEAKER)
    for name, most in MAX_GUESSED.items():
        if sum(each.guessed.get(name, 0) for each in restylings) > most:
            yield Fault(f"The hair hid much of the {name}, which had to be made up.")


def invisible(before: Tensor, after: Tensor) -> bool:
    """For two (1, 3, 256, 256) pictures."""
    change = blur((after - before)[0], 1).abs().amax(dim=0)
    return bool(change.flatten().topk(100).values.mean() < INVISIBLE)


@torch.no_grad()
def _patches(models: Models, picture: Tensor) -> Tensor:
    def describe() -> Tensor:
        dino = load_dino(models.generator.device, models.progress)
        return descriptors(dino.features(resize(picture, PATCHES * PATCH)))

    return models.cache.get("pixels", ("patches", picture), describe)


def _skin_change(before: ParsedPicture, after: ParsedPicture) -> float:
    skin = before.parsing.of("skin") * after.parsing.of("skin") > 0.8
    if not skin.any():
        return 0.0
    medians = (face.picture[0][:, skin].median(dim=1).values / 2 + 0.5 for face in (before, after))
    first, second = (color.rgb2lab(median.numpy()) for median in medians)
    return float(np.linalg.norm(first - second))
