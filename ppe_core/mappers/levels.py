"""StyleCLIP's and PPE's mapper: a four-layer network for each group of rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.generators.base import LEAK
from ppe_core.layers import GROUPS, ROWS, WIDTH

DEPTH = 4
RATE = 0.01
LEVELS = {**GROUPS, "all": range(ROWS)}
"""A mapper has networks for some of the three groups, or a single one for all rows."""


def layer_shapes(level: str) -> dict[str, tuple[int, ...]]:
    parts = {"weight": (WIDTH, WIDTH), "bias": (WIDTH,)}
    return {f"{level}.{i}.{part}": shape for i in range(DEPTH) for part, shape in parts.items()}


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


@dataclass(frozen=True, eq=False)
class LevelsMapper:
    name: str
    prompt: str
    weights: Mapping[str, Tensor]
    scale: float = 1.0
    """Our own mappers are scaled so that factor 3 is strong but leaves the face intact."""
    generator: str | None = None
    """The fingerprint of the generator that it was trained on; published files do not say."""
    space: str | None = None
    training: Mapping[str, Any] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """How our own training ended."""
        losses = self.training["losses"]
        identity = f"{losses['identity']:.4f}" if self.training["identity_weight"] else "off"
        return (
            f"Trained “{self.prompt}” for {self.training['steps']} steps, to a gain of "
            f"{losses['gain']:.3f}. Losses: CLIP {losses['clip']:.4f}, "
            f"latent {losses['latent']:.4f}, entanglement {losses['entanglement']:.6f}, "
            f"identity term {identity}."
        )

    @torch.no_grad()
    def direction(self, latents: Tensor) -> Tensor:
        return self.scale * run_levels(self.weights, latents)
