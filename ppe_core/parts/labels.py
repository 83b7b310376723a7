"""Tells the parts of a face apart, from the generator's own features.

Generated faces are aligned, so some spots are nearly always the same part. A linear classifier
fitted on those spots alone then finds each part's true outline in any face. It needs no labelled
data and works on any generator of FFHQ-aligned faces.
"""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import cache_folder
from ppe_core.networks.generators.base import Generator, resize

GRID = 64
FACES = 64
FIRST_SEED = 4_000_000_000
RIDGE = 0.1
RECIPE_VERSION = 1

# Ellipses (x, y, half width, half height) on the left half of a unit square; they are mirrored.
SPOTS = {
    "background": [(0.02, 0.04, 0.09, 0.1), (0.0, 0.25, 0.04, 0.12)],
    "clothes": [(0.17, 0.99, 0.1, 0.03)],
    "neck": [(0.46, 0.99, 0.08, 0.025)],
    "hair": [(0.45, 0.1, 0.11, 0.05), (0.29, 0.17, 0.05, 0.05), (0.22, 0.3, 0.025, 0.07)],
    "forehead": [(0.47, 0.32, 0.11, 0.045)],
    "eyebrows": [(0.38, 0.41, 0.07, 0.016)],
    # The whole band that glasses lie in: CLIP is content with half a pair, and people are not.
    "eyes": [(0.385, 0.49, 0.13, 0.05)],
    "nose": [(0.5, 0.59, 0.04, 0.035), (0.48, 0.62, 0.045, 0.02)],
    "cheeks": [(0.335, 0.63, 0.055, 0.04)],
    "ears": [(0.2, 0.56, 0.018, 0.045)],
    "mouth": [(0.5, 0.74, 0.085, 0.025)],
    "jaw": [(0.5, 0.865, 0.09, 0.035), (0.33, 0.77, 0.035, 0.06), (0.47, 0.675, 0.06, 0.01)],
}
NAMES = list(SPOTS)
HEAD = [name for name in NAMES if name not in ("background", "clothes")]
# Long hair hangs here on some faces only. Colour says on which.
_BESIDE_THE_FACE = [(0.13, 0.68, 0.07, 0.26), (0.2, 0.54, 0.03, 0.07), (0.17, 0.99, 0.1, 0.03)]


def among(*names: str) -> Tensor:
    """One boolean for each of `NAMES`."""
    return torch.tensor([name in names for name in NAMES])


def ellipses(spots: list[tuple[float, float, float, float]], size: int = GRID) -> Tensor:
    """A boolean (size, size) picture of the ellipses and their mirror images."""
    y, x = torch.meshgrid(2 * [(torch.arange(size) + 0.5) / size], indexing="ij")
    inside = [((x - cx) / w) ** 2 + ((y - cy) / h) ** 2 <= 1 for cx, cy, w, h in spots]
    left = torch.stack(inside).any(dim=0)
    return left | left.flip(1)


@cache
def usual_layout(size: int) -> Tensor:
    """(size, size) indices into `NAMES`: each place goes to the nearest part's spots."""
    places = torch.ones(GRID, GRID).nonzero().float()
    distances = [
        torch.cdist(places, ellipses(spots).nonzero().float()).amin(dim=1)
        for spots in SPOTS.values()
    ]
    return resize(torch.stack(distances).view(1, -1, GRID, GRID), size)[0].argmin(dim=0)


@dataclass(frozen=True)
class PartClassifier:
    generator: Generator
    weight: Tensor
    """(features + 1, parts); the last row is the bias."""

    @torch.no_grad()
    def label(self, latent: Tensor) -> Tensor:
        """(64, 64) indices into `NAMES`."""
        levels = _levels(self.generator, latent)
        weights = self.weight[:-1].split([level.shape[1] for level in levels])
        scores = self.weight[-1][:, None, None] + sum(
            resize(torch.einsum("bchw,cp->bphw", level, weight), GRID)
            for level, weight in zip(levels, weights, strict=True)
        )
        return functional.avg_pool2d(scores, 3, 1, 1, count_include_pad=False)[0].argmax(dim=0)


