"""Colours hair as a hairdresser does: first to the right lightness, and then to the tone."""

from dataclasses import dataclass, replace

from PIL import Image, ImageChops, ImageFilter, ImageStat

from ppe_core.editing.shades import Shades
from ppe_core.parts.mattes import Matte
from ppe_core.recolouring.dye import Dye, apply_dye
from ppe_core.recolouring.toner import Toner

# In L*. A smaller change needs only the dye.
MIN_CHANGE = 10
# The generator stops this far short of the colour, and within these limits: past them its hair
# is flat.
SHORT, DARKEST, LIGHTEST = 4, 15, 40
# The rest is the plain dye's, which shows the photo's own strands.
SHARE = 0.85
OCCLUSION = 0.55
# In grey levels: below about this, hair shows noise and not shadows.
FLOOR = 8
# Of the frame's side.
EDGE = 0.012


@dataclass(frozen=True, eq=False)
class Bleach:
    strength: float
    """Negative to darken."""
    toner: Toner


def fit_bleach(shades: Shades, image: Image.Image, matte: Matte, dye: Dye) -> Bleach | None:
    """`dye` is the plain one for the colour."""
    now, wanted = shades.lightness(dye.part), dye.colour[0]
    if now is None or abs(wanted - now) < MIN_CHANGE or dye.amount <= 0:
        return None
    goal = min(wanted - SHORT, LIGHTEST) if wanted > now else max(wanted + SHORT, DARKEST)
    strength = shades.strength_for(dye.part, goal, 1 if wanted > now else -1)
    inside = ImageChops.multiply(matte.image, shades.frame.placed(shades.reach, matte.box))
    return Bleach(
        strength, Toner.fit(_bleached(shades, strength, image, matte), inside, dye.colour)
    )


def apply_bleach(
    shades: Shades, bleach: Bleach, image: Image.Image, matte: Matte, dye: Dye
) -> Image.Image:
    """As `apply_dye`, to which it gives way past the frame."""
    share = shades.frame.placed(shades.reach, matte.box).point(lambda level: round(SHARE * level))
    bleached, inside = _bleached(shades, bleach.strength, image, matte), matte.image
    if bleach.strength < 0:
        # Thin hair is left as the generator darkened it: toning its skin would draw a line.
        inside = inside.filter(ImageFilter.BoxBlur(EDGE * shades.frame.side))
        inside = ImageChops.multiply(matte.image, inside.point(lambda level: level**3 // 255**2))
    toned = bleach.toner.apply(bleached, inside)
    result = Image.composite(toned, apply_dye(image, matte, replace(dye, amount=1.0)), share)
    return Image.blend(image.crop(matte.box), result, dye.amount)


def _bleached(shades: Shades, strength: float, image: Image.Image, matte: Matte) -> Image.Image:
    """The matte's box of the picture."""
    before, after = shades.canvas.pixels, shades.draw(strength)
    crop = image.crop(matte.box)
    if strength > 0:
        gained = Image.fromarray((after - after.minimum(before)).numpy())
        lift = shades.frame.placed(gained, matte.box)
        # The generator lightens the shadows beside the jaw too.
        lit = Image.fromarray((255 * (1 - OCCLUSION * matte.occlusion)).byte().numpy())
        lit = lit.resize(crop.size, Image.Resampling.BILINEAR).convert("RGB")
        changed = ImageChops.add(crop, ImageChops.multiply(lift, _shaded(lit, crop, matte)))
    else:
        # As a factor, so that the photo's own strands grow dark with it.
        kept = (after + 1.0) / (before + 1.0)
        lost = Image.fromarray((255 * (1 - kept)).clamp(min=0).byte().numpy())
        changed = ImageChops.multiply(crop, ImageChops.invert(shades.frame.placed(lost, matte.box)))
    # The generator has mixed the hair's edge with its ground already.
    return Image.composite(changed, crop, matte.image.point(lambda level: min(3 * level, 255)))


def _shaded(light: Image.Image, crop: Image.Image, matte: Matte) -> Image.Image:
    """Dimmed in the hair's own gaps and shadows, which an even lift would fill like paint."""
    grey = crop.convert("L")
    usual = ImageStat.Stat(grey, matte.image.point(lambda level: level > 127 and 255)).median[0]
    shade = grey.point(
        lambda level: round(255 * min((level + FLOOR) / (usual * 1.3 + FLOOR), 1) ** 0.9)
    )
    return ImageChops.multiply(light, shade.convert("RGB"))
