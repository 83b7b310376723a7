"""Says how much of a head each kind of style replaces: all its hair, its bangs, or its crown."""

import math
from dataclasses import replace

import torch
from skimage import color

from ppe_core.hairstyles.compositing import Composite, coloured, restyled
from ppe_core.hairstyles.inpainting import inpaint, smooth_fill
from ppe_core.hairstyles.scene import FLOOR, Head, Scene
from ppe_core.parts.matting import ramp
from ppe_core.photos.frames import pixel_centres, sample
from ppe_core.prompts.hairstyles import BALD, EARS, Hairstyle
from ppe_core.shapes.fields import oval

# A dark hat suits any light.
NAVY = (19.0, 1.0, -6.0)
# In shares of the frame.
WAVELENGTH, SWING = 0.27, 0.019


def styled(scene: Scene, own: Head, donor: Head, style: Hairstyle) -> Composite:
    if style.hat > 0:
        return _with_hat(scene, own, donor, style)
    if style.whole and (style.length or 0) >= EARS + 0.5:
        donor = _over_the_ears(scene, donor)
    if "wavy" in style.text:
        donor = _waved(scene, donor)
    if style.length == BALD:
        return restyled(scene, own, _shaved(scene, donor), None)
    hair = own.picture[:, own.hair * (1 - own.hat) > 0.9]
    colour = hair.mean(dim=1) if hair.shape[1] > (0.08 * scene.side) ** 2 else None
    if style.whole or colour is None:
        return restyled(scene, own, donor, colour)
    return _with_bangs(scene, own, donor)


def _over_the_ears(scene: Scene, donor: Head) -> Head:
    """A donor's ears are not the person's, and most wear earrings."""
    lobes = donor.ears + donor.ears.roll(round(0.06 * scene.side), 0)
    if not (lobes > 0.5).any():
        return donor
    hidden = scene.near(lobes, 0.025) * (1 - donor.skin) * (1 - donor.background)
    hidden = hidden.maximum(donor.ears)
    strands = inpaint(donor.picture, ((donor.hair > 0.9) & (hidden < 0.1)).float(), hidden)
    picture, hair = donor.picture.lerp(strands, hidden), donor.hair.maximum(hidden)
    return replace(donor, picture=picture, hair=hair, ears=0 * donor.ears)


def _waved(scene: Scene, donor: Head) -> Head:
    """Waves lie in other places on each head, so a mean of donors has none."""
    across, down = scene.places.real - 0.5, scene.places.imag
    phase = (
        2 * math.pi * down / WAVELENGTH
        + 1.6 * torch.sin(15 * across)
        + 0.45 * torch.sin(41 * across + 5 * down)
    )
    loose = ramp(scene.distance(donor.skin), 0.01, 0.06) * ramp(down, 0.18, 0.5)
    height, width = down.shape
    shifted = pixel_centres(width, height) + SWING * scene.side * loose * phase.sin()
    shares = torch.view_as_real(shifted) / torch.tensor([width, height])
    moved = sample(torch.cat([donor.picture, donor.hair[None]])[None], shares, "bilinear")[0]
    # Each crest catches the light.
    lit = moved[:3] * (1 + 0.3 * loose * moved[3] * (phase + 0.8).sin())
    return replace(donor, picture=lit.clamp(0, 1), hair=moved[3])


def _shaved(scene: Scene, donor: Head) -> Head:
    """Most bald donors have some hair left above the ears."""
    scalp = smooth_fill(donor.picture, donor.bare**4 * (1 - scene.near(donor.hair, 0.02)) + 1e-6)
    left = scene.near(donor.hair, 0.02) * (donor.skin + donor.hair)
    picture = donor.picture.lerp(scalp * (1 - 0.12 * donor.hair), left)
    return replace(donor, picture=picture, skin=donor.skin + donor.hair, hair=0 * donor.hair)


