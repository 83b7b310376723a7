"""Trains the U-Net that parses aligned faces."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.builders.parser import augmenting
from ppe_core.builders.parser.augmenting import chance, uniform
from ppe_core.builders.parser.dataset import LabelledFaces
from ppe_core.builders.parser.optimising import fast_precision, optimise, segmentation_loss
from ppe_core.builders.parser.polygons import SIZE
from ppe_core.builders.parser.stages import Stages
from ppe_core.parts.classes import PARTS
from ppe_core.parts.unet import ParserNetworks, expected_places

STEPS = 1200
BATCH = 8
RATE = 2e-3
_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_PARTS = torch.tensor(
    [PARTS.index(" ".join(_OTHER_SIDE.get(w, w) for w in part.split())) for part in PARTS]
)


def train_face_network(stages: Stages, networks: ParserNetworks, faces: LabelledFaces) -> None:
    pictures = torch.stack([functional.avg_pool2d(p.float(), 2).byte() for p in faces.pictures])
    # On the mean face, each landmark's mirror image lies on its twin.
    mean = faces.landmarks.mean(dim=0)
    mean = mean - mean.mean(dim=0)
    twins = torch.cdist(mean * torch.tensor([-1, 1]), mean).argmin(dim=1)

    def example(index: int) -> tuple[Tensor, Tensor, Tensor]:
        picture, labels, points = (
            pictures[index],
            faces.labels[index],
            2 * faces.landmarks[index] - 1,
        )
        if chance(0.5):
            picture, labels = picture.flip(2), _MIRRORED_PARTS[labels.flip(1).long()]
            points = points[twins] * torch.tensor([-1, 1])
        centre = uniform(-0.12, 0.12), uniform(-0.12, 0.12)
        matrix = augmenting.placement(uniform(0.85, 1.18), uniform(-12, 12), centre)
        picture, labels = augmenting.warped(picture, labels, augmenting.grid_of(matrix, SIZE))
        points = (points - matrix[:, 2]) @ matrix[:, :2].inverse().T
        return (
            augmenting.photographed(augmenting.restyled(picture, labels)),
            labels,
            points / 2 + 0.5,
        )

    def loss(step: int) -> Tensor:
        batch = map(example, torch.randint(len(pictures), (BATCH,)).tolist())
        inputs, labels, points = map(torch.stack, zip(*batch, strict=True))
        with fast_precision():
            logits, heatmaps = networks.face(*networks.stem(inputs))
        return segmentation_loss(logits, labels) + _landmark_loss(heatmaps, points)

    optimise(stages, "Training the face network", networks.face, loss, STEPS, RATE)


def _landmark_loss(heatmaps: Tensor, points: Tensor) -> Tensor:
    """The distance, and cross-entropy against a small Gaussian, which keeps to one peak."""
    side = heatmaps.shape[-1]
    offsets = torch.arange(side) + 0.5 - side * points[..., None]
    across, down = (-offsets.square()).softmax(dim=3).unbind(dim=2)
    target = (down[..., None] * across[..., None, :]).flatten(2)
    entropy = -(target * heatmaps.float().flatten(2).log_softmax(dim=2)).sum(dim=2).mean()
    return 0.1 * entropy + 10 * (expected_places(heatmaps) - points).abs().mean()
