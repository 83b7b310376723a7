"""Clusters DINOv2's features of generated heads, at several sizes and in grey too."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.builders.parser.faces import choose_latents
from ppe_core.editing.models import Models
from ppe_core.networks.dino import PATCH, load_dino
from ppe_core.parts.prototypes import descriptors
from ppe_core.progress import Progress

FACES, PROTOTYPES, ROUNDS = 240, 640, 8
PATCHES_A_SIDE = (14, 20, 26)
GREY_EVERY = 7


@torch.no_grad()
def fit_prototypes(models: Models, progress: Progress) -> Tensor:
    """(PROTOTYPES, WIDTH) unit vectors, by spherical k-means."""
    dino, found = load_dino(models.generator.device, progress), []
    latents = choose_latents(models.generator, models.clip, models.atlas())[:FACES]
    for index, latent in enumerate(latents):
        picture, side = models.draw_small(latent), PATCHES_A_SIDE[index % len(PATCHES_A_SIDE)]
        rest = models.parser.parse(picture).of("background", "clothes")
        if index % GREY_EVERY == 0:
            picture = picture.mean(dim=1, keepdim=True).expand_as(picture)
        picture = functional.interpolate(picture, side * PATCH, mode="bilinear", antialias=True)
        head = functional.adaptive_avg_pool2d(rest[None], side)[0] < 0.6
        found.append(descriptors(dino.features(picture))[head])
        progress("Drawing heads", index + 1, FACES)
    patches = torch.cat(found)
    centres = patches[
        torch.randperm(len(patches), generator=torch.Generator().manual_seed(0))[:PROTOTYPES]
    ]
    for _ in range(ROUNDS):
        nearest = (patches @ centres.T).argmax(dim=1)
        centres = functional.normalize(centres.index_add(0, nearest, patches))
    return centres
