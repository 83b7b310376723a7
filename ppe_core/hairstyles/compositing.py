"""Takes a person's hair off, and lays a donor's on. Pictures are (3, H, W) from 0 to 1, and masks
(H, W), all over the same box of the person's picture."""

from dataclasses import dataclass, replace

import torch
from scipy import ndimage
from skimage.morphology import convex_hull_image
from torch import Tensor

from ppe_core.hairstyles.inpainting import inpaint, scaled_to, smooth_fill
from ppe_core.parts.matting import blur, ramp
from ppe_core.shapes.fields import oval

# Distances are found at this many cells to the frame's side.
CELLS = 192
# In shares of that side: how far stray strands are wiped from a busy ground and from a plain one,
# and how far hair shades the skin.
STRANDS, SHADOW = (0.016, 0.085), 0.06
# The ground's own contrast, from plain to busy.
BUSY = (0.012, 0.028)
# An ear that shows less than this share of the donor's was partly hidden, and is replaced.
WHOLE_EAR = 0.95
FLOOR, WISPY = 0.04, 0.15


@dataclass(frozen=True, eq=False)
class Head:
    picture: Tensor
    hair: Tensor
    """A matte of what goes, or of what comes: hair, a hat or both."""
    hat: Tensor
    skin: Tensor
    """All of the head and neck that is not hair or ears."""
    bare: Tensor
    """Plain skin, whose tone the two heads have to share."""
    features: Tensor
    """What the person is known by, such as brows, and glasses."""
    ears: Tensor
    clothes: Tensor
    background: Tensor


@dataclass(frozen=True, eq=False)
class Scene:
    places: Tensor
    """Complex: each pixel's place in the frame."""
    side: float
    """The frame's, in these pixels."""

    def distance(self, mask: Tensor) -> Tensor:
        """From the mask, in shares of the frame."""
        small = scaled_to(mask[None], self._cells)[0] < 0.3
        if small.all():
            return torch.ones_like(mask)
        distances = torch.from_numpy(ndimage.distance_transform_edt(small.numpy())).float()
        return scaled_to(distances[None], mask.shape)[0] / CELLS

    def near(self, mask: Tensor, reach: float, soft: float = 0.5) -> Tensor:
        return 1 - ramp(self.distance(mask), (1 - soft) * reach, reach)

    def blurred(self, maps: Tensor, reach: float) -> Tensor:
        radius = max(round(reach * CELLS / 2), 1)
        return scaled_to(blur(blur(scaled_to(maps, self._cells), radius), radius), maps.shape[1:])

    @property
    def _cells(self) -> list[int]:
        return [max(round(length * CELLS / self.side), 2) for length in self.places.shape]


@dataclass(frozen=True, eq=False)
class Dress:
    picture: Tensor
    share: Tensor
    """How much of each pixel is new."""
    guessed: dict[str, float]
    """The area of busy "background" and of "clothes" that was made up and shows, in frames."""


def restyled(
    scene: Scene, own: Head, donor: Head, colour: Tensor | None, behind: Tensor | None = None
) -> Dress:
    """The donor's hair gets the mean RGB `colour`. `behind` saves filling in what the old hid."""
    if behind is None:
        own = replace(own, hair=own.hair.maximum(_missed_hair(scene, own)))
    own, donor, lost = _one_pair_of_ears(scene, own, donor)
    going = (own.hair * (1 - own.ears) + lost).clamp(max=1)
    busy, smooth = _ground(scene, own, going)
    # On a plain ground a strand shows and a patch does not. On a busy one it is the reverse.
    reach = STRANDS[1] + (STRANDS[0] - STRANDS[1]) * busy.maximum(own.clothes)
    strays = 1 - ramp(scene.distance(going) / reach, 0.6, 1)
    hole = ramp(going, 0.02, 0.2).maximum(strays * (1 - own.skin - own.ears).relu())
    body = torch.zeros_like(hole)
    if behind is None:
        behind, body = _behind(scene, own, donor, hole)
        behind = behind.lerp(smooth, (1 - busy) * (1 - body))
    skin, shown = _skin(scene, own, donor, hole)
    hair = _unmixed(donor)
    hair = hair if colour is None else coloured(hair, donor.hair > 0.9, colour)
    picture = own.picture.lerp(behind, hole).lerp(skin, shown).lerp(hair, donor.hair)
    bare = (1 - shown) * (1 - donor.hair)
    guessed = {
        name: float((going * bare * where).sum()) / scene.side**2
        for name, where in (("background", busy * (1 - body)), ("clothes", body))
    }
    return Dress(picture, 1 - (1 - hole) * bare, guessed)


