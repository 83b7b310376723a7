"""Running a stage of a generator over horizontal bands of its input.

On a CPU, a whole 512x512 feature map neither fits the cache nor is reused by the allocator, so
each layer would wait on memory and page faults. A band goes through all the layers of a stage
while it is still in the cache. The result is the same.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

BAND_BYTES = 4 << 20

Stage = Callable[[Tensor, int], Tensor]
"""Takes a (1, C, rows, W) band and the index of its first row; may enlarge it."""


Span = tuple[float, float]
"""From a top to a bottom, in shares of the height."""
WHOLE = (0.0, 1.0)


def in_bands(stage: Stage, features: Tensor, reach: int, span: Span = WHOLE) -> Tensor:
    """`stage(features, 0)`, for a stage whose output looks `reach` input rows up and down.

    Outside `span` the output may be left at zero.
    """
    height = features.shape[2]
    rows = max(BAND_BYTES * height // features.nbytes, 8 * reach)
    if features.device.type != "cpu" or (rows >= height and span == WHOLE):
        return stage(features, 0)
    first, last = math.floor(span[0] * height), math.ceil(span[1] * height)
    parts = []
    for top in range(first, last, rows):
        start, bottom = max(top - reach, 0), min(top + rows, last)
        band = features[:, :, start : bottom + reach]
        output = stage(band, start)
        scale = output.shape[2] // band.shape[2]
        parts.append(output[:, :, (top - start) * scale : (bottom - start) * scale])
    drawn = torch.cat(parts, dim=2)
    return (
        drawn
        if span == WHOLE
        else functional.pad(drawn, (0, 0, first * scale, (height - last) * scale))
    )
