"""e4e (arXiv 2102.02766), the encoder that the paper's latents come from."""

import math
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.errors import InputError
from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import tensors_under
from ppe_core.layers import ROWS, WIDTH
from ppe_core.networks.identity.irse import body, stem, weights_for

_TAPS = (6, 20, 23)
# For each head, which of the three feature maps it reads, from the smallest up.
_LEVELS = [0] * 3 + [1] * 4 + [2] * 11


class _Head(nn.Module):
    def __init__(self, halvings: int) -> None:
        super().__init__()
        pairs = [(nn.Conv2d(WIDTH, WIDTH, 3, 2, 1), nn.LeakyReLU()) for _ in range(halvings)]
        self.convs = nn.Sequential(*(layer for pair in pairs for layer in pair))
        self.linear = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(self.convs(x).flatten(1) / math.sqrt(WIDTH))


class E4e(nn.Module):
    """Aligned (N, 3, 256, 256) faces to (N, 18, 512). The names are the checkpoint's."""

    latent_avg: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.input_layer, self.body = stem(), body()
        self.styles = nn.ModuleList(_Head(4 + level) for level in _LEVELS)
        self.latlayer1, self.latlayer2 = nn.Conv2d(256, WIDTH, 1), nn.Conv2d(128, WIDTH, 1)
        self.register_buffer("latent_avg", torch.zeros(ROWS, WIDTH))

    def forward(self, pictures: Tensor) -> Tensor:
        x, tapped = self.input_layer(pictures.to(self.latent_avg.device)), []
        for index, unit in enumerate(self.body):
            x = unit(x)
            if index in _TAPS:
                tapped.append(x)
        maps = [tapped.pop()]
        for lateral in (self.latlayer1, self.latlayer2):
            doubled = functional.interpolate(maps[-1], None, 2, "bilinear", align_corners=True)
            maps.append(doubled + lateral(tapped.pop()))
        first, *rest = (head(maps[at]) for head, at in zip(self.styles, _LEVELS, strict=True))
        return torch.stack([first, *(first + own for own in rest)], dim=1) + self.latent_avg


def e4e_in(path: Path) -> E4e | None:
    """The encoder in a checkpoint, or None if it has none."""
    content = read_foreign(path)
    state = content.get("state_dict") if isinstance(content, Mapping) else None
    if not (tensors := tensors_under(state, "encoder.")):
        return None
    tensors |= {key: t for key, t in tensors_under(content).items() if key == "latent_avg"}
    with torch.device("meta"):
        network = E4e()
    network.load_state_dict(weights_for(network, tensors, path.name, "e4e"), assign=True)
    return network.requires_grad_(False).eval()


def read_e4e(path: Path) -> E4e:
    if (network := e4e_in(path)) is None:
        raise InputError(f"{path.name} is not e4e: it has no encoder. Get the right file.")
    return network