def coloured(picture: Tensor, inside: Tensor, colour: Tensor, floor: float = FLOOR) -> Tensor:
    """So that its mean over the booleans `inside` is that RGB."""
    if not inside.any():
        return picture
    gain = (colour + floor) / (picture[:, inside].mean(dim=1) + floor)
    return ((picture + floor) * gain[:, None, None] - floor).clamp(0, 1)


def _missed_hair(scene: Scene, own: Head) -> Tensor:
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


def _one_pair_of_ears(scene: Scene, own: Head, donor: Head) -> tuple[Head, Head, Tensor]:
    """On each side the person's, or else the donor's. The third is what the person loses."""
    kept, lost, lent = (torch.zeros_like(own.ears) for _ in range(3))
    for side in (scene.places.real < 0.5, scene.places.real >= 0.5):
        ear = own.ears * side
        # Hair that hangs below an ear has probably covered some of it.
        hanging = (own.hair * side * scene.near(ear, 0.06) * (scene.places.imag > 0.6)).sum()
        whole = (
            ear.sum()
            >= (WHOLE_EAR if hanging > 0.3 * ear.sum() else 0.4) * (donor.ears * side).sum()
        )
        if whole and (ear * donor.hair).sum() <= 0.5 * ear.sum():
            # Its dark hollow passes for hair.
            closed = scene.distance(1 - scene.near(ear, 0.04, 0.1)) > 0.041
            # Among hair, the donor's ear fills what would be a gap.
            lent += donor.ears * side * scene.near(donor.hair * (scene.places.imag > 0.55), 0.07)
            kept += ear.maximum(scene.blurred(closed[None].float(), 0.008)[0])
        else:
            lost, lent = lost + ear, lent + donor.ears * side
    return replace(own, ears=kept), replace(donor, ears=lent), lost


def _ground(scene: Scene, own: Head, going: Tensor) -> tuple[Tensor, Tensor]:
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


def _unmixed(head: Head) -> Tensor:
    """With the ground taken out of the strands at the edge, where it would be a halo."""
    inside = smooth_fill(head.picture, head.hair**6 + 1e-6)
    outside = smooth_fill(head.picture, (1 - head.hair) ** 6 + 1e-6)
    return head.picture.addcmul(inside - outside, 1 - head.hair).clamp(0, 1)


def _behind(scene: Scene, own: Head, donor: Head, hole: Tensor) -> tuple[Tensor, Tensor]:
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


def _skin(scene: Scene, own: Head, donor: Head, hole: Tensor) -> tuple[Tensor, Tensor]:
    """The donor's skin in the person's tone, and where it shows."""
    changed = own.hair * (1 - donor.hair) + donor.hair * (1 - own.hair)
    shaded = scene.near(torch.maximum(own.hair, changed), SHADOW, 0.65)
    # Bangs leave wisps that no matte finds, so then all of the forehead goes.
    forehead = oval(scene.places, torch.tensor(0.5 + 0.33j), 0.2, 0.09)
    if (own.hair * forehead).sum() > WISPY * forehead.sum():
        shaded = shaded.maximum(ramp(-scene.places.imag, -0.45, -0.41))
    shared = (own.bare * donor.bare > 0.7) * (1 - shaded).square()
    ratio = ((own.picture + FLOOR) / (donor.picture + FLOOR)).log()
    gain = scene.blurred(smooth_fill(ratio, shared + 1e-6 * donor.bare, 64), 0.04).exp()
    skin = (donor.picture + FLOOR) * gain - FLOOR
    # The generator's ears are redder than most.
    plain = smooth_fill(own.picture, shared + 1e-6, 48)
    skin = skin.lerp(plain * skin.mean(dim=0) / plain.mean(dim=0).clamp(min=0.02), 0.5)
    skin = skin + _pores(own, donor, shared > 0.5)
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
    return skin, torch.maximum(
        shown, donor.ears * (1 - own.ears) * (1 - own.skin * (1 - hole))
    ).clamp(0, 1)


def _pores(own: Head, donor: Head, bare: Tensor) -> Tensor:
    """Noise that makes the donor's skin as rough as the person's."""
    if not bare.any():
        return torch.zeros(())
    greys = torch.stack([own.picture.mean(dim=0), donor.picture.mean(dim=0)])
    theirs, given = 1.5 * (greys - blur(greys, 3))[:, bare].abs().median(dim=1).values
    noise = torch.randn(1, *bare.shape, generator=torch.Generator().manual_seed(0))
    noise = blur(noise, 1) + 0.2 * noise
    return noise / noise.std() * (theirs**2 - given**2).relu().sqrt()
