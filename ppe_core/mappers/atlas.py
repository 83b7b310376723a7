"""An atlas: what one generator's latents look like to CLIP. It knows no prompts."""

from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ppe_core.errors import InputError, MissingAtlasError
from ppe_core.files import store
from ppe_core.files.folders import SHIPPED, data_folder
from ppe_core.files.strict import require_exactly, tensors_under
from ppe_core.fitting import fit
from ppe_core.generators.base import Generator
from ppe_core.generators.spaces import FFHQ
from ppe_core.layers import GROUPS
from ppe_core.limits import MAX_ATLAS_FACES, MIN_ATLAS_FACES
from ppe_core.mappers.surrogate import EMBEDDING, LOOKS, Surrogate
from ppe_core.mappers.survey import PLAIN_EVERY, THUMBNAIL, Survey
from ppe_core.progress import Progress, silent

KIND = "atlas"
FACES = 16_384
EPOCHS = 80
SHIPPED_ATLAS = SHIPPED / "atlas.safetensors"


@dataclass(frozen=True, eq=False)
class Atlas:
    surrogate: Surrogate
    corpus: Tensor
    """(N, 512): CLIP's embeddings of plain faces."""
    mean_w: Tensor
    axes: Tensor
    """(512, 512): each row is one standard deviation along a principal axis of W."""
    scales: Tensor
    """What the surrogate's inputs and its embeddings were divided by."""
    mean_embedding: Tensor
    looks: Tensor
    """(192, 3 * 32 * 32): from the surrogate's picture components to pixels."""

    def guess(self, ws: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, 512) group latents to CLIP's (N, 512) and a centred (N, 3, 32, 32) picture."""
        outputs = self.surrogate((ws - self.mean_w) / self.scales[0])
        embeddings = self.mean_embedding + self.scales[1] * outputs[:, :EMBEDDING]
        return embeddings, (outputs[:, EMBEDDING:] @ self.looks).view(-1, 3, THUMBNAIL, THUMBNAIL)


_ARRAYS = [field.name for field in fields(Atlas) if field.name != "surrogate"]


def rows_to_groups(latents: Tensor) -> Tensor:
    """(..., 18, 512) to each group's mean, (..., 3, 512)."""
    return torch.stack([latents[..., rows, :].mean(dim=-2) for rows in GROUPS.values()], dim=-2)


def fit_atlas(generator: Generator, survey: Survey, progress: Progress = silent) -> Atlas:
    ws = survey.ws - generator.mean_w
    embeddings = survey.embeddings - survey.embeddings.mean(dim=0)
    pixels = survey.thumbnails.flatten(1) - survey.thumbnails.flatten(1).mean(dim=0)
    variances, components = torch.linalg.eigh(pixels.T @ pixels / len(pixels))
    # Half whitened: left alone, the background's few large components would take all the effort.
    weights = variances[-LOOKS:].clamp(min=1e-8) ** 0.25
    weights = weights * weights.square().mean().sqrt()
    looks = components[:, -LOOKS:]
    scales = torch.stack([ws.std() / 2, embeddings.std()]).clamp(min=1e-8)
    outputs = torch.cat([embeddings / scales[1], pixels @ looks / weights], dim=1)
    axes, spreads = generator.principal_axes
    return Atlas(
        fit(Surrogate, ws / scales[0], outputs, EPOCHS, partial(progress, "Fitting the atlas")),
        survey.embeddings[::PLAIN_EVERY],
        generator.mean_w,
        (axes * spreads).T,
        scales,
        survey.embeddings.mean(dim=0),
        (looks * weights).T,
    )


def check_count(count: int | None) -> int:
    if count is not None and not MIN_ATLAS_FACES <= count <= MAX_ATLAS_FACES:
        raise InputError(
            f"An atlas takes {MIN_ATLAS_FACES} to {MAX_ATLAS_FACES:,} faces, not {count}."
        )
    return count or FACES


def own_atlas_path(space: str) -> Path:
    return data_folder() / "atlases" / f"{space}.safetensors"


def atlas_file(atlas: Atlas, provenance: store.Header) -> bytes:
    tensors = {name: getattr(atlas, name) for name in _ARRAYS}
    tensors |= atlas.surrogate.state_dict(prefix="surrogate.")
    compact = {name: t.half() if t.ndim > 1 else t for name, t in tensors.items()}
    return store.serialise(KIND, compact, provenance)


def find_atlas(space: str, title: str) -> Atlas:
    """The user's own atlas for this space, or the shipped one if it is config-f's."""
    path = own_atlas_path(space)
    if not path.is_file() and space == FFHQ:
        path = SHIPPED_ATLAS
    if not path.is_file():
        raise MissingAtlasError(
            f"{title} is not FFHQ config-f, so the shipped atlas does not fit it. "
            "Build its own with 'ppe atlas --generator' and its path."
        )
    tensors, header = store.load(path, KIND)
    if header.get("space") != space:
        raise InputError(f"{path} was built for another generator. Run 'ppe atlas --force'.")
    with torch.device("meta"):
        surrogate = Surrogate().requires_grad_(False).eval()
    weights = tensors_under(tensors, "surrogate.")
    shapes = {key: tuple(tensor.shape) for key, tensor in surrogate.state_dict().items()}
    require_exactly(weights, shapes, path.name, "an atlas")
    surrogate.load_state_dict(weights, assign=True)
    return Atlas(surrogate, **{name: tensors[name].float() for name in _ARRAYS})
