"""Finds how far a face has to go along a recipe's directions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.attributes.directions import shipped_directions
from ppe_core.attributes.measures import POSE, ParsedPicture
from ppe_core.attributes.recipes import Aim, Recipe

# Tried in turn, as shares of the furthest that an aim may go.
SHARES = (0.25, 0.45, 0.7, 1.0)
POSING_ROUNDS = 2
# A hat has to go over the hair too.
ROOM = 1.05
# The later rows stay the face's own, for its light.
DONOR_ROWS = 13


@dataclass(frozen=True, eq=False)
class Route:
    shift: Tensor
    """(18, 512), to add to the latent."""
    arrived: bool


def find_route(
    recipe: Recipe, latent: Tensor, start: ParsedPicture, look: Callable[[Tensor], ParsedPicture]
) -> Route:
    """`start` is the face as it is, and `look` draws and parses a latent. The first aim is the one
    that has to arrive; the others refine it."""
    if recipe.donor:
        donor = torch.cat([shipped_directions()[recipe.donor][:DONOR_ROWS], latent[DONOR_ROWS:]])
        return Route(_posed(donor, start, look) - latent, True)
    shift = torch.zeros_like(latent)
    arrivals: list[bool] = []
    for aim in recipe.aims:
        if arrivals and not aim.measure and not shift.any():
            continue
        direction = math.copysign(1, aim.most) * shipped_directions()[aim.direction]
        here = latent + shift
        face = look(here) if shift.any() and aim.measure else start
        distance, arrived = _distance(aim, face, look, here, direction)
        shift = shift + distance * direction
        arrivals.append(arrived)
    return Route(shift, arrivals[0])


def _posed(donor: Tensor, like: ParsedPicture, look: Callable[[Tensor], ParsedPicture]) -> Tensor:
    for _ in range(POSING_ROUNDS):
        drawn = look(donor)
        for name, measure in POSE.items():
            wanted = measure(like) * (ROOM if name == "head width" else 1)
            donor = donor + (wanted - measure(drawn)) * shipped_directions()[name]
    return donor


def _distance(
    aim: Aim,
    start: ParsedPicture,
    look: Callable[[Tensor], ParsedPicture],
    latent: Tensor,
    direction: Tensor,
) -> tuple[float, bool]:
    measure, most = aim.measure, abs(aim.most)
    if measure is None:
        return most, True

    sign, now = math.copysign(1, aim.most), measure(start)
    near, first = 0.0, min(sign * (aim.goal - now), aim.by)
    if (left := first) <= 0:
        return aim.least, True

    def shortfall(distance: float) -> float:
        return first - sign * (measure(look(latent + distance * direction)) - now)

    for far in (share * most for share in SHARES):
        if (still := shortfall(far)) > 0:
            near, left = far, still
        elif aim.past:
            middle = (near + far) / 2
            return (middle if shortfall(middle) <= 0 else far) + aim.past, True
        else:
            crossing = near + (far - near) * left / (left - still)
            return min(max(crossing * aim.then, aim.least), most * max(aim.then, 1)), True
    return most * min(aim.then, 1), left < first / 2
