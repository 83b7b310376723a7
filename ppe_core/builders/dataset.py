"""Draws thousands of random faces and records what CLIP sees in each: an atlas's raw data."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from ppe_core.files import store
from ppe_core.files.folders import data_folder
from ppe_core.layers import GROUPS, WIDTH, groups_to_rows
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import THUMBNAIL_SIZE, Generator, gaussian, resize
from ppe_core.progress import Progress

PART = 256
BATCH = 16
PLAIN_EVERY = 4
TRUNCATION = 0.85
# Far from the seeds that people type, so that the gallery's faces are new to the atlas.
FIRST_SEED = 3_000_000_000


@dataclass(frozen=True)
class Dataset:
    ws: Tensor
    """(N, 3, 512): a w for each layer group. Every fourth face has one w for all three, as real
    faces do; the rest mix, which shows what each group does by itself."""
    embeddings: Tensor
    """(N, 512), from CLIP."""
    thumbnails: Tensor
    """(N, 3, 32, 32), in [-1, 1]."""


@contextmanager
def resumable_dataset(
    generator: Generator, clip: Clip, count: int, progress: Progress
) -> Iterator[Dataset]:
    """Finished parts are kept until the block ends well, so a stopped run goes on where it was."""
    folder = data_folder() / "unfinished" / f"dataset-{generator.fingerprint}"
    parts = []
    for index, start in enumerate(range(0, count, PART)):
        size = min(PART, count - start)
        path = folder / f"{generator.fingerprint}-{index}-{size}.safetensors"
        parts.append(store.cached(path, partial(_draw_part, generator, clip, index, size)))
        progress("Drawing faces", start + size, count)
    yield Dataset(**{name: torch.cat([part[name] for part in parts]).float() for name in parts[0]})
    shutil.rmtree(folder, ignore_errors=True)


@torch.no_grad()
def _draw_part(generator: Generator, clip: Clip, index: int, size: int) -> dict[str, Tensor]:
    ws = generator.map(gaussian(FIRST_SEED + index, size * len(GROUPS))).view(size, -1, WIDTH)
    ws = generator.mean_w.lerp(ws, TRUNCATION)
    ws[::PLAIN_EVERY] = ws[::PLAIN_EVERY, :1].clone()
    embeddings, thumbnails = [], []
    for batch in groups_to_rows(ws).split(BATCH):
        pictures = generator.synthesize_small(batch)
        embeddings.append(clip.embed_images(pictures).half())
        thumbnails.append(resize(pictures, THUMBNAIL_SIZE).half())
    return {"ws": ws, "embeddings": torch.cat(embeddings), "thumbnails": torch.cat(thumbnails)}