def _levels(generator: Generator, latent: Tensor) -> list[Tensor]:
    """The features from 16x16 to 64x64, each place's vector at unit length."""
    levels = []

    def record(features: Tensor) -> Tensor:
        if features.shape[-1] >= 16 and features.shape[1] > 3:
            levels.append(functional.normalize(features.float()).cpu())
        return features

    last = generator.trunk(latent.to(generator.device), record)
    return levels or [functional.normalize(last.float()).cpu()]


def load_classifier(generator: Generator) -> PartClassifier:
    """Fitted on first use, and then kept in the cache."""
    path = cache_folder() / f"parts-{RECIPE_VERSION}-{generator.fingerprint}.safetensors"
    return PartClassifier(
        generator, store.cached(path, lambda: {"weight": fit_parts(generator)})["weight"]
    )


@torch.no_grad()
def fit_parts(generator: Generator) -> Tensor:
    """`PartClassifier.weight`, by ridge regression with each part counting alike."""
    examples: list[Tensor] = []
    labels = []
    for latent in generator.sample(range(FIRST_SEED, FIRST_SEED + FACES)):
        colours = resize(generator.preview(latent[None]), GRID)[0].cpu()
        known = _known_places(colours).flatten()
        places = (known >= 0).nonzero()[:, 0]
        # Neighbours say the same, so every other one will do.
        places = places[len(examples) % 2 :: 2]
        levels = [
            resize(level, GRID)[0].flatten(1).T[places] for level in _levels(generator, latent)
        ]
        examples.append(torch.cat(levels, dim=1))
        labels.append(known[places])
    x, label = torch.cat(examples), torch.cat(labels)
    centre, spread = x.mean(dim=0), x.std(dim=0) + 1e-4
    x = functional.pad((x - centre) / spread, (0, 1), value=1.0)
    share = torch.bincount(label).float().rsqrt()[label]
    weighted = x.T * share / share.sum()
    targets = functional.one_hot(label, len(NAMES)).float()
    weight = torch.linalg.solve(weighted @ x + RIDGE * torch.eye(x.shape[1]), weighted @ targets)
    coefficients = weight[:-1] / spread[:, None]
    return torch.cat([coefficients, (weight[-1] - centre @ coefficients)[None]])


def _known_places(colours: Tensor) -> Tensor:
    """(64, 64) labels for one (3, 64, 64) picture; -1 where the part is not known."""
    known = torch.full((GRID, GRID), -1)
    for index, spots in enumerate(SPOTS.values()):
        known[ellipses(spots)] = index

    def distance_to(part: str) -> Tensor:
        palette = colours[:, known == NAMES.index(part)].T
        distances = torch.cdist(colours.flatten(1).T, palette)
        return distances.quantile(0.15, dim=1).view(GRID, GRID)

    hair, background, skin = map(distance_to, ("hair", "background", "cheeks"))
    beside = ellipses(_BESIDE_THE_FACE)
    known[beside & (known < 0) & (background < 0.15) & (hair > 3 * background)] = NAMES.index(
        "background"
    )
    known[(known == NAMES.index("forehead")) & (2 * hair < skin)] = NAMES.index("hair")
    known[(known == NAMES.index("clothes")) & (hair < 0.2)] = -1
    known[(known == NAMES.index("ears")) & (skin > hair)] = -1
    known[beside & (hair < 0.15) & (torch.minimum(background, skin) > 3 * hair) & _long(hair)] = (
        NAMES.index("hair")
    )
    return known


def _long(unlike_hair: Tensor) -> Tensor:
    """True down each side for as long as the hair's colour goes on unbroken from ear level."""
    width = slice(5, 15)
    sides = [unlike_hair[:, width], unlike_hair.flip(1)[:, width]]
    rows = [((side < 0.2).float().mean(dim=1) > 0.3) | (torch.arange(GRID) < 28) for side in sides]
    halves = [row.cummin(dim=0).values[:, None].expand(GRID, GRID // 2) for row in rows]
    return torch.cat(halves, dim=1)
