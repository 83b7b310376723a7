"""Reads what a term asks to have drawn on: glasses, earrings, eye makeup, lids or a mouth."""

import re
from dataclasses import dataclass

from skimage import color

from ppe_core.prompts.attributes import read_attribute
from ppe_core.prompts.colours import paint_in
from ppe_core.prompts.grammar import Term

# Each kind's words. A thing has the first kind of each group that one of its words names.
_KINDS = {
    "glasses": {
        "aviator": "aviator aviators pilot",
        "cat-eye": "cat cateye",
        "round": "round circular circle",
        "oval": "oval",
        "rectangular": "rectangular rectangle reading narrow",
        "square": "square nerd nerdy hipster wayfarer wayfarers",
        "rimless": "rimless frameless",
        "wire": "wire wired thin metal gold golden silver",
        "thick": "thick chunky bold heavy horn plastic tortoiseshell",
        "large": "big large oversized huge",
        "small": "small little tiny",
    },
    "earrings": {
        "hoop": "hoop hoops ring rings",
        "drop": "drop dangly dangling dangle long teardrop",
        "stud": "stud studs pearl pearls diamond diamonds",
        "large": "big large oversized huge",
        "small": "small little tiny",
    },
    "eye makeup": {
        "winged": "winged wing wings cat flick",
        "liner": "eyeliner liner winged kohl",
        "lashes": "mascara lashes eyelashes",
        "smoky": "smoky smokey",
        "shadow": "eyeshadow shadow",
    },
    "lids": {"left": "left"},
    "mouth": {},
}
_MATERIALS = {
    "gold golden brass": (0.86, 0.68, 0.33),
    "silver metal steel wire chrome": (0.72, 0.72, 0.74),
    "pearl pearls": (0.95, 0.92, 0.87),
    "diamond diamonds": (0.93, 0.95, 0.98),
    "tortoiseshell": (0.36, 0.19, 0.09),
    "black": (0.1, 0.095, 0.1),
}
_THINGS = {
    "sunglasses": "glasses",
    "makeup": "eye makeup",
    "closed eyes": "lids",
    "wink": "lids",
    "surprise": "mouth",
    "fear": "mouth",
}


@dataclass(frozen=True)
class Worn:
    thing: str
    """A key of `_KINDS`."""
    kinds: frozenset[str]
    colour: tuple[float, float, float] | None
    """RGB from 0 to 1."""
    degree: int = 0
    unmet: tuple[str, ...] = ()


def worn_thing(term: Term) -> str | None:
    """Whether it is put on or taken off."""
    name = attribute.name if (attribute := read_attribute(term)) else ""
    return thing if (thing := _THINGS.get(name, name)) in _KINDS else None


def read_worn(term: Term) -> Worn | None:
    attribute, thing = read_attribute(term), worn_thing(term)
    if not (attribute and thing) or attribute.sign < 0:
        return None
    words = re.split("[ -]", term.phrase)
    kinds = {kind for kind, names in _KINDS[thing].items() if set(words) & set(names.split())}
    materials = (
        rgb for word in words for names, rgb in _MATERIALS.items() if word in names.split()
    )
    paint, painted = paint_in(attribute.unmet)
    colour = tuple(color.lab2rgb(paint).tolist()) if paint else None
    known = " ".join([*_KINDS[thing].values(), *_MATERIALS, *painted]).split()
    unmet = tuple(word for word in attribute.unmet if word not in known)
    if "black" in words or not colour or set(words) & {"gold", "golden", "silver", "pearl"}:
        colour = next(materials, colour)
    return Worn(thing, frozenset({*kinds, attribute.name}), colour, attribute.degree, unmet)
