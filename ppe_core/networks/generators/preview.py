"""A small stand-in for MobileStyleGAN's last three blocks, which draws 256 px and no more.

CLIP sees 224 px, so a loss or an atlas gains nothing from the costly rest.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.layers import ROWS, WIDTH
from ppe_core.networks.generators.base import LEAK

FIRST_ROW = 11
_FEATURES = 512
_CHANNELS = 64
_STYLE_RANK = 96


class PreviewHead(nn.Module):
    """The trunk's (N, 512, 64, 64) features and rows 11-17 to float32 (N, 3, 256, 256)."""

    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            [
                nn.ConvTranspose2d(_FEATURES, _CHANNELS, 2, stride=2),
                nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=1),
                nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=1),
                nn.Conv2d(_CHANNELS, 3 * 4, 1),
            ]
        )
        self._widths = [_FEATURES] + 3 * [_CHANNELS]
        self.code = nn.Linear((ROWS - FIRST_ROW) * WIDTH, _STYLE_RANK)
        self.styles = nn.Linear(_STYLE_RANK, sum(self._widths))
        self.tint = nn.Linear(_STYLE_RANK, _CHANNELS)

    def forward(self, features: Tensor, latents: Tensor) -> Tensor:
        code = self.code(latents[:, FIRST_ROW:].flatten(1))
        styles = (1 + self.styles(code)).to(features.dtype)[:, :, None, None].split(self._widths, 1)
        first, *middle, last = zip(self.convs, styles, strict=True)
        bfloat16 = features.dtype == torch.bfloat16
        with torch.autocast(features.device.type, torch.bfloat16, enabled=bfloat16):
            x = first[0](features * first[1]) + self.tint(code)[:, :, None, None]
            for conv, style in middle:
                x = x + functional.leaky_relu(conv(x * style), LEAK)
            return functional.pixel_shuffle(last[0](x * last[1]), 2).float()
