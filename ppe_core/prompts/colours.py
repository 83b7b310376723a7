"""Reads a phrase as a colour for one part, such as "ash blond hair" or "#8b0000 lips"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import ImageColor
from skimage import color

Lab = tuple[float, float, float]

PART_WORDS = {
    "hair": "hair haired",
    "facial hair": "beard moustache mustache goatee stubble",
    "brows": "brow brows eyebrow eyebrows",
    "lips": "lip lips lipstick",
    "irises": "eye eyes eyed iris irises",
}
# What words mean for hair, eyes and lips, where a paint chart would be wrong or silent.
_HAIR = {
    "black": "#191616",
    "jet black": "#131214",
    "raven": "#161416",
    "blue black": "#0e1220",
    "espresso": "#2c1c15",
    "brown": "#4d2f22",
    "dark red": "#591715",
    "brunette": "#402b1f",
    "chocolate": "#422819",
    "chestnut": "#62341f",
    "mahogany": "#52211a",
    "auburn": "#592a19",
    "red": "#7a311a",
    "ginger": "#9c5429",
    "copper": "#8f4623",
    "orange": "#b24a12",
    "caramel": "#996636",
    "blond": "#aa855c",
    "golden": "#ab8555",
    "honey": "#a67c4c",
    "strawberry": "#a8764e",
    "light brown": "#5c3d25",
    "hot pink": "#c22a72",
    "pink": "#c05a85",
    "sandy": "#b09670",
    "dirty blond": "#937a57",
    "ash blond": "#a89b86",
    "ash brown": "#5b4e44",
    "platinum": "#b5a289",
    "bleached": "#b9a07c",
    "bright red": "#861a15",
    "grey": "#837e7a",
    "silver": "#949293",
    "white": "#bab5af",
    "rose gold": "#c9928a",
    "salt pepper": "#62605e",
}
_BEARDS = {"reddish brown": "#5f3420", "grey": "#766c63", "white": "#a79d93"}
_BEARDS |= {"salt pepper": "#5f564e", "silver": "#8c837b"}
_BEARDS |= {"ginger": "#83482a", "red": "#733822", "copper": "#7d4226", "blond": "#97744f"}
_EYES = {
    "honey": "#83591f",
    "blue": "#465e75",
    "green": "#4c5c3e",
    "grey": "#5e6467",
    "emerald": "#35613f",
    "emerald green": "#35613f",
    "hazel": "#57492b",
    "amber": "#82501d",
    "brown": "#4a2c1a",
    "dark brown": "#3a2216",
    "black": "#241a16",
}
_LIPS = {
    "red": "#ab1626",
    "pink": "#dc6280",
    "nude": "#b26a5a",
    "coral": "#d65a4c",
    "peach": "#d57c68",
}
_NATURAL = {
    "hair": _HAIR,
    "facial hair": _HAIR | _BEARDS,
    "brows": _HAIR,
    "irises": _EYES,
    "lips": _LIPS,
}
# On each part, a named paint has this share of its lightness, and at most this chroma. A hex code
# is taken as it is.
_LIMITS = {"irises": (0.55, 22), "lips": (0.85, 58)}
_DYE_LIMITS = (0.7, 40)
# Lips show through a lipstick.
LIP_SHARE, _BARE_LIPS = 0.25, np.array([150, 62, 58])

# A change of lightness, and a factor on chroma.
_SHADES = {
    **dict.fromkeys(("dark", "deep", "darker"), (-13, 0.68)),
    **dict.fromkeys(("light", "lighter"), (12, 1.12)),
    **dict.fromkeys(("pale", "pastel", "icy", "ice", "baby"), (16, 0.6)),
    **dict.fromkeys(("bright", "vivid", "neon", "electric", "fiery", "rich"), (4, 1.3)),
    **dict.fromkeys(("ash", "ashy", "dusty", "muted", "soft"), (2, 0.6)),
    **dict.fromkeys(("natural", "medium", "warm", "cool", "matte", "glossy", "pure"), (0, 1.0)),
}
_RELATIVE = {
    "lighter": 1,
    "lighten": 1,
    "light": 1,
    "darker": -1,
    "darken": -1,
    "dark": -1,
    "brighten": 1,
    "paler": 1,
}
_SPELLINGS = {
    "blonde": "blond",
    "gray": "grey",
    "redhead": "red hair",
    "gold": "golden",
    "bleach": "bleached",
}
# These are said of hair and of nothing else.
HAIR_ONLY = {"blond", "brunette", "ginger", "auburn", "platinum", "bleached"}
_FILLERS = (
    "a an the few it them some his her their my of to in into is be go dye dyed job change paint "
    "tint tinted colour and be are is want look like couple for "
    "color coloured colored shade shades gloss facial much bit little slightly out up make turn him"
)
_OF_SKIN = (
    "black white brown yellow tan olive bronze pale light lighter dark darker lighten darken paler "
    "brighten blush rouge rosy flesh"
)
_BASIC = "red orange yellow green teal blue purple pink brown black grey white"
# Paint charts have these too.
_NOT_COLOURS = "dark light pale steel"
HEX = r"#(?:[0-9a-f]{6}|[0-9a-f]{3})\b"


@dataclass(frozen=True)
class Colouring:
    part: str
    """A key of `PART_WORDS`."""
    colour: Lab | None
    lighter: float = 0
    """With no colour: 1 for lighter, and -1 for darker."""
    natural: bool = False
    """With no colour: lips as they are bare, and grey hair as it was."""
    amount: float = 1.0
    exact: bool = False


def read_colouring(phrase: str) -> Colouring | None:
    """None unless the phrase names one part, a colour, and nothing else."""
    part, words = split_part(phrase)
    # A colour by itself is the hair's, unless it could be the skin's.
    bare = words and (re.match("dyed? ", phrase) or not set(words) <= set(_OF_SKIN.split()))
    if part is None and bare:
        part = "hair"
    return _colouring(part, words) if part else None


def colouring_among(phrase: str, part: str) -> Colouring | None:
    """From the colour among its other words, as in "long red hair"."""
    # "Like a marine" names no colour.
    phrase = re.sub(r" like an? .*", "", phrase)
    words = [word for word in re.split("[ -]", phrase) if word not in _FILLERS.split()]
    coloured = [_SPELLINGS.get(word, word) for word in paint_in(words, part)[1]]
    relative = [word for word in words if word in _RELATIVE and word != "light"]
    return _colouring(part, coloured or relative[:1])


def _colouring(part: str, words: list[str]) -> Colouring | None:
    if len(words) == 1 and words[0] in _RELATIVE:
        return Colouring(part, None, _RELATIVE[words[0]])
    colour = _read_colour(words, part) if words else None
    return Colouring(part, colour, exact="#" in "".join(words)) if colour else None


def paint_in(words: Sequence[str], part: str = "") -> tuple[Lab | None, Sequence[str]]:
    """The longest run of the words that names a colour, for a part or else for a thing."""
    for length in range(min(len(words), 4), 0, -1):
        for start in range(len(words) - length + 1):
            run = [_SPELLINGS.get(word, word) for word in words[start : start + length]]
            if run[-1] not in _NOT_COLOURS.split() and (found := _read_colour(run, part)):
                return found, words[start : start + length]
    return None, ()


def is_colour(word: str) -> bool:
    return word in _BASIC.split() or bool(re.fullmatch(HEX, word))


def split_part(phrase: str) -> tuple[str | None, list[str]]:
    """The one part that the phrase names, and its other words that say anything."""
    words = " ".join(_SPELLINGS.get(w, w) for w in re.split("[ -]", phrase)).split()
    parts = {part for part, names in PART_WORDS.items() if set(words) & set(names.split())}
    if len(parts) != 1:
        return None, [] if parts else [word for word in words if word not in _FILLERS.split()]
    (part,) = parts
    rest = [word for word in words if word not in f"{_FILLERS} {PART_WORDS[part]}".split()]
    return "facial hair" if "facial" in words else part, rest


def in_words(phrase: str) -> str:
    """With the nearest name in place of a hex code, which CLIP cannot read."""

    def nearest(code: re.Match[str]) -> str:
        part, _ = split_part(phrase)
        names = {name: _paints()[name] for name in _BASIC.split()} | _NATURAL.get(part or "", {})
        distances = color.deltaE_ciede2000(
            np.array([_lab(code[0])] * len(names)), np.array(list(map(_lab, names.values())))
        )
        return list(names)[distances.argmin()]

    return re.sub(HEX, nearest, phrase)


def _read_colour(words: list[str], part: str) -> Lab | None:
    name = " ".join(words)
    if re.fullmatch(HEX, name):
        return _lab(name)
    if name in _NATURAL.get(part, {}):
        return _lab(_NATURAL[part][name])
    if words[0] in _SHADES and len(words) > 1 and (base := _read_colour(words[1:], part)):
        lighter, chroma = _SHADES[words[0]]
        # Lighter eyes soon glow, and duller lips vanish into the skin.
        if part == "irises" and lighter > 0:
            lighter, chroma = lighter // 2, min(chroma, 0.95)
        chroma = max(chroma, 0.85) if part == "lips" else chroma
        # A dark colour has little lightness to lose.
        return min(max(base[0] + lighter, 0.65 * base[0]), 88), chroma * base[1], chroma * base[2]
    # In "honey blond" the first word says which; in "golden brown" each does by half.
    if (
        len(words) == 2
        and words[1] == "brown"
        and words[0] in ("chocolate", "chestnut", "espresso")
    ):
        return _read_colour(words[:1], part)
    if len(words) == 2 and words[0] == "bleached" and words[1] in _NATURAL.get(part, {}):
        return _read_colour(words[1:] if words[1] != "blond" else words[:1], part)
    if len(words) == 2 and words[1] == "blond" and words[0] in _NATURAL.get(part, {}):
        return _read_colour(words[:1], part)
    if "salt pepper" in _NATURAL.get(part, {}) and name in (
        "black white",
        "black grey",
        "grey black",
        "white black",
    ):
        return _lab(_HAIR["salt pepper"])
    if paint := _paints().get(name := name.replace("golden", "gold")):
        return _as_dye(paint, part)
    if name in _HAIR:
        return _lab(_HAIR[name])
    if (
        len(words) == 3
        and words[-1] in ("blond", "brown", "red")
        and words[0] in _NATURAL.get(part, {})
    ):
        return _read_colour(words[1:], part)
    if len(words) == 2:
        first, second = (_read_colour([word.removesuffix("ish")], part) for word in words)
        if first and second:
            lightness, a, b = np.add(first, second) / 2
            return lightness, a, b
    return None


def _as_dye(paint: str, part: str) -> Lab:
    """Darkened and greyed in sRGB, as in Lab a duller blue would turn violet."""
    share, most = _LIMITS.get(part, _DYE_LIMITS)
    rgb = share * np.array(ImageColor.getrgb(paint)) / 255
    rgb += (rgb.mean() - rgb) * max(0, 1 - most / max(math.hypot(*color.rgb2lab(rgb)[1:]), 1))
    rgb += (part == "lips") * LIP_SHARE * (_BARE_LIPS / 255 - rgb)
    lightness, a, b = color.rgb2lab(rgb.clip(0.07)).tolist()
    return lightness, a, b


@cache
def _paints() -> dict[str, str]:
    """The xkcd survey's names, which are what people mean, and then those of CSS."""
    from matplotlib import colors

    survey = {name.removeprefix("xkcd:"): code for name, code in colors.XKCD_COLORS.items()}
    return {name: str(code) for name, code in (colors.CSS4_COLORS | survey).items()}


def _lab(code: str) -> Lab:
    lightness, a, b = color.rgb2lab(np.array(ImageColor.getrgb(code)) / 255).tolist()
    return lightness, a, b
