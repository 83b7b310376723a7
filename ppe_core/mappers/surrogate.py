"""A small network that guesses, from a latent alone, what CLIP would see and the rough picture.

It stands in for the generator and CLIP together at a thousandth of their cost, so the instant
mapper can search for a direction by gradient descent.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.layers import GROUPS, WIDTH
from ppe_core.networks.clip import EMBEDDING_SIZE

PIXEL_COMPONENTS = 192
_GROUP_CODE = 128
_HIDDEN = 768


class Surrogate(nn.Module):
    """Centred (N, 3, 512) latents to (N, 512 + 192): an embedding, then picture components."""

    def __init__(self) -> None:
        super().__init__()
        self.groups = nn.ModuleList(nn.Linear(WIDTH, _GROUP_CODE) for _ in GROUPS)
        self.first = nn.Linear(len(GROUPS) * _GROUP_CODE, _HIDDEN)
        self.second = nn.Linear(_HIDDEN, _HIDDEN)
        self.last = nn.Linear(_HIDDEN, EMBEDDING_SIZE + PIXEL_COMPONENTS)
        self.dropout = nn.Dropout(0.1)

    def forward(self, ws: Tensor) -> Tensor:
        codes = torch.cat([layer(ws[:, i]) for i, layer in enumerate(self.groups)], dim=1)
        hidden = self.dropout(functional.silu(self.first(codes)))
        hidden = hidden + self.dropout(functional.silu(self.second(hidden)))
        outputs: Tensor = self.last(hidden)
        return outputs
