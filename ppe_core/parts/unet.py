"""The parser's two networks: a U-Net for aligned faces, and a decoder for DINOv2's features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.networks.dino import FEATURES, imagenet_normalised
from ppe_core.parts.classes import MESH_ORDER, OUTER_PARTS, PARTS

# The decoder's picture has this many pixels a side for each of DINOv2's patches.
CELL = 16


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.first, self.second = _conv(inputs, outputs, 3, stride), _conv(outputs, outputs)
        self.shortcut = nn.Identity() if stride == 1 else _conv(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + self.shortcut(x)).relu_()


class UpBlock(nn.Module):
    """Joins coarse features to finer ones, at the finer ones' size."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse, self.fine = _conv(coarse, outputs, 1), _conv(fine, outputs, 1)
        self.mix = _conv(outputs, outputs)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        coarse = functional.interpolate(self.coarse(coarse), fine.shape[2:], mode="bilinear")
        return self.mix((coarse + self.fine(fine)).relu_()).relu_()


class Stem(nn.Module):
    """The start of ResNet-18, left as ImageNet's photos trained it. Both networks share it."""

    def __init__(self) -> None:
        super().__init__()
        self.first = _conv(3, 64, 7, 2)
        self.layer1 = nn.Sequential(ResidualBlock(64, 64), ResidualBlock(64, 64))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, H, W) in [-1, 1] to 64 features at a half and at a quarter of the size."""
        pixels = imagenet_normalised(pictures).to(next(self.parameters()).dtype)
        half = self.first(pixels.contiguous(memory_format=torch.channels_last)).relu_()
        return half, self.layer1(functional.max_pool2d(half, 3, 2, 1))


class FaceUNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer2 = nn.Sequential(ResidualBlock(64, 128, 2), ResidualBlock(128, 128))
        self.layer3 = nn.Sequential(ResidualBlock(128, 256, 2), ResidualBlock(256, 256))
        self.context = nn.Sequential(ResidualBlock(256, 160, 2), ResidualBlock(160, 160))
        widths = (160, 256, 128), (128, 128, 96), (96, 64, 48), (48, 64, 32)
        self.ups = nn.ModuleList(UpBlock(*channels) for channels in widths)
        self.heatmaps = nn.Conv2d(96, len(MESH_ORDER), 1)
        self.classes = nn.Conv2d(32, len(PARTS), 1)

    def forward(self, half: Tensor, quarter: Tensor) -> tuple[Tensor, Tensor]:
        """From the stem, the logits of PARTS at half the picture's size, and of each landmark's
        place at an eighth."""
        eighth = self.layer2(quarter)
        sixteenth = self.layer3(eighth)
        x = self.ups[1](self.ups[0](self.context(sixteenth), sixteenth), eighth)
        return self.classes(self.ups[3](self.ups[2](x, quarter), half)), self.heatmaps(x)


class PhotoDecoder(nn.Module):
    """It sees little beyond each patch, so it works at any framing and on everyone in view."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout2d(0.1), _conv(FEATURES, 96, 1), nn.ReLU())
        self.context = ResidualBlock(96, 96)
        self.ups = nn.ModuleList([UpBlock(96, 64, 32), UpBlock(32, 64, 16)])
        self.coarse_classes = nn.Conv2d(96, len(OUTER_PARTS), 1)
        self.classes = nn.Conv2d(16, len(OUTER_PARTS), 1)

    def forward(self, features: Tensor, half: Tensor, quarter: Tensor) -> Tensor:
        """The logits of OUTER_PARTS, at half the picture's size."""
        x = self.context(self.project(features.to(half.dtype, memory_format=torch.channels_last)))
        coarse = functional.interpolate(self.coarse_classes(x), half.shape[2:], mode="bilinear")
        return coarse + self.classes(self.ups[1](self.ups[0](x, quarter), half))


class ParserNetworks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem, self.face, self.photo = Stem(), FaceUNet(), PhotoDecoder()


def expected_places(heatmaps: Tensor) -> Tensor:
    """(N, K, h, h) logits to (N, K, 2) x and y, in shares of the side."""
    weights = heatmaps.float().flatten(2).softmax(dim=2).view(heatmaps.shape)
    steps = (torch.arange(heatmaps.shape[2], device=heatmaps.device) + 0.5) / heatmaps.shape[2]
    return torch.stack([weights.sum(dim=2) @ steps, weights.sum(dim=3) @ steps], dim=2)
