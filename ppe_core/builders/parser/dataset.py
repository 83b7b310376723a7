"""Generated faces with a model-labelled part for each pixel."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.builders.parser.faces import choose_latents, draw_faces
from ppe_core.builders.parser.inner import with_inner_parts
from ppe_core.builders.parser.mesh import find_meshes
from ppe_core.builders.parser.outer import label_outer_parts
from ppe_core.builders.parser.polygons import SIZE
from ppe_core.builders.parser.seeds import allowed_parts, sure_tags
from ppe_core.builders.parser.stages import Stages, Tensors
from ppe_core.builders.parser.tags import tag_ranks
from ppe_core.mappers.atlas import find_atlas
from ppe_core.networks.clip import load_clip
from ppe_core.networks.dino import PATCH, load_dino
from ppe_core.networks.generators.base import resize
from ppe_core.networks.generators.loading import load_mobile
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.parts.classes import MESH_ORDER

CPU = torch.device("cpu")
DINO_SIZE = 32 * PATCH


@dataclass(frozen=True)
class LabelledFaces:
    pictures: Tensor
    """uint8 (N, 3, 512, 512)."""
    labels: Tensor
    """uint8 (N, 256, 256): indices of PARTS."""
    outer_labels: Tensor
    """uint8 (N, 256, 256): indices of OUTER_PARTS."""
    landmarks: Tensor
    """(N, K, 2), in shares of the side."""
    features: Tensor
    """(N, FEATURES, 32, 32), from DINOv2."""


def labelled_faces(stages: Stages) -> LabelledFaces:
    generator = load_mobile("cpu", stages.progress)
    clip, dino = load_clip(CPU, progress=stages.progress), load_dino(CPU, stages.progress)
    atlas = find_atlas(FFHQ, generator.name)
    latents = stages.once(
        "Choosing faces", lambda: {"latents": choose_latents(generator, clip, atlas)}
    )["latents"]
    count = len(latents)
    drawn = stages.in_chunks(
        "Drawing faces", count, lambda r: draw_faces(generator, clip, latents[r])
    )
    pictures = drawn["pictures"]
    found = stages.in_chunks("Finding landmarks", count, lambda rows: find_meshes(pictures[rows]))
    meshes, usable = found["meshes"], found["meshes"].flatten(1).any(dim=1)
    ranks = tag_ranks(clip, drawn["embeddings"])
    tags = [sure_tags({tag: float(rank[i]) for tag, rank in ranks.items()}) for i in range(count)]

    def small(index: int) -> Tensor:
        return resize(pictures[index, None] / 255, SIZE)[0]

    def compute_features(rows: slice) -> Tensors:
        each = [dino.features(resize(p / 127.5 - 1, DINO_SIZE)) for p in pictures[rows].split(1)]
        return {"features": torch.cat(each).half()}

    def place_seeds(rows: slice) -> Tensors:
        each = [
            allowed_parts(small(i), meshes[i], found["people"][i] / 255, tags[i])
            for i in range(rows.start, rows.stop)
        ]
        return {"allowed": torch.stack(each)}

    features = stages.in_chunks("Computing features", count, compute_features)["features"]
    allowed = stages.in_chunks("Placing seeds", count, place_seeds)["allowed"]

    def label() -> Tensors:
        outer = label_outer_parts(stages, pictures, features, allowed, tags)
        labels = [with_inner_parts(outer[i], small(i), meshes[i], tags[i]) for i in range(count)]
        return {"outer": outer, "all": torch.stack(labels)}

    labels = stages.once("Labelling", label)
    tensors = pictures, labels["all"], labels["outer"], meshes[:, MESH_ORDER], features
    return LabelledFaces(*(tensor[usable] for tensor in tensors))
