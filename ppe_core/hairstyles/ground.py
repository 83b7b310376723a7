"""Makes up the background and the clothes that hair hid."""

import torch
from skimage.morphology import convex_hull_image
from torch import Tensor

from ppe_core.hairstyles.inpainting import inpaint, scaled_to, smooth_fill
from ppe_core.hairstyles.scene import Head, Scene
from ppe_core.parts.matting import ramp

# The ground's own contrast, from plain to busy.
BUSY = (0.012, 0.028)


def missed_hair(scene: Scene, own: Head) -> Tensor:
    """Locks that the parser took for background: near the hair, and far more like it in colour."""
    distance, missed = scene.distance(own.hair), torch.zeros_like(own.hair)
    if not (sure := own.hair > 0.9).any():
        return missed
    unlike_hair = (own.picture - own.picture[:, sure].mean(dim=1)[:, None, None]).norm(dim=0)
    for side in (scene.places.real < 0.5, scene.places.real >= 0.5):
        ground = side & (own.background > 0.5) & (distance < 0.2)
        if (seen := own.picture[:, ground & (distance > 0.02)][:, ::5]).numel():
            unlike_ground = (own.picture - seen.median(dim=1).values[:, None, None]).norm(dim=0)
            missed += (
                ground
                * (distance < 0.05)
                * (unlike_ground > 0.3)
                * (unlike_hair < 0.6 * unlike_ground)
            )
    return missed


def ground_of(scene: Scene, own: Head, going: Tensor) -> tuple[Tensor, Tensor]:
    """How busy the background is on each side, from 0 to 1, and its colour without the strands."""
    ground = (own.background > 0.8) & (scene.distance(going + own.skin) > 0.02)
    level = smooth_fill(own.picture, ground + 1e-9, 64)
    detail = (scene.blurred(own.picture, 0.008) - level).abs().mean(dim=0)
    left = ramp(-scene.places.real, -0.6, -0.4)
    near = ground & (scene.distance(going) < 0.2)
    sides = (detail[near & side][::5] for side in (left > 0.5, left <= 0.5))
    first, second = (ramp(d.quantile(0.7), *BUSY) if len(d) else torch.zeros(()) for d in sides)
    plain = ground * (detail < BUSY[1]) + 1e-9 * (1 - own.skin)
    return first * left + second * (1 - left), smooth_fill(own.picture, plain, 96)


def behind_hair(scene: Scene, own: Head, donor: Head, hole: Tensor) -> tuple[Tensor, Tensor]:
    """The background and the clothes, where hair hid them, and where the clothes are."""
    clear, heights = (hole < 0.05).float(), scene.places.imag
    wanted = (hole > 0) * (donor.hair < 0.98) * (donor.skin < 0.98)
    # The donor's shoulders have a natural slope. Below the frame there is only the hull.
    seen = (own.clothes + own.skin > 0.5) & (hole < 0.5) & (heights > 0.85)
    hull = _hull(seen | ((donor.clothes + donor.skin > 0.5) & (heights > 0.97) & (heights <= 1)))
    body = (hull * ramp(heights, 0.95, 1.02)).maximum(donor.clothes)
    ground = clear * (own.background > 0.8) * (1 - scene.near(own.skin + own.ears, 0.012))
    cloth = clear * (own.clothes > 0.8)
    # Bare shoulders.
    skin = clear * (own.bare > 0.8) * (heights > 1)
    if skin.sum() > max(2 * float(cloth.sum()), 0.01 * scene.side**2):
        cloth = cloth + skin
    # The edge of what is seen stays where it is.
    body = torch.maximum(body * (1 - scene.near(ground, 0.04)), scene.near(cloth, 0.025))
    # A body goes on down: it does not float.
    body = body.minimum((body + own.skin).flip(0).cummin(dim=0).values.flip(0)).maximum(cloth)
    body = ramp(scene.blurred(body[None], 0.035)[0], 0.44, 0.56)
    layers = [
        inpaint(own.picture, known, wanted * area)
        if known.sum() > (0.04 * scene.side) ** 2 and (wanted * area).any()
        else _plain(donor.picture, stand_in)
        for known, area, stand_in in (
            (ground, 1 - body, donor.background),
            (cloth, body, donor.clothes),
        )
    ]
    return layers[0].lerp(layers[1], body), body


def _plain(picture: Tensor, part: Tensor) -> Tensor:
    """The donor's own, without its colour, where the person's picture shows none to copy."""
    filled = smooth_fill(picture, part**4 + 1e-6).lerp(picture, part**4)
    return filled.lerp(0.6 * filled.mean(dim=0, keepdim=True), 0.85)


def _hull(mask: Tensor) -> Tensor:
    small = (scaled_to(mask[None].float(), (96, 96))[0] > 0.5).numpy()
    hull = convex_hull_image(small) if small.any() else small
    return scaled_to(torch.from_numpy(hull).float()[None], mask.shape)[0]
