"""A field says how far each place of an aligned face moves. Both are complex, in shares of the
frame's side."""

from collections.abc import Callable, Sequence

import torch
from scipy.interpolate import RBFInterpolator
from torch import Tensor

from ppe_core.parts.classes import LANDMARKS
from ppe_core.parts.parser import Parsing

Field = Callable[[Tensor], Tensor]
# Landmarks can lie on one another, as those of closed lips do.
SMOOTHING = 1e-5


def points(face: Parsing, group: str) -> Tensor:
    return torch.view_as_complex(face.points(group).contiguous())


def falloff(distances: Tensor, full: float, none: float) -> Tensor:
    """Smoothly from 1 at the first distance to 0 at the second."""
    share = ((none - distances) / (none - full)).clamp(0, 1)
    return share * share * (3 - 2 * share)


def oval(places: Tensor, centre: Tensor, width: float, height: float, full: float = 0.5) -> Tensor:
    """1 within `full` of these half-axes, and 0 past them."""
    offsets = places - centre
    return falloff(torch.hypot(offsets.real / width, offsets.imag / height), full, 1)


def spline(face: Parsing, shifts: dict[str, Tensor], reach: float, free: str = "") -> Field:
    """Moves these groups of landmarks, and holds the others, except the group that is `free`.
    Nothing moves further than `reach` from a moved one."""
    groups = [group for group in LANDMARKS if group not in ("irises", free)]
    starts = torch.cat([points(face, group) for group in groups])
    moves = torch.cat([shifts.get(group, 0 * points(face, group)) + 0j for group in groups])
    moved = starts[moves.abs() > 0]
    through = thin_plate(starts, moves)
    return lambda places: through(
        places, falloff((places[..., None] - moved).abs().amin(dim=-1), reach / 4, reach)
    )


def thin_plate(starts: Tensor, values: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
    """From places and weights to the weighted values there. A weight of 0 costs nothing."""
    fitted = RBFInterpolator(*map(torch.view_as_real, (starts, values)), smoothing=SMOOTHING)

    def at(places: Tensor, weights: Tensor) -> Tensor:
        result, near = torch.zeros_like(places), weights > 0
        found = torch.from_numpy(fitted(torch.view_as_real(places[near]))).float()
        result[near] = torch.view_as_complex(found) * weights[near]
        return result

    return at


def added(fields: Sequence[Field]) -> Field:
    return lambda places: torch.stack([field(places) for field in fields]).sum(dim=0)
