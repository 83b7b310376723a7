"""Running a stage of a generator over horizontal bands of its input.

On a CPU, a whole 512x512 feature map neither fits the cache nor is reused by the allocator, so
each layer would wait on memory and page faults. A band goes through all the layers of a stage
while it is still in the cache. The result is the same.
"""

from collections.abc import Callable

import torch
from torch import Tensor

BAND_BYTES = 4 << 20

Stage = Callable[[Tensor, int], Tensor]
"""Takes a (1, C, rows, W) band and the index of its first row; may enlarge it."""


def in_bands(stage: Stage, features: Tensor, reach: int) -> Tensor:
    """`stage(features, 0)`, for a stage whose output looks `reach` input rows up and down."""
    height = features.shape[2]
    rows = max(BAND_BYTES * height // features.nbytes, 8 * reach)
    if features.device.type != "cpu" or rows >= height:
        return stage(features, 0)
    parts = []
    for top in range(0, height, rows):
        start = max(top - reach, 0)
        band = features[:, :, start : top + rows + reach]
        output = stage(band, start)
        scale = output.shape[2] // band.shape[2]
        parts.append(output[:, :, (top - start) * scale : (top - start + rows) * scale])
    return torch.cat(parts, dim=2)