def _with_bangs(scene: Scene, own: Head, donor: Head) -> Composite:
    """Or without them. The rest of the hair stays, and the new fades into it."""
    brow = (own.skin * (scene.places.imag - 0.5).abs().lt(0.06)).flatten()
    middle = (scene.places.real.flatten() @ brow) / brow.sum().clamp(min=1)
    both = (own.hair + own.skin).minimum(donor.hair + donor.skin).clamp(max=1)
    window = oval(scene.places, middle + 0.31j, 0.36, 0.3, 0.68) * (
        1 - scene.near(1 - ramp(scene.blurred(both[None], 0.03)[0], 0.5, 0.8), 0.035, 0.9)
    )
    window = window.maximum(donor.hair * own.skin * (scene.places.imag < 0.46))
    # Lit as the hair that it joins is, place by place.
    old, new = (
        scene.blurred(smooth_fill(h.picture, h.hair**4 + 1e-6, 48), 0.08) for h in (own, donor)
    )
    lit = ((donor.picture + FLOOR) * (old + FLOOR) / (new + FLOOR) - FLOOR).clamp(0, 1)
    donor = replace(donor, picture=donor.picture.lerp(lit, donor.hair))
    composite = restyled(
        scene, replace(own, hair=own.hair * (window > 0)), donor, None, own.picture
    )
    return Composite(own.picture.lerp(composite.picture, window), composite.share * window, {})


def _with_hat(scene: Scene, own: Head, donor: Head, style: Hairstyle) -> Composite:
    """Hair above the brim goes, and hair below it stays."""
    across, heights = scene.places.real, scene.places.imag
    # Cloth has a smooth edge, where the parser's is ragged.
    cloth = scene.blurred(donor.hair[None] * (heights < 0.47), 0.045)[0]
    picture = smooth_fill(donor.picture, donor.hair**4 + 1e-6).lerp(donor.picture, donor.hair**2)
    cloth = ramp(cloth, 0.47, 0.6)
    donor = replace(
        donor, picture=donor.picture.lerp(picture, cloth), hair=cloth, ears=0 * donor.ears
    )
    if not (worn := donor.hair > 0.5).any():
        return Composite(own.picture, 0 * own.hair, {})
    # Where it grips the head, at each side, hair comes out from under it and spreads.
    grip = worn & (heights > heights[worn].quantile(0.6))
    above = torch.zeros_like(own.hair)
    for side in (-1, 1):
        outer = grip & (side * across > (side * across[grip]).quantile(0.93))
        edge, level = (side * across[outer]).mean(), heights[outer].mean()
        beyond = side * across - edge - 0.22 * (heights - level).relu().sqrt()
        here = side * (across - across[worn].mean()) >= 0
        above += here * ramp(beyond, -0.008, 0.008).maximum(ramp(level - heights, 0, 0.02))
    # What lies straight under the hat is under its brim.
    above = above * (
        1 - worn.cummax(dim=0).values * ~worn * ramp(scene.distance(own.skin), 0.14, 0.08)
    )
    grey = donor.picture.mean(dim=0, keepdim=True).expand(3, -1, -1)
    rgb = torch.from_numpy(color.lab2rgb(style.hat_colour or NAVY)).float()
    hat = replace(
        donor,
        picture=donor.picture.lerp(coloured(grey, worn, rgb, 0.03), (3 * donor.hair).clamp(max=1)),
    )
    composite = restyled(scene, replace(own, hair=own.hair * above.maximum(own.hat)), hat, None)
    # The hat shades what hangs below it.
    shadow = (
        scene.near(donor.hair, 0.07, 1) ** 2
        * (1 - donor.hair)
        * (own.hair + own.skin)
        * (1 - above)
    )
    kept = ramp(own.hair * (1 - own.hat), 0, 0.5) * (1 - above) * (1 - donor.hair)
    return Composite(
        composite.picture.lerp(own.picture, kept) * (1 - 0.62 * shadow),
        composite.share.maximum(shadow),
        composite.guessed,
    )
