"""Finds the ordinary face that is most like a photo's: one w for each group of rows.

It stays well inside W, so it edits as a sampled face does. The likeness is `detail`'s job.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import groups_to_rows, rows_to_groups
from ppe_core.networks.generators.base import PREVIEW_SIZE, Generator, resize
from ppe_core.photos.frames import face_oval
from ppe_core.photos.mtcnn import Mtcnn
from ppe_core.progress import Progress

STEPS = 36
RATE = 0.13
# How far steps follow W's own spread, as in the instant mapper.
POWER = 0.6
# For the mean square distance from the mean face, in W's standard deviations.
PRIOR_COST = 0.025
FEATURE_SIZE = 128
FEATURE_COST = 0.011
# Edits are of the face, so it counts for more than its surroundings.
FACE_WEIGHT, FACE_FEATURE_WEIGHT = 4.0, 20.0


def project(
    generator: Generator,
    detector: Mtcnn,
    picture: Tensor,
    weights: Tensor,
    start: Tensor,
    progress: Progress,
) -> Tensor:
    """From the (18, 512) `start`, towards an aligned (1, 3, 256, 256) picture. Its (1, 1, 256, 256)
    `weights` are 0 where it is not to be copied."""
    axes, spreads = generator.principal_axes
    lengths = spreads**POWER * spreads[50] ** (1 - POWER)
    image_loss, start = _image_loss(detector, picture, weights), rows_to_groups(start)
    moves = torch.zeros_like(start, requires_grad=True)
    optimizer = torch.optim.Adam([moves], betas=(0.8, 0.95))
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = RATE * min(1, 2 * (1 - step / STEPS))
        with torch.enable_grad():
            ws = start + (moves * lengths) @ axes.T
            prior = ((ws - generator.mean_w) @ axes / spreads).square().mean()
            cost = image_loss(generator.preview(groups_to_rows(ws)[None]).cpu())
            (moves.grad,) = torch.autograd.grad(cost + PRIOR_COST * prior, moves)
        if not moves.grad.isfinite().all():
            break
        optimizer.step()
        progress("Fitting the face", step + 1, STEPS)
    return groups_to_rows(start + (moves.detach() * lengths) @ axes.T)


def as_shown(drawn: Tensor) -> Tensor:
    """Blacker than black looks right, but keeps a little pull so that it can come back."""
    return drawn.lerp(drawn.clamp(-1, 1), 0.9)


def _image_loss(detector: Mtcnn, picture: Tensor, weights: Tensor) -> Callable[[Tensor], Tensor]:
    """Pixels alone leave out thin things, such as glasses. The detector's features see them."""

    def features(images: Tensor) -> list[Tensor]:
        small = resize(images, FEATURE_SIZE).contiguous(memory_format=torch.channels_last)
        return [functional.normalize(level, eps=1.0) for level in detector.features("onet", small)]

    face, wanted = face_oval(PREVIEW_SIZE), features(picture)
    emphases = [resize(1 + FACE_FEATURE_WEIGHT * face, level.shape[-1]) for level in wanted]
    emphases = [emphasis / emphasis.mean() for emphasis in emphases]

    def cost(drawn: Tensor) -> Tensor:
        drawn = picture.lerp(as_shown(drawn), weights)
        total = ((1 + FACE_WEIGHT * face) * (drawn - picture).square()).mean()
        for emphasis, level, goal in zip(emphases, features(drawn), wanted, strict=True):
            total = total + FEATURE_COST * (emphasis * (level - goal).square()).sum(dim=1).mean()
        return total

    return cost
