"""Tells a head from other things, by how near DINOv2's features are to those of generated heads.

The parser has a name for every pixel, and would call a hand hair or skin.
"""

from functools import cache

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED
from ppe_core.networks.dino import WIDTH
from ppe_core.parts.matting import ramp

KIND = "prototypes"
SHIPPED_PROTOTYPES = SHIPPED / "prototypes.safetensors"
# A patch is foreign below this cosine, if it is also this far below the person's own median.
FOREIGN, BELOW_OWN = 0.64, 0.16


def descriptors(features: Tensor) -> Tensor:
    """DINOv2's (1, FEATURES, h, w) to (h, w, WIDTH) unit vectors from its last block."""
    return functional.normalize(features[0, -WIDTH:].float().cpu().permute(1, 2, 0), dim=2)


def nearest_prototypes(patches: Tensor) -> Tensor:
    """(h, w): each of `descriptors`' highest cosine with a patch of a generated head."""
    return (patches @ _shipped().T).amax(dim=2)


def foreignness(patches: Tensor, own: Tensor) -> Tensor:
    """(h, w) from 0 to 1, for `descriptors`. `own` is mostly the person, at any size."""
    nearest = nearest_prototypes(patches)
    # A single odd patch is a highlight, or one of DINOv2's own artefacts.
    nearest = torch.from_numpy(ndimage.median_filter(nearest.numpy(), 3))
    sure = functional.adaptive_avg_pool2d(own[None], (len(nearest), nearest.shape[1]))[0] > 0.7
    limit = min(FOREIGN, float(nearest[sure].median()) - BELOW_OWN) if sure.any() else 0.0
    return 1 - ramp(nearest, limit - 0.05, limit + 0.05)


@cache
def _shipped() -> Tensor:
    return store.load(SHIPPED_PROTOTYPES, KIND)[0][KIND].float()
