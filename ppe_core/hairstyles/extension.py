"""Carries a donor's hair on past the generator's frame, for a photo that shows more."""

import math

import torch
from torch import Tensor

from ppe_core.parts.matting import ramp
from ppe_core.photos.frames import sample

CENTRE = 0.5 + 0.5j
RAYS, POINTS, ROUNDS = 96, 160, 150
# Hair that is cut by the frame goes on for at least this share of it.
PAST = 0.025
# The outline where there is no hair.
HEAD = 0.33


def depth_past(hair: Tensor, places: Tensor) -> Tensor:
    """How far each complex place lies inside the outline that the (n, n) hair would have if the
    frame did not cut it. That outline is the roundest that holds the cut."""
    rays = torch.polar(torch.ones(RAYS), torch.arange(RAYS) * (2 * math.pi / RAYS))
    edge = 0.5 / torch.maximum(rays.real.abs(), rays.imag.abs())
    radii = edge[:, None] * (torch.arange(POINTS) + 0.5) / POINTS
    along = sample(hair[None, None], torch.view_as_real(CENTRE + rays[:, None] * radii), "bilinear")
    inside = along[0, 0] > 0.5
    cut, reach = inside[:, -2], (radii * inside).amax(dim=1)
    reach = reach.clamp(min=HEAD)
    for _ in range(ROUNDS):
        even = (reach.roll(1) + reach.roll(-1)) / 2
        reach = torch.where(cut, even.maximum(edge + PAST), reach)
    for _ in range(3):
        reach = (reach.roll(1) + 2 * reach + reach.roll(-1)) / 4
    turn = (places - CENTRE).angle() % (2 * math.pi) * (RAYS / (2 * math.pi))
    first = turn.floor().long()
    outline = reach[first % RAYS].lerp(reach[(first + 1) % RAYS], turn - first)
    return outline - (places - CENTRE).abs()


def past_the_frame(places: Tensor) -> Tensor:
    """From 0 just inside the frame's edge to 1 on it."""
    return ramp(torch.view_as_real(places - CENTRE).abs().amax(dim=-1), 0.47, 0.5)
