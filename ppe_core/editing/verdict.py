"""Checks the picture that the user gets, and tries again where it fails."""

from dataclasses import replace
from math import copysign

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.editing.arrival import shortcomings
from ppe_core.editing.check import faint
from ppe_core.editing.damage import damage, invisible
from ppe_core.editing.faults import Fault
from ppe_core.editing.models import Models
from ppe_core.editing.planning import step_moves
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.editing.surface import Surface
from ppe_core.faces import Face
from ppe_core.layers import DEFAULT_FACTOR


def faults_of(surface: Surface, steps: Steps) -> list[Fault]:
    """Of the last step."""
    models, step = surface.models, steps[-1]
    if step.region is not None and not any(step.region):
        return [Fault("The region is empty, so nothing changed in the focused picture.")]
    if abs(step.factor) < 1 or (step.factor < 0 and not step.automatic):
        return []

    def pair(finished: bool) -> list[ParsedPicture]:
        pictures = (surface.crop(each, finished) for each in (steps[:-1], steps))
        return [ParsedPicture(picture, models.parse(picture), models.embed) for picture in pictures]

    before, after = pair(finished=True)
    moves = step_moves(models, surface.face, steps)
    missing = [
        *shortcomings(surface, steps, before, after),
        *faint(models, step, moves, before.picture, after.picture),
    ]
    if not invisible(before.picture, after.picture):
        # What is drawn or warped is new to the judge, but cannot melt.
        return [*missing, *damage(surface, steps, *pair(finished=False))]
    unexplained = not missing and abs(step.factor) >= DEFAULT_FACTOR
    return [Fault("Little changed: the face may have it already.")] if unexplained else missing


def settled(models: Models, face: Face, steps: Steps) -> Steps:
    """With the attempt at each step that has the fewest faults.

    That is decided on the aligned picture at the usual factor, so that neither the slider nor the
    size of a photo changes it.
    """
    if not steps:
        return steps
    earlier, step = settled(models, face, steps[:-1]), steps[-1]
    if not (step.automatic and step.factor):
        return *earlier, step
    usual, surface = (
        replace(step, factor=copysign(DEFAULT_FACTOR, step.factor)),
        Surface(models, face),
    )

    def choose() -> int:
        # Colours, drawn things and warps have no second way.
        if not (step_moves(models, face, (*earlier, usual)) or surface.restyles((usual,))):
            return 0
        faults = faults_of(surface, (*earlier, usual))
        for attempt in sorted({fault.remedy for fault in faults} - {0}):
            if len(faults_of(surface, (*earlier, replace(usual, attempt=attempt)))) < len(faults):
                return attempt
        return 0

    key = ("attempt", *cache_key(face, (*earlier, usual)))
    return *earlier, replace(step, attempt=models.cache.get("small", key, choose))
