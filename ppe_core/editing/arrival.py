"""Asks of each thing in a prompt whether it is there, by that thing's own measure."""

from collections.abc import Iterator

import torch

from ppe_core.attributes import measures
from ppe_core.attributes.measures import ParsedPicture
from ppe_core.editing.faults import STRONGER, WEAKER, Fault
from ppe_core.editing.moves import Move
from ppe_core.editing.planning import step_moves
from ppe_core.editing.steps import Steps
from ppe_core.editing.surface import Surface
from ppe_core.editing.ways import FACIAL_HAIR, Ways, named_colouring, ways_of
from ppe_core.hairstyles.donors import bangs_of, layout_of, length_of
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.prompts.attributes import read_attribute
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.hairstyles import Hairstyle
from ppe_core.prompts.shapes import Shape
from ppe_core.prompts.worn import worn_thing
from ppe_core.shapes.catalogue import zone_of

# The share of the way to its goal that a measure has to have gone.
ARRIVED = 0.5
# The parser sees little of a moustache that is plainly there.
MIN_COVER = 0.1
LENGTH_TOLERANCE, MIN_HAT, MIN_AMOUNT = 1.0, 0.04, 0.35
_PARTS = {
    "eyes": ("left eye", "right eye", "irises"),
    "eyebrows": ("left brow", "right brow"),
    "ears": ("ears",),
}
# As a share of the picture.
SHOWN = 0.002


def shortcomings(
    surface: Surface, steps: Steps, before: ParsedPicture, after: ParsedPicture
) -> Iterator[Fault]:
    step, models = steps[-1], surface.models
    moves = {move.target.prompt[0]: move for move in step_moves(models, surface.face, steps)}
    # Less than the usual factor, or a painted region, asks for less than the whole thing.
    whole = abs(step.factor) >= DEFAULT_FACTOR and step.region is None
    every = ways_of(step, models.is_fitted)
    for term, ways in every.items():
        if ways.unmet:
            kind = " ".join(ways.unmet)
            yield Fault(f"The generator cannot choose “{kind}”, so “{term}” is of the usual kind.")
        # What is taken off to make way for something else is not looked for.
        making_way = _facial_hair(ways) < 0 < max(map(_facial_hair, every.values()))
        if (move := moves.get(term)) and move.recipe and not making_way:
            notable = len(every) == 1 or bool(ways.attribute and ways.attribute.sign > 0)
            yield from _measured(term, ways, move, before, after if whole else None, notable)
        if ways.hairstyle and whole:
            length = surface.layers(steps)[-1].restylings[0].donor.length
            yield from _hair(term, ways.hairstyle, length, before, after)
        named = ways.colouring and named_colouring(term)
        if named and not surface.coloured(steps)[-1].mattes[term].found:
            where = "" if step.region is None else " in the region"
            yield Fault(f"Found no {named.part} to colour{where}: it may be covered, or too small.")
        if ways.shapes and whole and not read_attribute(term):
            yield from _shaped(term, surface.finished(steps).shapes[term], before)
        if ways.worn and ways.worn.thing == "earrings":
            yield from _hidden(term, "ears", after)
        if ways.worn and ways.worn.thing in ("lids", "eye makeup"):
            yield from _hidden(term, "eyes", before)


def _facial_hair(ways: Ways) -> int:
    """1 where it is added, and -1 where it is taken off."""
    return ways.attribute.sign if ways.attribute and ways.attribute.name in FACIAL_HAIR else 0


def _missed(term: Term, remedy: int) -> Fault:
    return Fault(f"The generator could not fully draw “{term}” on this face.", remedy)


def _measured(
    term: Term,
    ways: Ways,
    move: Move,
    before: ParsedPicture,
    after: ParsedPicture | None,
    notable: bool,
) -> Iterator[Fault]:
    if not move.rows:
        # A drawn thing may just have been left off.
        undrawn = after and worn_thing(term) and not torch.equal(before.picture, after.picture)
        if notable and len(ways.names) == 1 and not undrawn:
            yield Fault(f"The face already fits “{term}”, so it was left as it is.")
    elif after and move.recipe and move.recipe.shown:
        if move.recipe.shown(after) < MIN_COVER:
            yield _missed(term, STRONGER)
    elif after and move.recipe and (aim := move.recipe.aims[0]).measure and not ways.shapes:
        sign, start = (1 if aim.most > 0 else -1), aim.measure(before)
        wanted = min(sign * (aim.goal - start), aim.by)
        if not ways.worn and wanted > 0 and sign * (aim.measure(after) - start) < ARRIVED * wanted:
            yield _missed(term, STRONGER)


def _hair(
    term: Term, style: Hairstyle, length: float, before: ParsedPicture, after: ParsedPicture
) -> Iterator[Fault]:
    layout = layout_of(after.parsing)
    had, has = (face.parsing.of("hat").mean() for face in (before, after))
    if style.hat > 0:
        missed = bool(has < MIN_HAT)
    else:
        now, was = (float(length_of(each)) for each in (layout, layout_of(before.parsing)))
        missed = style.whole and abs(now - length) > LENGTH_TOLERANCE
        if style.longer:
            missed = style.longer * (now - was) < LENGTH_TOLERANCE / 2
        missed |= style.bangs * (float(bangs_of(layout)) - 0.4) < 0
    if missed:
        yield _missed(term, WEAKER)
    if style.hat == 0 and style.whole and had >= MIN_HAT:
        yield Fault(f"The hat was taken off, to show “{term}”.")
    if style.unseen:
        yield Fault(
            f"The hair is tied back, but the generator cannot draw the {style.unseen} itself."
        )


def _shaped(term: Term, shapes: tuple[Shape, ...], before: ParsedPicture) -> Iterator[Fault]:
    if abs(shapes[0].amount) < MIN_AMOUNT:
        yield Fault(f"The face nearly fits “{term}” already, so little changed.")
    yield from _hidden(term, zone_of(shapes[0]), before)


def _hidden(term: Term, zone: str, face: ParsedPicture) -> Iterator[Fault]:
    dark = zone == "eyes" and measures.lens_darkness(face) > 0.5
    if dark or (zone in _PARTS and face.parsing.of(*_PARTS[zone]).mean() < SHOWN):
        yield Fault(f"The {zone} are covered, so “{term}” may not sit right.")
