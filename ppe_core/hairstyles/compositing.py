"""Takes a person's hair off, and lays a donor's on."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ppe_core.hairstyles.ground import behind_hair, ground_of, missed_hair
from ppe_core.hairstyles.inpainting import smooth_fill
from ppe_core.hairstyles.scene import FLOOR, Head, Scene
from ppe_core.hairstyles.skin import lent_skin, one_pair_of_ears
from ppe_core.parts.matting import ramp

# In shares of the frame: how far stray strands are wiped from a busy ground and from a plain one.
STRANDS = (0.016, 0.085)


@dataclass(frozen=True, eq=False)
class Composite:
    picture: Tensor
    share: Tensor
    """How much of each pixel is new."""
    guessed: dict[str, float]
    """The area of busy "background" and of "clothes" that was made up and shows, in frames."""


def restyled(
    scene: Scene, own: Head, donor: Head, colour: Tensor | None, behind: Tensor | None = None
) -> Composite:
    """The donor's hair gets the mean RGB `colour`. `behind` saves filling in what the old hid."""
    if behind is None:
        own = replace(own, hair=own.hair.maximum(missed_hair(scene, own)))
    own, donor, lost = one_pair_of_ears(scene, own, donor)
    going = (own.hair * (1 - own.ears) + lost).clamp(max=1)
    busy, smooth = ground_of(scene, own, going)
    # On a plain ground a strand shows and a patch does not. On a busy one it is the reverse.
    reach = STRANDS[1] + (STRANDS[0] - STRANDS[1]) * busy.maximum(own.clothes)
    strays = 1 - ramp(scene.distance(going) / reach, 0.6, 1)
    hole = ramp(going, 0.02, 0.2).maximum(strays * (1 - own.skin - own.ears).relu())
    body = torch.zeros_like(hole)
    if behind is None:
        behind, body = behind_hair(scene, own, donor, hole)
        behind = behind.lerp(smooth, (1 - busy) * (1 - body))
    skin, shown = lent_skin(scene, own, donor, hole)
    hair = _unmixed(donor)
    hair = hair if colour is None else coloured(hair, donor.hair > 0.9, colour)
    picture = own.picture.lerp(behind, hole).lerp(skin, shown).lerp(hair, donor.hair)
    bare = (1 - shown) * (1 - donor.hair)
    guessed = {
        name: float((going * bare * where).sum()) / scene.side**2
        for name, where in (("background", busy * (1 - body)), ("clothes", body))
    }
    return Composite(picture, 1 - (1 - hole) * bare, guessed)


def coloured(picture: Tensor, inside: Tensor, colour: Tensor, floor: float = FLOOR) -> Tensor:
    """So that its mean over the booleans `inside` is that RGB."""
    if not inside.any():
        return picture
    gain = (colour + floor) / (picture[:, inside].mean(dim=1) + floor)
    return ((picture + floor) * gain[:, None, None] - floor).clamp(0, 1)


def _unmixed(head: Head) -> Tensor:
    """With the ground taken out of the strands at the edge, where it would be a halo."""
    inside = smooth_fill(head.picture, head.hair**6 + 1e-6)
    outside = smooth_fill(head.picture, (1 - head.hair) ** 6 + 1e-6)
    return head.picture.addcmul(inside - outside, 1 - head.hair).clamp(0, 1)
