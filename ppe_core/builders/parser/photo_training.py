"""Trains the decoder that parses photos, on scenes put together from generated faces."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.builders.parser import augmenting
from ppe_core.builders.parser.augmenting import chance, uniform
from ppe_core.builders.parser.dataset import CPU, LabelledFaces
from ppe_core.builders.parser.optimising import fast_precision, optimise, segmentation_loss
from ppe_core.builders.parser.stages import Stages, Tensors
from ppe_core.networks.dino import load_dino
from ppe_core.parts.parser import for_dino
from ppe_core.parts.unet import CELL, ParserNetworks

SCENES = 512
SCENE_SIZE = 26 * CELL
# The decoder is local, so it learns from windows of this many cells a side.
WINDOW = 12
STEPS = 900
BATCH = 12
RATE = 3e-3


def train_photo_decoder(stages: Stages, networks: ParserNetworks, faces: LabelledFaces) -> None:
    dino = load_dino(CPU, stages.progress)

    def compose(rows: slice) -> Tensors:
        torch.manual_seed(rows.start)
        scenes = [_scene(faces) for _ in range(rows.start, rows.stop)]
        pictures, labels = map(torch.stack, zip(*scenes, strict=True))
        features = torch.cat([dino.features(for_dino(one)).half() for one in pictures.split(1)])
        return {"pictures": (127.5 * pictures + 128).byte(), "labels": labels, "features": features}

    scenes = stages.in_chunks("Composing scenes", SCENES, compose)

    def example() -> tuple[Tensor, Tensor, Tensor]:
        if chance(0.6):
            i = int(torch.randint(SCENES, ()))
            return _window(scenes["features"][i], scenes["pictures"][i], scenes["labels"][i])
        i = int(torch.randint(len(faces.pictures), ()))
        labels = faces.outer_labels[i].repeat_interleave(2, 0).repeat_interleave(2, 1)
        return _window(faces.features[i], faces.pictures[i], labels)

    def loss(step: int) -> Tensor:
        batch = [example() for _ in range(BATCH)]
        features, pictures, labels = map(torch.stack, zip(*batch, strict=True))
        with fast_precision():
            logits = networks.photo(features, *networks.stem(pictures / 127.5 - 1))
        return segmentation_loss(logits, labels)

    optimise(stages, "Training the photo decoder", networks.photo, loss, STEPS, RATE)


def _window(features: Tensor, picture: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    # Clamped, so that the border is seen as often as the middle.
    last = features.shape[-1] - WINDOW
    top, left = torch.randint(-3, last + 4, (2,)).clamp(0, last).tolist()
    rows, columns = (slice(CELL * start, CELL * (start + WINDOW)) for start in (top, left))
    cells = features[:, top : top + WINDOW, left : left + WINDOW]
    return cells, picture[:, rows, columns], labels[rows, columns]


def _scene(faces: LabelledFaces) -> tuple[Tensor, Tensor]:
    """One to three people, smaller and anywhere, so that a part is not known by its place."""
    scene = augmenting.clutter(SCENE_SIZE)
    labels = torch.zeros(SCENE_SIZE, SCENE_SIZE, dtype=torch.uint8)
    count = int(torch.randint(1, 4, ()))
    for order, index in enumerate(torch.randint(len(faces.pictures), (count,)).tolist()):
        scale = uniform(0.55, 1.05) if count == 1 else uniform(0.35, 0.7)
        centre = ((2 * order + 1) / count - 1) * 0.85 + uniform(-0.2, 0.2), uniform(-0.45, 0.3)
        degrees = uniform(-40, 40) if chance(0.3) else uniform(-10, 10)
        grid = augmenting.grid_of(augmenting.placement(scale, degrees, centre), SCENE_SIZE)
        x, y = grid[0].unbind(dim=2)
        x = -x if chance(0.5) else x
        # The picture's last rows go on downwards, as a body and long hair do.
        reach = uniform(1.3, 3)
        inside = (x.abs() < 1) & (y > -1) & (y < reach)
        y = torch.where(y > 1, 0.86 + ((y - 1) % 0.28 - 0.14).abs(), y)
        size = round(1.2 * scale * SCENE_SIZE)
        source = functional.interpolate(
            faces.pictures[index, None], size, mode="bilinear", antialias=True
        )
        picture, parts = augmenting.warped(
            source[0], faces.outer_labels[index], torch.stack([x, y], 2)[None]
        )
        picture = augmenting.restyled(picture, parts)
        # Skin that is repeated downwards would be a chain of chins.
        inside &= (grid[0, ..., 1] < 1) | (parts <= augmenting.HAIR)
        if order or chance(0.3):
            inside &= parts != augmenting.BACKGROUND
        scene, labels = scene.lerp(picture, augmenting.soft(inside)), parts.where(inside, labels)
    return augmenting.photographed(scene), labels
