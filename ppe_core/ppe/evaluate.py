"""Evaluate over many faces: means, and their intervals. `editing.scores` measures each face."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.editing.scores import finite

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. None stands for undefined."""

    value: float | None
    low: float | None
    high: float | None


def mean(values: Tensor) -> Tensor:
    return values.mean(dim=-1)


def estimate(statistic: Callable[..., Tensor], *per_face: Tensor) -> Estimate:
    """A percentile bootstrap over faces. All columns are resampled together."""
    count = len(per_face[0])
    picks = torch.randint(count, (RESAMPLES, count), generator=torch.Generator().manual_seed(0))
    resampled = statistic(*(values[picks] for values in per_face)).sort().values
    low, high = resampled[RESAMPLES // 40], resampled[-1 - RESAMPLES // 40]
    return Estimate(finite(statistic(*per_face)), finite(low), finite(high))
