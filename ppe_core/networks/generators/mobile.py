"""MobileStyleGAN (arXiv 2104.04767), a small student of StyleGAN2 config-f with the same W."""

import math
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files.wheels import MOBILE_BLOCKS
from ppe_core.networks.generators.bands import WHOLE, Span, Stage, in_bands
from ppe_core.networks.generators.base import LEAK, Generator, Linear, Tap, Tensors, untouched
from ppe_core.networks.generators.preview import PreviewHead

TRUNK_BLOCKS = 4
# Rounding in the first blocks moves whole edges, and they cost little in float32.
EXACT_BLOCKS = 3
MAPPING_LAYERS = 8
HEAD_ROW = 17

# Rows are the LL, LH, HL and HH bands; columns are the pixels of a 2x2 cell, row by row.
_HAAR = 0.5 * torch.tensor([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])


def inverse_haar(channels: int) -> Tensor:
    """The inverse Haar transform as a (4c, c, 2, 2) kernel. All LL bands come first."""
    same_channel = torch.eye(channels // 4)
    low = torch.einsum("io,p->iop", same_channel, _HAAR[0])
    high = torch.einsum("io,bp->ibop", same_channel, _HAAR[1:]).flatten(0, 1)
    return torch.cat([low, high]).unflatten(2, (2, 2))


@dataclass(frozen=True)
class _Layer:
    """A style folded into a small first kernel, then pointwise mixing, noise and activation."""

    row: int
    style: Linear
    depthwise: Tensor
    pointwise: Tensor
    bias: Tensor
    noise: Tensor

    def styled(self, latent: Tensor) -> Stage:
        return partial(self._run, _styled(self.depthwise, self.style, latent[self.row], self.bias))

    def _run(self, depthwise: Tensor, x: Tensor, top: int) -> Tensor:
        x = functional.conv2d(x, depthwise, padding=1, groups=len(depthwise))
        x = functional.conv2d(x, self.pointwise, self.bias)
        return functional.leaky_relu_(x.add_(self.noise[:, :, top : top + x.shape[2]]), LEAK)


@dataclass(frozen=True)
class _Block:
    """Doubles the resolution by an inverse Haar transform, then applies two layers."""

    row: int
    style: Linear
    haar: Tensor
    first: _Layer
    second: _Layer

    def styled(self, latent: Tensor) -> Stage:
        haar = _styled(self.haar, self.style, latent[self.row], self.first.bias)
        first, second = self.first.styled(latent), self.second.styled(latent)

        def run(x: Tensor, top: int) -> Tensor:
            x = functional.conv_transpose2d(x.to(haar.dtype), haar, stride=2)
            return second(first(x, 2 * top), 2 * top)

        return run


def _styled(kernel: Tensor, style: Linear, w: Tensor, like: Tensor) -> Tensor:
    """Scaling a kernel's first axis equals scaling the input, without a pass over the picture."""
    return (kernel * functional.linear(w, *style).view(-1, 1, 1, 1)).to(like.dtype)


class MobileStyleGAN(Generator):
    """The FFHQ model at 1024 px, from the tensors that `files.wheels` extracts."""

    name = "MobileStyleGAN"
    size = 1024
    preview_head: PreviewHead | None = None

    def __init__(
        self, tensors: Tensors, fingerprint: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(fingerprint, device, dtype)
        self.mapping = [
            (tensors[f"mapping.{i}.weight"], tensors[f"mapping.{i}.bias"])
            for i in range(MAPPING_LAYERS)
        ]
        self._constant = tensors["input.input"].to(device)
        self._stem_style = self._style(tensors, "conv1.conv", taps=9)
        self._stem = tensors["conv1.weight"].to(device, memory_format=torch.channels_last)
        self._stem_offset = (tensors["conv1.noise"] + tensors["conv1.bias"]).to(device)
        self._blocks = [self._block(tensors, index) for index in range(MOBILE_BLOCKS)]

        # The head's inverse Haar transform is linear, so it is folded into the head's weights.
        head, haar = f"layers.{MOBILE_BLOCKS - 1}.to_img", inverse_haar(12).flatten(1).T
        self._head_style = self._style(tensors, f"{head}.conv", taps=1)
        self._head = (haar @ tensors[f"{head}.conv.weight"].flatten(1)).to(device)
        self._head_bias = (haar @ tensors[f"{head}.bias"].flatten()).to(device, dtype)

    def _style(self, tensors: Tensors, name: str, taps: int | None) -> Linear:
        weight, bias = (tensors[f"{name}.modulation.{part}"] for part in ("weight", "bias"))
        scale = 1 / math.sqrt(len(weight) * taps) if taps else 1.0
        return (weight * scale).to(self.device), (bias.flatten() * scale).to(self.device)

    def _block(self, tensors: Tensors, index: int) -> _Block:
        # A block holds the wavelets of a picture twice its size, so it runs one level ahead of
        # StyleGAN2's. Only with these rows do bangs fall in 4-7, as they do in the paper.
        up_row = 2 * index + 3 if index else 2
        dtype = torch.float32 if index < EXACT_BLOCKS else self.dtype
        style = self._style(tensors, f"layers.{index}.up", taps=None)
        haar = inverse_haar(len(style[0])).to(self.device, memory_format=torch.channels_last)
        first = self._layer(tensors, f"layers.{index}.conv1", 2 * index + 3, dtype)
        second = self._layer(tensors, f"layers.{index}.conv2", 2 * index + 4, dtype)
        return _Block(up_row, style, haar, first, second)

    def _layer(self, tensors: Tensors, name: str, row: int, dtype: torch.dtype) -> _Layer:
        return _Layer(
            row,
            self._style(tensors, f"{name}.conv", taps=9),
            tensors[f"{name}.conv.weight_dw"].flatten(1, 2).to(self.device),
            tensors[f"{name}.weight"].to(self.device, dtype, memory_format=torch.channels_last),
            tensors[f"{name}.bias"].flatten().to(self.device, dtype),
            tensors[f"{name}.noise"].to(self.device, dtype),
        )

    def trunk(self, latent: Tensor, tap: Tap = untouched) -> Tensor:
        stem_style = functional.linear(latent[:2].mean(dim=0), *self._stem_style)
        x = self._constant * stem_style.view(1, -1, 1, 1)
        x = functional.conv2d(x, self._stem, padding=1) + self._stem_offset
        x = functional.leaky_relu(x, LEAK)
        for block in self._blocks[:TRUNK_BLOCKS]:
            x = tap(block.styled(latent)(x, 0))
        return x

    def preview(self, latents: Tensor, tap: Tap = untouched) -> Tensor:
        if self.preview_head is None:
            return super().preview(latents, tap)
        latents = latents.to(self.device)
        features = torch.cat([self.trunk(latent, tap) for latent in latents])
        return self.preview_head(features, latents)

    def synthesize_one(self, latent: Tensor, tap: Tap = untouched, span: Span = WHOLE) -> Tensor:
        x = self.trunk(latent, tap)
        *stages, last = [block.styled(latent) for block in self._blocks[TRUNK_BLOCKS:]]
        for stage in stages:
            x = tap(in_bands(stage, x, reach=1, span=span))

        head = self._head * functional.linear(latent[HEAD_ROW], *self._head_style)
        head = head[:, :, None, None].to(self.dtype)

        def finish(band: Tensor, top: int) -> Tensor:
            cells = functional.conv2d(last(band, top), head, self._head_bias)
            return functional.pixel_shuffle(cells, 2)

        return in_bands(finish, x, reach=1, span=span)
