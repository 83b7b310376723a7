"""A first guess at a photo's latent, from what CLIP sees in it and a 32 px thumbnail.

It is fitted on generated faces. Neither input has the fine texture that tells those from photos.
"""

from functools import cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED
from ppe_core.fitting import fit
from ppe_core.generators.base import Generator, resize
from ppe_core.layers import GROUPS, WIDTH
from ppe_core.mappers.surrogate import EMBEDDING
from ppe_core.mappers.survey import THUMBNAIL, Survey, groups_to_rows
from ppe_core.progress import Progress

KIND = "encoder"
SHIPPED_ENCODER = SHIPPED / "encoder.safetensors"
_PIXELS = 3 * THUMBNAIL**2
_CODE, _HIDDEN = 256, 768
_EPOCHS = 40
_W_SPREAD = 0.25


class Encoder(nn.Module):
    """(N, 512 + 3072) standardised inputs to (N, 3, 512) standardised group latents."""

    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Linear(EMBEDDING, _CODE)
        self.look = nn.Linear(_PIXELS, _CODE)
        self.first = nn.Linear(2 * _CODE, _HIDDEN)
        self.second = nn.Linear(_HIDDEN, _HIDDEN)
        self.last = nn.Linear(_HIDDEN, len(GROUPS) * WIDTH)
        self.dropout = nn.Dropout(0.2)
        for name in ("centre", "spread"):
            self.register_buffer(name, torch.zeros(EMBEDDING + _PIXELS))

    def forward(self, inputs: Tensor) -> Tensor:
        embeddings, pixels = inputs.split([EMBEDDING, _PIXELS], dim=1)
        codes = torch.cat([self.meaning(self.dropout(embeddings)), self.look(pixels / 3)], dim=1)
        hidden = self.dropout(functional.silu(self.first(codes)))
        hidden = hidden + self.dropout(functional.silu(self.second(hidden)))
        return self.last(hidden).unflatten(1, (-1, WIDTH))


@torch.no_grad()
def guess_latent(generator: Generator, embedding: Tensor, picture: Tensor) -> Tensor:
    """CLIP's (1, 512) and the aligned (1, 3, 256, 256) picture to (18, 512), in the FFHQ space."""
    encoder = _shipped()
    inputs = _joined(embedding, resize(picture, THUMBNAIL))
    groups = encoder((inputs - encoder.centre) / encoder.spread)[0]
    return groups_to_rows(generator.mean_w + _W_SPREAD * groups)


def fit_encoder(generator: Generator, survey: Survey, progress: Progress) -> Encoder:
    inputs = _joined(survey.embeddings, survey.thumbnails)
    spread, centre = torch.std_mean(inputs, dim=0)
    outputs = (survey.ws - generator.mean_w) / _W_SPREAD
    report = partial(progress, "Fitting the encoder")
    encoder = fit(Encoder, (inputs - centre) / spread, outputs, _EPOCHS, report)
    encoder.centre, encoder.spread = centre, spread
    return encoder


def _joined(embeddings: Tensor, thumbnails: Tensor) -> Tensor:
    return torch.cat([embeddings, thumbnails.flatten(1)], dim=1)


@cache
def _shipped() -> Encoder:
    with torch.device("meta"):
        encoder = Encoder()
    tensors = store.load(SHIPPED_ENCODER, KIND)[0]
    encoder.load_state_dict({key: t.float() for key, t in tensors.items()}, assign=True)
    return encoder.requires_grad_(False).eval()
