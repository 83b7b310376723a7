"""StyleGAN2 (arXiv 1912.04958) in plain torch, from tensors under rosinality's names."""

import math
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files.stylegan2_checkpoint import BLUR, MAPPING_RATE
from ppe_core.layers import WIDTH
from ppe_core.networks.generators.bands import WHOLE, Span, Stage, in_bands
from ppe_core.networks.generators.base import LEAK, Generator, Linear, Tap, Tensors, untouched

TRUNK_LEVELS = 4
TRUNK_SIZE = 4 << TRUNK_LEVELS
# A blur folded into the kernel is four times the arithmetic, but cuDNN's own blur takes longer.
FOLDS_BLUR = {"cuda"}
GAIN = math.sqrt(2)


@dataclass(frozen=True)
class _Conv:
    """A modulated 3x3 convolution, noise, bias and activation. Odd rows double the size.

    The activation's gain commutes with it, and is folded into the three terms before it.
    """

    row: int
    style: Linear
    weight: Tensor  # (out, in, k, k); float32 where the style goes into it
    energy: Tensor  # (out, in): the squared weights, summed over the taps
    bias: Tensor
    noise: Tensor
    blur: Tensor | None  # None where it is not needed, or is folded into the weight
    clamp: float | None
    styles_input: bool

    def styled(self, latent: Tensor) -> Stage:
        style = functional.linear(latent[self.row], *self.style)
        scale = GAIN * torch.rsqrt(self.energy @ style.square() + 1e-8)
        dtype = self.bias.dtype
        if self.styles_input:
            return partial(self._run, self.weight, (style.to(dtype), scale.to(dtype)))
        weight = self.weight * torch.outer(scale, style)[:, :, None, None]
        return partial(self._run, weight.to(dtype), None)

    def _run(
        self, weight: Tensor, scales: tuple[Tensor, Tensor] | None, x: Tensor, top: int
    ) -> Tensor:
        if scales:
            x = x * scales[0][:, None, None]
        bias = None if scales else self.bias
        if self.row % 2 == 0:
            x = functional.conv2d(x, weight, bias, padding=1)
        elif self.blur is None:
            x = functional.conv_transpose2d(x, weight.transpose(0, 1), bias, stride=2, padding=2)
        else:
            x = functional.conv_transpose2d(x, weight.transpose(0, 1), stride=2)
            x = functional.conv2d(x, self.blur, bias, padding=1, groups=len(self.blur))
        if scales:
            x = torch.addcmul(self.bias[:, None, None], x, scales[1][:, None, None])
            x = x.contiguous(memory_format=torch.channels_last)
        x = functional.leaky_relu_(x.add_(self.noise[:, :, top : top + x.shape[2]]), LEAK)
        return _clamped(x, self.clamp)


@dataclass(frozen=True)
class _ToRgb:
    row: int
    style: Linear
    weight: Tensor  # (3, in)
    bias: Tensor
    clamp: float | None

    def __call__(self, x: Tensor, latent: Tensor) -> Tensor:
        weight = self.weight * functional.linear(latent[self.row], *self.style)
        rgb = functional.conv2d(x, weight[:, :, None, None].to(x.dtype), self.bias)
        return _clamped(rgb, self.clamp)


def _clamped(x: Tensor, limit: float | None) -> Tensor:
    return x if limit is None else x.clamp(-limit, limit)


def _upsample(rgb: Tensor) -> Tensor:
    """Zeros inserted and blurred by [1, 3, 3, 1], which is bilinear with a border of zeros."""
    padded = functional.pad(rgb, (1, 1, 1, 1))
    return functional.interpolate(padded, scale_factor=2, mode="bilinear")[:, :, 2:-2, 2:-2]


