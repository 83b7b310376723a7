"""Spreads labels over whole pictures, by a small classifier on DINOv2's features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.builders.parser.optimising import optimise, partial_label_loss
from ppe_core.builders.parser.polygons import SIZE
from ppe_core.builders.parser.stages import Stages
from ppe_core.networks.dino import FEATURES
from ppe_core.parts.classes import OUTER_PARTS

STEPS = 1000
BATCH = 1024
HIDDEN = 128
RATE = 3e-3


def fit_probe(
    stages: Stages, task: str, features: Tensor, allowed: Tensor, linear: bool
) -> nn.Module:
    """From (N, FEATURES, h, h), and (N, len(OUTER_PARTS), SIZE, SIZE) booleans. A linear probe
    cannot learn the faults of rough labels."""
    stride = SIZE // features.shape[-1]
    tokens = features.permute(0, 2, 3, 1).flatten(0, 2)
    allowed = allowed[:, :, stride // 2 :: stride, stride // 2 :: stride]
    allowed = allowed.permute(0, 2, 3, 1).flatten(0, 2)
    choices = allowed.sum(dim=1)
    # Rare parts are drawn more often, and patches that have several parts left less often.
    counts = allowed[choices == 1].sum(dim=0).clamp(min=1)
    weights = (counts.max() / counts) ** (0.5 if linear else 0.25)
    weights = torch.where(choices == 1, weights[allowed.byte().argmax(dim=1)], 0.3) * (choices > 0)
    torch.manual_seed(0)
    order = torch.multinomial(weights, STEPS * BATCH, replacement=True).view(STEPS, BATCH)
    layers = [] if linear else [nn.Linear(FEATURES, HIDDEN), nn.GELU(), nn.Dropout(0.2)]
    probe = nn.Sequential(*layers, nn.Linear(FEATURES if linear else HIDDEN, len(OUTER_PARTS)))

    def loss(step: int) -> Tensor:
        return partial_label_loss(probe(tokens[order[step]].float()), allowed[order[step]])

    return optimise(stages, task, probe, loss, STEPS, RATE)


def probe_logits(probe: nn.Module, features: Tensor) -> Tensor:
    """(N, len(OUTER_PARTS), h, h)."""
    rows = [probe(one.permute(1, 2, 0).float()) for one in features]
    return torch.stack(rows).permute(0, 3, 1, 2)


def enlarged(maps: Tensor) -> Tensor:
    """(C, h, h) to (C, SIZE, SIZE)."""
    return functional.interpolate(maps[None].float(), SIZE, mode="bilinear")[0]
