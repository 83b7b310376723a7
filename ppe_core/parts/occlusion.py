"""Where little light reaches a part. A dark part hides this, and a lightened one needs it."""

import torch
from skimage.measure import label, regionprops
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.matting import blur, ramp

SIZE = 64
PUPIL = 0.42


def hair_occlusion(head: Tensor) -> Tensor:
    """From the head's (h, w) probability. Light comes from above, so most is beside the jaw."""
    small = functional.interpolate(head[None, None], (SIZE, SIZE), mode="area")[0]
    radius = max(1, round(0.2 * float(small.sum().sqrt())))
    above = small.sum(dim=2, keepdim=True).cumsum(dim=1) / small.sum().clamp(min=1e-6)
    shade = ramp(blur(blur(small, radius), radius), 0, 0.4) * (0.35 + 0.65 * above)
    return functional.interpolate(shade[None], head.shape, mode="bilinear")[0, 0]


def iris_occlusion(alpha: Tensor) -> Tensor:
    """From the irises' (h, w) matte: each one's pupil, its rim, and the shadow of its lid."""
    y, x = torch.meshgrid(*(torch.arange(side) + 0.5 for side in alpha.shape), indexing="ij")
    shade = torch.zeros_like(alpha)
    for iris in regionprops(label((alpha > 0.5).numpy())):
        top, left, bottom, right = iris.bbox
        radius = max(right - left, bottom - top) / 2
        # The upper lid covers more of it than the lower one.
        down = (y - (iris.centroid[0] + 0.5 + bottom - radius) / 2) / radius
        distance = torch.hypot((x - (left + right) / 2) / radius, down)
        pupil, rim = 1 - ramp(distance, PUPIL - 0.1, PUPIL + 0.1), 0.6 * ramp(distance, 0.7, 1)
        lid = 0.7 * (1 - ramp((y - top) / radius, 0.1, 0.8))
        lit = (1 - pupil) * (1 - rim) * (1 - lid)
        shade = torch.where(distance < 1.6, 1 - lit, shade)
    return shade
