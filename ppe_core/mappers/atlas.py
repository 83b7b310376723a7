"""An atlas: what one generator's latents look like to CLIP. It knows no prompts."""

from dataclasses import dataclass, fields
from pathlib import Path

import torch
from torch import Tensor

from ppe_core.errors import InputError, MissingAtlasError
from ppe_core.files import store
from ppe_core.files.folders import SHIPPED, data_folder
from ppe_core.files.strict import require_exactly, tensors_under
from ppe_core.mappers.surrogate import Surrogate
from ppe_core.networks.clip import EMBEDDING_SIZE
from ppe_core.networks.generators.base import THUMBNAIL_SIZE
from ppe_core.networks.generators.spaces import FFHQ

KIND = "atlas"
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
    pixel_components: Tensor
    """(192, 3 * 32 * 32): from the surrogate's picture components to pixels."""

    def predict(self, ws: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, 512) group latents to CLIP's (N, 512) and a centred (N, 3, 32, 32) picture."""
        outputs = self.surrogate((ws - self.mean_w) / self.scales[0])
        embeddings = self.mean_embedding + self.scales[1] * outputs[:, :EMBEDDING_SIZE]
        return embeddings, (outputs[:, EMBEDDING_SIZE:] @ self.pixel_components).view(
            -1, 3, THUMBNAIL_SIZE, THUMBNAIL_SIZE
        )


# Each array's name in a file.
_ARRAYS = {f.name: f.name for f in fields(Atlas)[1:]} | {"pixel_components": "looks"}


def own_atlas_path(space: str) -> Path:
    return data_folder() / "atlases" / f"{space}.safetensors"


def atlas_file(atlas: Atlas, provenance: store.Header) -> bytes:
    tensors = {key: getattr(atlas, name) for name, key in _ARRAYS.items()}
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
    return Atlas(surrogate, **{name: tensors[key].float() for name, key in _ARRAYS.items()})
