"""Lends a person the donor's forehead, ears and neck, where their own were under hair."""

from dataclasses import replace

import torch
from torch import Tensor

from ppe_core.hairstyles.inpainting import smooth_fill
from ppe_core.hairstyles.scene import FLOOR, Head, Scene
from ppe_core.parts.matting import blur, ramp
from ppe_core.shapes.fields import oval

# How far hair shades the skin, in shares of the frame.
SHADOW = 0.06
# An ear that shows less than this share of the donor's was partly hidden, and is replaced.
WHOLE_EAR = 0.95
# Hair over this share of the forehead is bangs.
WISPY = 0.15


def one_pair_of_ears(scene: Scene, own: Head, donor: Head) -> tuple[Head, Head, Tensor]:
    """On each side the person's, or else the donor's. The third is what the person loses."""
    kept, lost, lent = (torch.zeros_like(own.ears) for _ in range(3))
    for side in (scene.places.real < 0.5, scene.places.real >= 0.5):
        ear = own.ears * side
        # Hair that hangs below an ear has probably covered some of it.
        hanging = (own.hair * side * scene.near(ear, 0.06) * (scene.places.imag > 0.6)).sum()
        least = (WHOLE_EAR if hanging > 0.3 * ear.sum() else 0.75) * (donor.ears * side).sum()
        if ear.sum() >= least and (ear * donor.hair).sum() <= 0.5 * ear.sum():
            # Its dark hollow passes for hair.
            closed = scene.distance(1 - scene.near(ear, 0.04, 0.1)) > 0.041
            # Among hair, the donor's ear fills what would be a gap.
            lent += donor.ears * side * scene.near(donor.hair * (scene.places.imag > 0.55), 0.07)
            kept += ear.maximum(scene.blurred(closed[None].float(), 0.008)[0])
        else:
            lost, lent = lost + ear, lent + donor.ears * side
    return replace(own, ears=kept), replace(donor, ears=lent), lost


def lent_skin(scene: Scene, own: Head, donor: Head, hole: Tensor) -> tuple[Tensor, Tensor]:
    """The donor's skin in the person's tone, and where it shows."""
    changed = own.hair * (1 - donor.hair) + donor.hair * (1 - own.hair)
    shaded = scene.near(torch.maximum(own.hair, changed), SHADOW, 0.65)
    # Bangs leave wisps that no matte finds, so then all of the forehead goes.
    forehead = oval(scene.places, torch.tensor(0.5 + 0.33j), 0.2, 0.09)
    if (own.hair * forehead).sum() > WISPY * forehead.sum():
        shaded = shaded.maximum(ramp(-scene.places.imag, -0.45, -0.41))
    skin, plain = _toned(scene, own, donor, shaded)
    spared = scene.near(own.features * (1 - own.hair), 0.016)
    on_skin = shaded * own.skin * (1 - spared)
    crown = ramp(-scene.places.imag, -0.45, -0.38) * (1 - own.skin - own.ears).relu()
    free = torch.maximum(hole * (1 - own.ears), crown)
    head = (donor.skin + donor.hair).clamp(max=1)
    # Under a hairline there is skin, and not the background.
    under = ramp(scene.blurred((donor.skin + donor.ears)[None], 0.02)[0], 0.1, 0.4)
    under = under * (1 - donor.background - donor.clothes).relu() ** 2
    # Hair may have lain between an ear and the head.
    joined = scene.distance(1 - scene.near(own.ears + own.skin + donor.skin, 0.035, 0.1)) > 0.034
    bridge = scene.blurred(joined[None] * scene.near(own.ears, 0.05), 0.008)[0] * hole
    skin = skin.lerp(0.85 * plain, bridge * (1 - head - donor.ears).relu())
    under = under.maximum(bridge)
    shown = torch.maximum(on_skin * head, free * donor.skin.maximum(under))
    ears = donor.ears * (1 - own.ears) * (1 - own.skin * (1 - hole))
    return skin, shown.maximum(ears).clamp(0, 1)


def _toned(scene: Scene, own: Head, donor: Head, shaded: Tensor) -> tuple[Tensor, Tensor]:
    """The donor's picture in the person's skin tone, and that tone alone."""
    shared = (own.bare * donor.bare > 0.7) * (1 - shaded).square()
    ratio = ((own.picture + FLOOR) / (donor.picture + FLOOR)).log()
    gain = scene.blurred(smooth_fill(ratio, shared + 1e-6 * donor.bare, 64), 0.04).exp()
    skin = (donor.picture + FLOOR) * gain - FLOOR
    # The generator's ears are redder than most.
    plain = smooth_fill(own.picture, shared + 1e-6, 48)
    skin = skin.lerp(plain * skin.mean(dim=0) / plain.mean(dim=0).clamp(min=0.02), 0.5)
    return skin + _pores(own, donor, shared > 0.5), plain


def _pores(own: Head, donor: Head, bare: Tensor) -> Tensor:
    """Noise that makes the donor's skin as rough as the person's."""
    if not bare.any():
        return torch.zeros(())
    greys = torch.stack([own.picture.mean(dim=0), donor.picture.mean(dim=0)])
    theirs, given = 1.5 * (greys - blur(greys, 3))[:, bare].abs().median(dim=1).values
    noise = torch.randn(1, *bare.shape, generator=torch.Generator().manual_seed(0))
    noise = blur(noise, 1) + 0.2 * noise
    return noise / noise.std() * (theirs**2 - given**2).relu().sqrt()