class StyleGAN2(Generator):
    """Any size up to 1024 px and any widths. A smaller network ignores the last rows of W+."""

    name = "StyleGAN2"

    def __init__(
        self, tensors: Tensors, fingerprint: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(fingerprint, device, dtype)
        depth = sum(key.startswith("style.") for key in tensors) // 2
        levels = sum(key.startswith("noises.") for key in tensors) // 2
        self.size = 4 << levels
        self.mapping = [
            (
                tensors[f"style.{i}.weight"] * MAPPING_RATE / math.sqrt(WIDTH),
                tensors[f"style.{i}.bias"] * MAPPING_RATE,
            )
            for i in range(1, depth + 1)
        ]
        self._clamp = float(tensors["clamp"]) if "clamp" in tensors else None
        self._constant = self._kernel(tensors["input.input"])
        self._stem = self._conv(tensors, "conv1", 0)
        self._stem_rgb = self._to_rgb(tensors, "to_rgb1", 1)
        self._levels = [
            (
                self._conv(tensors, f"convs.{2 * i}", 2 * i + 1),
                self._conv(tensors, f"convs.{2 * i + 1}", 2 * i + 2),
                self._to_rgb(tensors, f"to_rgbs.{i}", 2 * i + 3),
            )
            for i in range(levels)
        ]

    def _kernel(self, weight: Tensor) -> Tensor:
        return weight.to(self.device, self.dtype, memory_format=torch.channels_last)

    def _modulated(self, tensors: Tensors, name: str) -> tuple[Linear, Tensor]:
        style = tensors[f"{name}.conv.modulation.weight"] / math.sqrt(WIDTH)
        offset = tensors[f"{name}.conv.modulation.bias"]
        weight = tensors[f"{name}.conv.weight"][0]
        weight = weight / math.sqrt(weight[0].numel())
        return (style.to(self.device), offset.to(self.device)), weight.to(self.device)

    def _conv(self, tensors: Tensors, name: str, row: int) -> _Conv:
        style, weight = self._modulated(tensors, name)
        noise = GAIN * tensors[f"{name}.noise.weight"] * tensors[f"noises.noise_{row}"]
        energy, doubles, blur = weight.square().sum(dim=(2, 3)), row % 2 == 1, None
        if doubles and self.device.type in FOLDS_BLUR:
            taps = weight.flatten(0, 1)[:, None].cpu()
            blurred = functional.conv2d(taps, BLUR[None, None], padding=3)
            weight = blurred.view(*weight.shape[:2], 6, 6).to(self.device)
        elif doubles:
            blur = self._kernel(BLUR.repeat(len(weight), 1, 1, 1))
        # The style scales the input or the weights, whichever holds fewer numbers.
        styles_input = noise.numel() <= weight[:, 0].numel()
        kernel = weight.to(self.dtype if styles_input else torch.float32)
        # A transposed convolution reads the kernel with its first two axes swapped.
        axis = int(doubles)
        kernel = kernel.transpose(0, axis).contiguous(memory_format=torch.channels_last)
        return _Conv(
            row,
            style,
            kernel.transpose(0, axis),
            energy,
            (GAIN * tensors[f"{name}.activate.bias"]).to(self.device, self.dtype),
            noise.to(self.device, self.dtype),
            blur,
            self._clamp,
            styles_input,
        )

    def _to_rgb(self, tensors: Tensors, name: str, row: int) -> _ToRgb:
        style, weight = self._modulated(tensors, name)
        bias = tensors[f"{name}.bias"].flatten().to(self.device, self.dtype)
        return _ToRgb(row, style, weight.flatten(1), bias, self._clamp)

    def trunk(self, latent: Tensor, tap: Tap = untouched) -> Tensor:
        x = self._stem.styled(latent)(self._constant, 0)
        for up, conv, _ in self._levels[:TRUNK_LEVELS]:
            x = tap(_doubling(up, conv, latent)(x, 0))
        return x

    def synthesize_one(self, latent: Tensor, tap: Tap = untouched, span: Span = WHOLE) -> Tensor:
        x = self._stem.styled(latent)(self._constant, 0)
        rgb = self._stem_rgb(x, latent).float()
        for up, conv, to_rgb in self._levels[:-1]:
            rows = span if x.shape[-1] >= TRUNK_SIZE else WHOLE
            x = tap(in_bands(_doubling(up, conv, latent), x, reach=2, span=rows))
            rgb = tap(_upsample(rgb) + to_rgb(x, latent))
        # The largest features are never held whole: only their colours are needed.
        up, conv, to_rgb = self._levels[-1]
        last = _doubling(up, conv, latent)
        return _upsample(rgb) + in_bands(
            lambda *band: to_rgb(last(*band), latent), x, reach=2, span=span
        )


def _doubling(up: _Conv, conv: _Conv, latent: Tensor) -> Stage:
    first, second = up.styled(latent), conv.styled(latent)
    return lambda x, top: second(first(x, 2 * top), 2 * top)
