"""Asks SAM 2.1 (arXiv 2408.00714) for sharp outlines of the parts that the probe found."""

import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ppe_core.builders.parser.optimising import fast_precision
from ppe_core.builders.parser.polygons import SIZE
from ppe_core.networks.dino import imagenet_normalised
from ppe_core.parts.classes import OUTER_PARTS

REPOSITORY = "facebook/sam2.1-hiera-tiny"
# Half of what it was trained at, for a fifth of the time.
INPUT_SIZE = 512
# Each outline, and the parts within it.
OUTLINED = {
    "hair": ("hair",),
    "hat": ("hat",),
    "clothes": ("clothes",),
    "head": ("skin", "facial hair", "glasses", "ears", "neck"),
}
POINTS = 5
MIN_PIXELS = 400


class Sam:
    def __init__(self) -> None:
        from transformers import Sam2Config, Sam2Model

        config = Sam2Config.from_pretrained(REPOSITORY).to_dict()
        config["prompt_encoder_config"]["image_size"] = INPUT_SIZE
        config["vision_config"]["backbone_feature_sizes"] = [
            [INPUT_SIZE // s] * 2 for s in (4, 8, 16)
        ]
        self._model = Sam2Model.from_pretrained(REPOSITORY, config=Sam2Config.from_dict(config))

    @torch.no_grad()
    def outlines(self, picture: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """From (1, 3, 512, 512) in [-1, 1] and rough (SIZE, SIZE) outer labels: each outline's
        (128, 128) logits, and its intersection over union with the labels, 0 if it is absent."""
        masks = torch.stack([mask_of(labels, parts) for parts in OUTLINED.values()])
        present = masks.sum(dim=(1, 2)) > MIN_PIXELS
        logits = torch.zeros(len(masks), INPUT_SIZE // 4, INPUT_SIZE // 4)
        overlaps = torch.zeros(len(masks))
        if not present.any():
            return logits, overlaps
        others = mask_of(labels, OUTER_PARTS[1:])
        points = [torch.cat([_spread(m), _spread(others & ~m)]) for m in masks[present]]
        signs = torch.tensor([1] * POINTS + [0] * POINTS).expand(1, len(points), -1)
        with fast_precision():
            found = self._model(
                imagenet_normalised(picture),
                input_points=torch.stack(points)[None] * INPUT_SIZE / SIZE,
                input_labels=signs,
            ).pred_masks[0]
        rough = functional.avg_pool2d(masks[present, None].float(), 2) > 0.5
        scores = ((found > 0) & rough).sum(dim=(2, 3)) / ((found > 0) | rough).sum(dim=(2, 3))
        overlaps[present], best = scores.max(dim=1)
        logits[present] = found[range(len(found)), best].float()
        return logits, overlaps


def mask_of(labels: Tensor, parts: tuple[str, ...]) -> Tensor:
    return torch.isin(labels, torch.tensor([OUTER_PARTS.index(part) for part in parts]))


def _spread(mask: Tensor) -> Tensor:
    """(POINTS, 2) places, far from the mask's edge and from each other."""
    padded = functional.pad(mask[::2, ::2], (1, 1, 1, 1))
    depth = torch.from_numpy(ndimage.distance_transform_edt(padded.numpy()))[1:-1, 1:-1].flatten()
    places = torch.cartesian_prod(*[torch.arange(0.5, SIZE, 2)] * 2).flip(1)
    apart, chosen = torch.full_like(depth, SIZE), []
    for _ in range(POINTS):
        chosen.append(places[(depth.clamp(max=8) * apart + depth).argmax()])
        apart = apart.minimum((places - chosen[-1]).norm(dim=1))
    return torch.stack(chosen)
