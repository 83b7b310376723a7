"""Reads a term as a change of shape or of pose."""

from dataclasses import dataclass

from ppe_core.prompts.grammar import Term
from ppe_core.prompts.words import stem, stems, telling, words_of


@dataclass(frozen=True)
class Shape:
    name: str
    amount: float
    """1 is plain to see. For a pose, 0 is straight ahead."""


_QUALITIES = {
    "big": "big large enlarge huge grow prominent",
    "small": "small shrink tiny reduce little petite button dainty delicate",
    "wide": "wide broad",
    "narrow": "narrow slim slender thin skinny lean hollow gaunt sunken pinch pluck fine",
    "full": "full plump chubby fat round thick bushy puffy heavy bold",
    "long": "long tall lengthen elongate oval",
    "short": "short upturned",
    "high": "high raise lift up",
    "low": "low down drop",
    "strong": "strong square sharp define defined chiselled chiseled angular masculine sculpt",
    "soft": "soft weak gentle feminine",
    "pointed": "point pointy v",
    "arched": "arch curve",
    "apart": "apart",
    "together": "together",
    "double": "double",
}
# For each feature, what each quality does to it.
_FEATURES = {
    "cheekbone cheekbones": "high strong big: cheekbones 1; low soft small: cheekbones -1",
    "jaw jawline": "wide big full: jaw width 1; strong: jaw angle 1; narrow small soft pointed: "
    "jaw width -1; long: chin length 1; short: chin length -1",
    "chin": "pointed narrow: chin width -1; wide full strong: chin width 1; long big: chin length "
    "1; short small soft: chin length -1; double: jaw width 0.7",
    "nose nostrils": "big: nose size 1; small: nose size -1; wide full: nose width 1; narrow "
    "pointed strong: nose width -1; long: nose length 1; short high: nose length -1",
    "lip lips": "big full: lip fullness 1; narrow small: lip fullness -1; wide: mouth width 1",
    "mouth": "big wide: mouth width 1; narrow small: mouth width -1",
    "eyebrow eyebrows brow brows": "full big wide strong: brow thickness 1; narrow small: brow "
    "thickness -1; high: brow height 1; low: brow height -0.7; arched: brow arch 1",
    "eye eyes": "apart: eye spacing 1; together: eye spacing -1; big full: eye size 1; small: eye "
    "size -1; wide: eye opening 1; narrow: eye opening -1",
    "forehead": "big high long: forehead height 1; small low short: forehead height -1",
    "face cheek cheeks head": "narrow small pointed: face width -1; full wide big: face width 1; "
    "strong: jaw angle 1; long: chin length 1; short: chin length -1",
}
# With no feature named, these are about the face.
_BUILD = stems("slim thin skinny lean gaunt chubby fat plump")
# As in "long eye lashes" and "a small nose ring".
_OTHER_THINGS = (
    "shadow lashes ring piercing stud liner makeup bags gloss smile hair bob cut haircut length"
)
_ACROSS = {"left": -1, "right": 1, "side": 1, "sideways": 1, "away": 1, "profile": 1}
_DOWN = {"up": -1, "upward": -1, "upwards": -1, "raise": -1, "lift": -1, "ceiling": -1}
_DOWN |= {"down": 1, "downward": 1, "downwards": 1, "lower": 1, "bow": 1, "tuck": 1, "floor": 1}
_AHEAD = {"camera", "forward", "forwards", "front", "ahead", "frontal", "viewer"}
_GAZE, _HEAD = stems("eyes eye gaze glance stare"), stems("head chin face")
_TILT = stems("tilt lean cock")
# With one of these, "up" and "left" are not about the head's pose.
_NOT_POSE = stems(
    "hair brow eyebrow lip mouth nose jaw cheek cheekbone forehead eyelid parting part bang fringe "
    "slim thin plump smile skin wink scar mole earring makeup"
)


def read_shapes(term: Term) -> tuple[Shape, ...]:
    scale = term.sign * (1, 1.35, 0.8)[term.degree]
    words = words_of(term.phrase)
    return tuple(Shape(name, scale * amount) for name, amount in _pose(words) or _feature(words))


def _pose(words: list[str]) -> list[tuple[str, float]]:
    said = set(map(stem, words))
    moving = said & (_GAZE | _HEAD | _TILT | stems("look turn rotate view profile"))
    if said & _NOT_POSE or not (
        moving or set(telling(words)) <= {*_ACROSS, *_DOWN, "toward", "towards"}
    ):
        return []
    gaze, head = bool(said & _GAZE), bool(said & _HEAD or stem("turn") in said)
    looking = "look" in said and not head
    if set(words) & _AHEAD:
        return [("ahead", 1.0)] * (not gaze) + [("eyes ahead", 1.0)]
    if head and said & stems("straight upright level"):
        return [("upright", 1)]
    shapes: list[tuple[str, float]] = []
    if across := next((_ACROSS[word] for word in _ACROSS if word in words), 0):
        if said & _TILT:
            return [("tilt", across)]
        shapes += [("turn", across * (0.7 if looking else 1))] * (not gaze)
        shapes += [("gaze across", across * (1 if gaze or looking else 0.4))]
    if down := next((_DOWN[word] for word in words if word in _DOWN), 0):
        shapes += [("nod", down * (0.8 if looking else 1))] * (not gaze)
        shapes += [("gaze down", down)] * (gaze or looking)
    if not shapes and said & _TILT:
        return [("nod", -1)] if "back" in words else [("tilt", 1)]
    return shapes


def _feature(words: list[str]) -> list[tuple[str, float]]:
    said = set(map(stem, words))
    table = next((t for names, t in _FEATURES.items() if set(words) & set(names.split())), None)
    if table is None and {stem(word) for word in telling(words)} <= _BUILD:
        table = _FEATURES["face cheek cheeks head"]
    if table is None or set(words) & set(_OTHER_THINGS.split()):
        return []
    for rule in table.split("; "):
        qualities, _, effect = rule.partition(": ")
        if any(said & stems(_QUALITIES[quality]) for quality in qualities.split()):
            name, _, amount = effect.rpartition(" ")
            return [(name, float(amount))]
    return []
