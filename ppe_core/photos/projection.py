"""Moves a latent until the generator draws the photo's face, but no further than edits can bear."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import ROWS, WIDTH
from ppe_core.networks.generators.base import PREVIEW_SIZE, Generator, resize
from ppe_core.networks.generators.spaces import MAX_ROW_SCATTER, row_scatter
from ppe_core.photos.frames import pixel_centres
from ppe_core.photos.lbfgs import Lbfgs
from ppe_core.photos.mtcnn import Mtcnn
from ppe_core.progress import Progress

STEPS = 96
# The preview is only near the real picture. At these steps the gap is measured, and from then on
# added to it. Any earlier, and the latent wanders to where the preview is no guide.
CORRECTIONS = (70, 88)
# How far steps follow W's own spread, as in the instant mapper.
POWER = 0.25
# The fine rows take short steps: bent to the photo's colours, they would miscolour every edit.
ROW_RATES = torch.tensor([1.0] * 4 + [1.2, 1.2, 1.3, 1.3, 1.2, 1.0, 0.8] + [0.5] * 7)[:, None]
FEATURE_SIZE = 128
FEATURE_COST = 0.011
MOVE_COST = 0.012
FACE_WEIGHT, FACE_FEATURE_WEIGHT = 0.7, 20.0
# Past this scatter a latent edits badly, and soon would be taken for one of e4e's.
SCATTER, SCATTER_COST = 1.3, 0.05
_FACE_CENTRE, _FACE_HALF_WIDTH, _FACE_HALF_HEIGHT = 0.5 + 0.6j, 0.27, 0.3


def project(
    generator: Generator,
    detector: Mtcnn,
    picture: Tensor,
    inside: Tensor,
    start: Tensor,
    progress: Progress,
) -> Tensor:
    """From the (18, 512) `start`, towards an aligned (1, 3, 256, 256) picture where `inside`."""
    axes, spreads = generator.principal_axes
    lengths = ROW_RATES * spreads**POWER * spreads[50] ** (1 - POWER)
    image_loss = _image_loss(detector, picture, inside)
    optimizer, moves, gap = Lbfgs(), torch.zeros(ROWS * WIDTH), torch.zeros(())
    best, least = start, math.inf
    for step in range(STEPS):
        with torch.enable_grad():
            latent = start + (moves.requires_grad_().view(ROWS, WIDTH) * lengths) @ axes.T
            preview = generator.preview(latent[None]).cpu()
            if step in CORRECTIONS:
                real = resize(generator.synthesize(latent.detach()[None]), PREVIEW_SIZE).cpu()
                gap, least = real - preview.detach(), math.inf
                optimizer.cost_changed()
            scatter = row_scatter(generator, latent)
            cost = (
                image_loss(preview + gap)
                + MOVE_COST * moves.square().mean()
                + SCATTER_COST * (scatter - SCATTER).relu().square()
            )
            (gradient,) = torch.autograd.grad(cost, moves)
        if not gradient.isfinite().all():
            break
        if cost < least and scatter < (SCATTER + MAX_ROW_SCATTER) / 2:
            best, least = latent.detach(), float(cost.detach())
        moves = optimizer.next(moves.detach(), gradient)
        progress("Fitting the face", step + 1, STEPS)
    return best


def _image_loss(detector: Mtcnn, picture: Tensor, inside: Tensor) -> Callable[[Tensor], Tensor]:
    """Pixels alone give a blurred stranger. The detector's features bring back the likeness."""

    def features(images: Tensor) -> list[Tensor]:
        small = resize(images, FEATURE_SIZE).contiguous(memory_format=torch.channels_last)
        return [functional.normalize(level, eps=1.0) for level in detector.features("onet", small)]

    offsets = pixel_centres(PREVIEW_SIZE, PREVIEW_SIZE) / PREVIEW_SIZE - _FACE_CENTRE
    radii = (offsets.real / _FACE_HALF_WIDTH) ** 2 + (offsets.imag / _FACE_HALF_HEIGHT) ** 2
    face = (radii <= 1).float()[None, None]
    wanted = features(picture)
    weights = [resize(1 + FACE_FEATURE_WEIGHT * face, level.shape[-1]) for level in wanted]
    weights = [weight / weight.mean() for weight in weights]

    def cost(drawn: Tensor) -> Tensor:
        # Blacker than black looks right, but keeps a little pull so that it can come back.
        drawn = picture.lerp(drawn.lerp(drawn.clamp(-1, 1), 0.9), inside)
        total = ((1 + FACE_WEIGHT * face) * (drawn - picture).square()).mean()
        for weight, level, goal in zip(weights, features(drawn), wanted, strict=True):
            total = total + FEATURE_COST * (weight * (level - goal).square()).sum(dim=1).mean()
        return total

    return cost
