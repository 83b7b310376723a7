"""A first guess at a photo's latent, from what CLIP sees in it and a 32 px thumbnail.

It is fitted on generated faces. Neither input has the fine texture that tells those from photos.
"""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED
from ppe_core.layers import GROUPS, WIDTH, groups_to_rows
from ppe_core.networks.clip import EMBEDDING_SIZE
from ppe_core.networks.generators.base import THUMBNAIL_SIZE, Generator, resize

KIND = "encoder"
SHIPPED_ENCODER = SHIPPED / "encoder.safetensors"
_PIXELS = 3 * THUMBNAIL_SIZE**2
_CODE, _HIDDEN = 256, 768
W_SPREAD = 0.25


class Encoder(nn.Module):
    """(N, 512 + 3072) standardised inputs to (N, 3, 512) standardised group latents."""

    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Linear(EMBEDDING_SIZE, _CODE)
        self.look = nn.Linear(_PIXELS, _CODE)
        self.first = nn.Linear(2 * _CODE, _HIDDEN)
        self.second = nn.Linear(_HIDDEN, _HIDDEN)
        self.last = nn.Linear(_HIDDEN, len(GROUPS) * WIDTH)
        self.dropout = nn.Dropout(0.2)
        for name in ("centre", "spread"):
            self.register_buffer(name, torch.zeros(EMBEDDING_SIZE + _PIXELS))

    def forward(self, inputs: Tensor) -> Tensor:
        embeddings, pixels = inputs.split([EMBEDDING_SIZE, _PIXELS], dim=1)
        codes = torch.cat([self.meaning(self.dropout(embeddings)), self.look(pixels / 3)], dim=1)
        hidden = self.dropout(functional.silu(self.first(codes)))
        hidden = hidden + self.dropout(functional.silu(self.second(hidden)))
        return self.last(hidden).unflatten(1, (-1, WIDTH))


@torch.no_grad()
def encode_latent(generator: Generator, embedding: Tensor, picture: Tensor) -> Tensor:
    """CLIP's (1, 512) and the aligned (1, 3, 256, 256) picture to (18, 512), in the FFHQ space."""
    encoder = _shipped()
    inputs = encoder_inputs(embedding, resize(picture, THUMBNAIL_SIZE))
    groups = encoder((inputs - encoder.centre) / encoder.spread)[0]
    return groups_to_rows(generator.mean_w + W_SPREAD * groups)


def encoder_inputs(embeddings: Tensor, thumbnails: Tensor) -> Tensor:
    return torch.cat([embeddings, thumbnails.flatten(1)], dim=1)


@cache
def _shipped() -> Encoder:
    with torch.device("meta"):
        encoder = Encoder()
    tensors = store.load(SHIPPED_ENCODER, KIND)[0]
    encoder.load_state_dict({key: t.float() for key, t in tensors.items()}, assign=True)
    return encoder.requires_grad_(False).eval()
