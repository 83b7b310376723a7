"""StyleCLIP's and PPE's mapper: a four-layer network for each group of rows."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files.mapper_checkpoint import DEPTH, LEVELS, TrainedMapper
from ppe_core.layers import WIDTH
from ppe_core.networks.generators.base import LEAK

RATE = 0.01


def run_levels(weights: Mapping[str, Tensor], latents: Tensor) -> Tensor:
    """(N, 18, 512) to the same shape. Rows with no network get zeros. Differentiable."""
    output = torch.zeros_like(latents)
    for level, rows in LEVELS.items():
        if f"{level}.0.weight" not in weights:
            continue
        x = latents[:, rows.start : rows.stop]
        # Across the rows, not the features: the published weights were trained that way.
        x = x * torch.rsqrt(x.square().mean(dim=1, keepdim=True) + 1e-8)
        for i in range(DEPTH):
            x = functional.linear(x, weights[f"{level}.{i}.weight"]) / math.sqrt(WIDTH)
            x = functional.leaky_relu(RATE * (x + weights[f"{level}.{i}.bias"]), LEAK) * math.sqrt(
                2
            )
        output[:, rows.start : rows.stop] = x
    return output


@torch.no_grad()
def trained_direction(mapper: TrainedMapper, latents: Tensor) -> Tensor:
    """M(w): (N, 18, 512) to the same shape."""
    return mapper.scale * run_levels(mapper.weights, latents)
