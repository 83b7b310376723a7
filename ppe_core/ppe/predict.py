"""Predict, over the atlas or the user's own faces. `prompts.entanglement` does the ranking."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import Generator
from ppe_core.progress import Progress

BATCH = 16
MIN_CORPUS, MAX_CORPUS = 8, 4096


def entangled_attributes(
    models: Models, prompt: str, faces: Sequence[Face] | None, progress: Progress
) -> list[str]:
    """Strongest first, in the atlas or in `faces`."""
    target = models.target(prompt).about_faces
    if faces is None:
        return target.anchor_names
    corpus = _embed_faces(models.generator, models.clip, faces, progress)
    return [models.vocabulary.attributes[index] for index in target.anchors_in(corpus)]


@torch.no_grad()
def _embed_faces(
    generator: Generator, clip: Clip, faces: Sequence[Face], progress: Progress
) -> Tensor:
    """(N, 512): the user's own faces as a corpus, or the first `MAX_CORPUS` of them."""
    if len(faces) < MIN_CORPUS:
        raise InputError(f"Predict needs at least {MIN_CORPUS} faces to compare, not {len(faces)}.")
    faces, embeddings = faces[:MAX_CORPUS], []
    for start in range(0, len(faces), BATCH):
        latents = torch.stack([face.latent for face in faces[start : start + BATCH]])
        embeddings.append(clip.embed_images(generator.synthesize_small(latents)).cpu())
        progress("Looking at the faces", start + len(latents), len(faces))
    return torch.cat(embeddings)
