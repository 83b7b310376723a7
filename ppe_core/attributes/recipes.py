"""For each attribute: which directions to follow, how far, and where they may show."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from torch import Tensor

from ppe_core.attributes import areas, measures, removal
from ppe_core.attributes.measures import ParsedPicture
from ppe_core.parts.parser import Parsing
from ppe_core.prompts.attributes import Attribute
from ppe_core.prompts.colours import Colouring, read_colouring

USUAL_YEARS = {-1: 15, 0: 24, 1: 36}
MAX_YEARS, OLDEST = 45, 72
# Hair is greyed from this many years, and given its colour back from half of them.
# Half-way looks like a haze.
GREYING_YEARS = 30


@dataclass(frozen=True)
class Aim:
    """Along a direction, as far as `most`, or until the measure passes its goal.

    Where `most` is negative, the measure has to fall.
    """

    direction: str
    most: float
    measure: Callable[[ParsedPicture], float] | None = None
    goal: float = 0.0
    then: float = 1.0
    """A factor on the distance at which it arrived."""
    past: float = 0.0
    """For what comes all at once: how far to go on, as glasses are faint when they first show."""
    least: float = 0.0
    by: float = math.inf
    """A change in the measure that will do, short of the goal."""


@dataclass(frozen=True)
class Recipe:
    aims: tuple[Aim, ...]
    area: Callable[[Parsing, Parsing], Tensor]
    """From the face before and after."""
    zones: tuple[str, ...]
    taken_off: Callable[[ParsedPicture], Tensor] | None = None
    shades_skin: bool = False
    """Whether skin in the area is meant to change colour."""
    shown: Callable[[ParsedPicture], float] | None = None
    """The share of its area that has the thing, where the first aim measures something else."""
    scraps: Callable[[Parsing], Tensor] | None = None
    """Where the parser may miss bits of what goes, to be known by their lost edges."""


_CLOSE_MOUTH = Aim("mouth opening", -3.5, measures.mouth_opening, 0.009)
_MOUTH = areas.expression, ("eyes", "nose", "cheeks", "mouth", "jaw")
_FACE = ("neck", "forehead", "eyebrows", "eyes", "nose", "cheeks", "mouth", "jaw")
_NO_SMILE = Aim("smile", -3, measures.mouth_width, 0.19)


def recipe_for(attribute: Attribute) -> Recipe | None:
    """None where another way does better."""
    if attribute.name in ("age", "wrinkles"):
        years = _years(attribute)
        if attribute.sign > 0:
            aim = Aim(
                "age",
                2.2 + years / 8,
                measures.age,
                OLDEST,
                then=1.15,
                least=1.7 + years / 11,
                by=years,
            )
            return Recipe((aim, Aim("wrinkles", 0.5 + years / 18)), areas.ageing_skin, _FACE)
        # CLIP is a poor judge of a face that is getting younger.
        aim = Aim("age", -min(2.4 + years / 9, 5))
        return Recipe((aim, Aim("wrinkles", -0.4)), areas.bare_skin, _FACE, removal.wrinkles)
    return (_adding if attribute.sign > 0 else _removing)(attribute.name, attribute.degree)


def colouring_for(attribute: Attribute) -> Colouring | None:
    """What goes with an attribute, or in place of it."""
    match attribute.name, attribute.sign:
        case ("lipstick" | "makeup", -1):
            return Colouring("lips", None, natural=True)
        case ("blush", sign):
            amount = 0.8 + 0.2 * attribute.degree if sign > 0 else -0.4
            return Colouring("cheeks", None, amount=amount)
        case ("makeup", 1):
            rose = read_colouring("#a82a3c lips" if attribute.degree > 0 else "#c4595f lips")
            return rose and replace(rose, amount=0.6 + 0.2 * attribute.degree, exact=False)
        case ("age", 1) if _years(attribute) >= GREYING_YEARS:
            return read_colouring("grey hair")
        case ("age", -1) if _years(attribute) >= GREYING_YEARS / 2:
            return Colouring("hair", None, natural=True)
    return None


def _adding(name: str, degree: int) -> Recipe | None:
    growing = Aim("facial hair", 4.8, measures.beard, 0.6, then=1.15, least=0.3 * (degree > 0))
    match name:
        case "smile" if degree < 0:
            aim = Aim("smile", 2.4, measures.mouth_width, 0.25, then=1.15, by=0.04)
            return Recipe((aim, _CLOSE_MOUTH), *_MOUTH)
        case "smile" | "laugh":
            width, opening = (0.262, 0.047) if degree > 0 or name == "laugh" else (0.243, 0.033)
            opening = 0.072 if name == "laugh" else opening
            aims = (
                Aim("smile", 3.4, measures.mouth_width, width, by=0.075),
                Aim("mouth opening", 3, measures.mouth_opening, opening),
            )
            return Recipe(aims, *_MOUTH)
        case "anger":
            frown = Aim("brow height", -1.4 - 0.6 * degree)
            return Recipe((frown, _NO_SMILE, _CLOSE_MOUTH), areas.features, _FACE[1:])
        case "sadness" | "worry" | "disgust" | "pout":
            return Recipe((_NO_SMILE, _CLOSE_MOUTH), *_MOUTH)
        case "surprise" | "fear":
            dropped = Aim("jaw drop", 2.5, measures.mouth_opening, 0.028)
            return Recipe((_NO_SMILE, dropped, Aim("mouth lift", -0.8)), *_MOUTH)
        case "open mouth":
            return Recipe((Aim("mouth opening", 3, measures.mouth_opening, 0.04),), *_MOUTH)
        case "stubble":
            aim = replace(growing, then=0.88 + 0.07 * degree)
            return Recipe((aim,), areas.facial_hair, ("jaw",), shades_skin=True)
        case "beard" | "moustache" | "goatee" | "soul patch" | "sideburns":
            # The upper lip fills in last, and comes in pale.
            thickening = Aim(
                "beard", (1.3 if name == "beard" else 1.8) + (1.6 if degree > 0 else 0.9) * degree
            )
            darkening = Aim("blond", -0.8 if name == "beard" else -2)
            area = {
                "beard": areas.facial_hair,
                "moustache": areas.moustache,
                "goatee": areas.goatee,
                "soul patch": areas.soul_patch,
                "sideburns": areas.sideburns,
            }
            if name == "beard":
                return Recipe((growing, thickening, darkening), area[name], ("jaw",), None, True)
            # Other hair on the jaw says nothing of this part of it.
            always, shown = replace(growing, least=0.8), partial(measures.hairy, area[name])
            return Recipe((always, thickening, darkening), area[name], ("jaw",), None, True, shown)
        case "glasses":
            aim = Aim("glasses", 4, measures.glasses, 0.05, past=0.4)
            clearing = Aim("lens tint", -4, measures.lens_darkness, 0.3)
            return Recipe((aim, clearing), areas.glasses, ("eyes",))
    return None


def _removing(name: str, degree: int) -> Recipe | None:
    match name:
        case "smile" | "laugh" if degree < 0:
            return Recipe((replace(_NO_SMILE, by=0.022), replace(_CLOSE_MOUTH, by=0.02)), *_MOUTH)
        case "smile" | "laugh":
            return Recipe((_NO_SMILE, _CLOSE_MOUTH), *_MOUTH)
        case "beard" if degree < 0:
            return Recipe((Aim("beard", -2.5),), areas.shaved, ("jaw",), removal.facial_hair, True)
        case "beard" | "stubble" | "goatee" | "moustache" | "soul patch" | "sideburns":
            # The parser does not count stubble, so this goes some way on any face.
            aim = Aim("beard", -7, measures.beard, 0.01, then=1.3, least=3.2)
            area = areas.moustache if name == "moustache" else areas.shaved
            return Recipe(
                (aim, Aim("facial hair", -0.9)),
                area,
                ("jaw",),
                removal.facial_hair,
                shades_skin=True,
            )
        case "glasses" | "sunglasses":
            aim = Aim("glasses", -4, measures.glasses, 0.002, past=0.5)
            return Recipe((aim,), areas.glasses, ("eyes",), removal.glasses, scraps=areas.temples)
        case "open mouth":
            return Recipe((_CLOSE_MOUTH,), *_MOUTH)
        case "closed eyes":
            aim = Aim("eye opening", 5, measures.eye_opening, 0.026)
            return Recipe((aim,), areas.eyes, ("eyes",), removal.eyes)
        case "earrings":
            return Recipe((Aim("earrings", -2.5),), areas.ear_lobes, ("ears",), removal.earrings)
        case "eye makeup" | "makeup":
            return Recipe(
                (Aim("eye makeup", -4.5),), areas.eyelids, ("eyes",), removal.eye_makeup, True
            )
    return None


def _years(attribute: Attribute) -> float:
    return min(attribute.years or USUAL_YEARS[attribute.degree], MAX_YEARS)
