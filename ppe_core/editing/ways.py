"""Picks the way for each change in the focused picture.

Each way claims what it can read in a term. One term may need two, as age needs wrinkles and grey
hair. A term that none claims goes to a mapper.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ppe_core.attributes.recipes import colouring_for, recipe_for
from ppe_core.editing.steps import Step
from ppe_core.errors import InputError
from ppe_core.prompts.attributes import Attribute, read_attribute
from ppe_core.prompts.colours import (
    HAIR_ONLY,
    Colouring,
    colouring_among,
    read_colouring,
    split_part,
)
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.hairstyles import Hairstyle, combined, read_hairstyle
from ppe_core.prompts.shapes import Shape, read_shapes
from ppe_core.prompts.worn import Worn, read_worn
from ppe_core.shapes.expressions import shapes_for

MEASURED, DONOR, RECOLOURING, DRAWING, WARP = "measured", "donor", "recolouring", "drawing", "warp"
# With these, a colour is not that of the whole part.
_PARTLY = "highlights streaks streak roots tips ends ombre shadow circles bags under ring clip band"
FACIAL_HAIR = ("beard", "stubble", "moustache", "goatee", "soul patch", "sideburns")


@dataclass(frozen=True)
class Ways:
    """In the order in which they are made."""

    attribute: Attribute | None = None
    hairstyle: Hairstyle | None = None
    colouring: Colouring | None = None
    worn: Worn | None = None
    shapes: tuple[Shape, ...] = ()

    @property
    def names(self) -> list[str]:
        names = MEASURED, DONOR, RECOLOURING, DRAWING, WARP
        return [name for name, way in zip(names, vars(self).values(), strict=True) if way]

    @property
    def unmet(self) -> tuple[str, ...]:
        """Words for a kind that no way can choose."""
        if self.worn or not self.attribute:
            return self.worn.unmet if self.worn else ()
        return tuple(w for w in self.attribute.unmet if not colouring_among(w, "facial hair"))


def ways_of(step: Step, fitted: bool) -> dict[Term, Ways]:
    """For each term of the step. `fitted` says whether the generator has directions and donors."""
    if not step.automatic:
        return dict.fromkeys(step.terms, Ways())
    found = {term: _ways(term, step.factor < 0, step.attempt, fitted) for term in step.terms}
    kept = {split_part(term.phrase)[0] for term in step.reading.kept}
    coloured = {c.part for term in step.terms if (c := named_colouring(term))}
    for term, ways in found.items():
        implied = ways.colouring and not (named_colouring(term) or ways.hairstyle)
        if implied and ways.colouring and ways.colouring.part in kept | coloured:
            found[term] = replace(ways, colouring=None)
    return _merged(found)


@lru_cache(1024)
def named_colouring(term: Term) -> Colouring | None:
    """Where a term is a part and its colour, with no word that another way can read."""
    if plain := read_colouring(term.phrase):
        return plain
    part, words = split_part(term.phrase)
    part = part or ("hair" if HAIR_ONLY & set(words) else None)
    others = read_attribute(term) or read_shapes(term) or read_hairstyle(term)
    unclaimed = part and not (set(words) & set(_PARTLY.split()) or (others and part != "lips"))
    if part and unclaimed and not read_shapes(term):
        return colouring_among(term.phrase, part)
    return None


def require_drawable(step: Step) -> None:
    for term, ways in ways_of(step, True).items():
        if ways.hairstyle and ways.hairstyle.nearest:
            raise InputError(
                f"The generator cannot draw “{term}”. The nearest that it can is "
                f"{ways.hairstyle.nearest}."
            )


@lru_cache(1024)
def _ways(term: Term, opposite: bool, attempt: int, fitted: bool) -> Ways:
    # "Light stubble" is about how much.
    if (named := named_colouring(term)) and not (named.lighter > 0 and read_attribute(term)):
        return _for_colour(term, named, fitted)
    term = replace(term, sign=-term.sign) if opposite else term
    if attribute := read_attribute(term):
        return _for_attribute(term, attribute, attempt, fitted)
    if shapes := read_shapes(term):
        return Ways(
            colouring=colouring_among(term.phrase, "brows") if "brow" in term.phrase else None,
            shapes=shapes,
        )
    if fitted and (style := read_hairstyle(term)):
        dyed = term.sign > 0 and not style.hat
        return Ways(
            hairstyle=style, colouring=colouring_among(term.phrase, "hair") if dyed else None
        )
    return Ways()


def _for_colour(term: Term, named: Colouring, fitted: bool) -> Ways:
    # "A grey beard" on a shaven face grows the beard first.
    hair = read_attribute(replace(term, phrase=_facial_hair(term.phrase), degree=0))
    attribute = hair if fitted and named.part == "facial hair" else None
    if term.sign > 0:
        amount, further = (0.65 if term.degree < 0 else 1), (1.6 if term.degree > 0 else 1)
        return Ways(
            attribute, colouring=replace(named, amount=amount, lighter=further * named.lighter)
        )
    if named.part == "lips" or "grey" in term.phrase.replace("gray", "grey"):
        return Ways(colouring=Colouring(named.part, None, natural=True))
    return Ways(
        attribute, colouring=replace(named, lighter=-named.lighter) if named.lighter else None
    )


def _facial_hair(phrase: str) -> str:
    return next((name for name in FACIAL_HAIR if name in phrase.replace("must", "moust")), "beard")


def _for_attribute(term: Term, attribute: Attribute, attempt: int, fitted: bool) -> Ways:
    colouring, worn = colouring_for(attribute), read_worn(term)
    if attribute.name in FACIAL_HAIR and attribute.sign > 0:
        colouring = colouring_among(" ".join(attribute.unmet), "facial hair")
    if worn and worn.thing == "glasses":
        # The generator's are the more lifelike, but it has only one kind, and smears dark ones.
        if fitted and worn.kinds == {"glasses"} and not (attempt or attribute.unmet):
            return Ways(attribute)
        attribute = Attribute("glasses", -1)
    measured = attribute if fitted and recipe_for(attribute) else None
    # The generator's beards end at the chin.
    shapes = shapes_for(attribute)
    if (attribute.name, attribute.sign) == ("beard", 1) and re.search("long|big|bush", term.phrase):
        shapes = (Shape("beard length", 1 if "long" in term.phrase else 0.6),)
    return Ways(measured, None, colouring, worn, shapes)


def _merged(found: dict[Term, Ways]) -> dict[Term, Ways]:
    """A thing that two terms name, as in "a grin with teeth", is made once."""
    last = {(w.attribute.name, w.attribute.sign): t for t, w in found.items() if w.attribute}
    closed = ("open mouth", -1) in last
    every = sorted(
        ((t, s) for t, w in found.items() for s in w.shapes), key=lambda e: abs(e[1].amount)
    )
    strongest, merged = {shape.name: (term, shape) for term, shape in every}, {}
    for term, ways in found.items():
        if attribute := ways.attribute:
            if last[attribute.name, attribute.sign] != term and ways.names == [MEASURED]:
                continue
            if attribute.name == "open mouth" and attribute.sign > 0 and ("surprise", 1) in last:
                continue
            if closed and attribute.name in ("smile", "laugh") and attribute.sign > 0:
                ways = replace(ways, attribute=Attribute("smile", 1, -1))
        shapes = tuple(shape for shape in ways.shapes if strongest[shape.name] == (term, shape))
        if shapes or not ways.shapes or ways.names != [WARP]:
            merged[term] = replace(ways, shapes=shapes)
    return merged


def colourings(step: Step, fitted: bool) -> dict[Term, Colouring]:
    return {term: ways.colouring for term, ways in ways_of(step, fitted).items() if ways.colouring}


def hairstyles(step: Step, fitted: bool) -> list[Hairstyle]:
    """The hair, as one style, and then a hat over it."""
    ways = ways_of(step, fitted).values()
    styles = [each.hairstyle for each in ways if each.hairstyle]
    hats, hair = ([s for s in styles if (s.hat > 0) == wanted] for wanted in (True, False))
    # A new hat takes the old one off anyway.
    hair = [style for style in hair if not (hats and style.hat)]
    if not hair:
        return hats[-1:]
    style = combined(hair)
    # New colour on new bangs needs one head of hair that the generator can lighten.
    if any(each.colouring and each.colouring.part == "hair" for each in ways):
        style = replace(style, text=style.text or "hair")
    return [style, *hats[-1:]]
