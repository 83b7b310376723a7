"""Draws thousands of random faces and records what CLIP sees in each: an atlas's raw data."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.clip import Clip
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files import store
from ppe_core.files.folders import data_folder
from ppe_core.generators.base import PREVIEW_SIZE, Generator, gaussian, resize
from ppe_core.layers import GROUPS, WIDTH
from ppe_core.progress import Progress

PART = 256
BATCH = 16
PLAIN_EVERY = 4
THUMBNAIL = 32
MIN_CORPUS, MAX_CORPUS = 8, 4096
TRUNCATION = 0.85
# Far from the seeds that people type, so that the gallery's faces are new to the atlas.
FIRST_SEED = 3_000_000_000


@dataclass(frozen=True)
class Survey:
    ws: Tensor
    """(N, 3, 512): a w for each layer group. Every fourth face has one w for all three, as real
    faces do; the rest mix, which shows what each group does by itself."""
    embeddings: Tensor
    """(N, 512), from CLIP."""
    thumbnails: Tensor
    """(N, 3, 32, 32), in [-1, 1]."""


def groups_to_rows(per_group: Tensor) -> Tensor:
    """(..., 3, 512) to (..., 18, 512)."""
    return per_group[..., [i for i, rows in enumerate(GROUPS.values()) for _ in rows], :]


@contextmanager
def resumable_survey(
    generator: Generator, clip: Clip, count: int, progress: Progress
) -> Iterator[Survey]:
    """Finished parts are kept until the block ends well, so a stopped run goes on where it was."""
    folder = data_folder() / "unfinished" / f"survey-{generator.fingerprint}"
    parts = []
    for index, start in enumerate(range(0, count, PART)):
        size = min(PART, count - start)
        path = folder / f"{generator.fingerprint}-{index}-{size}.safetensors"
        if not path.is_file():
            store.save(path, "survey", _survey_part(generator, clip, index, size), {})
        parts.append(store.load(path, "survey")[0])
        progress("Surveying faces", start + size, count)
    yield Survey(**{name: torch.cat([part[name] for part in parts]).float() for name in parts[0]})
    shutil.rmtree(folder)


@torch.no_grad()
def _survey_part(generator: Generator, clip: Clip, index: int, size: int) -> dict[str, Tensor]:
    ws = generator.map(gaussian(FIRST_SEED + index, size * len(GROUPS))).view(size, -1, WIDTH)
    ws = generator.mean_w.lerp(ws, TRUNCATION)
    ws[::PLAIN_EVERY] = ws[::PLAIN_EVERY, :1].clone()
    embeddings, thumbnails = [], []
    for batch in groups_to_rows(ws).split(BATCH):
        pictures = _draw_small(generator, batch)
        embeddings.append(clip.embed_images(pictures).half())
        thumbnails.append(resize(pictures, THUMBNAIL).half())
    return {"ws": ws, "embeddings": torch.cat(embeddings), "thumbnails": torch.cat(thumbnails)}


def _draw_small(generator: Generator, latents: Tensor) -> Tensor:
    # Not the preview: it misses small things that prompts name, such as earrings.
    drawn = [resize(generator.synthesize(one), PREVIEW_SIZE) for one in latents.split(1)]
    return torch.cat(drawn).clamp(-1, 1)


@torch.no_grad()
def embed_faces(
    generator: Generator, clip: Clip, faces: Sequence[Face], progress: Progress
) -> Tensor:
    """(N, 512): the user's own faces as a corpus, or the first `MAX_CORPUS` of them."""
    if len(faces) < MIN_CORPUS:
        raise InputError(f"Predict needs at least {MIN_CORPUS} faces to compare, not {len(faces)}.")
    faces, embeddings = faces[:MAX_CORPUS], []
    for start in range(0, len(faces), BATCH):
        latents = torch.stack([face.latent for face in faces[start : start + BATCH]])
        embeddings.append(clip.embed_images(_draw_small(generator, latents)).cpu())
        progress("Looking at the faces", start + len(latents), len(faces))
    return torch.cat(embeddings)
