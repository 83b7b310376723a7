"""ArcFace on an IR-SE50 body, the recogniser of StyleCLIP's and PPE's identity loss."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import require_exactly, tensors_under
from ppe_core.generators.base import resize

_STAGES = ((64, 3), (128, 4), (256, 14), (512, 3))
_CROP_SIZE, _INPUT_SIZE = 188, 112


class _SqueezeExcite(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1 = nn.Conv2d(width, width // 16, 1, bias=False)
        self.fc2 = nn.Conv2d(width // 16, width, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.sigmoid(self.fc2(self.fc1(x.mean(dim=(2, 3), keepdim=True)).relu()))


class _Unit(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.shortcut_layer = (
            nn.MaxPool2d(1, stride)
            if inputs == width
            else nn.Sequential(
                nn.Conv2d(inputs, width, 1, stride, bias=False), nn.BatchNorm2d(width)
            )
        )
        self.res_layer = nn.Sequential(
            nn.BatchNorm2d(inputs),
            nn.Conv2d(inputs, width, 3, padding=1, bias=False),
            nn.PReLU(width),
            nn.Conv2d(width, width, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(width),
            _SqueezeExcite(width),
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(self.res_layer(x), self.shortcut_layer(x))


def _empty_network() -> nn.Sequential:
    """The modules' names are the published checkpoint's."""
    network = nn.Sequential()
    with torch.device("meta"):
        stem = [nn.Conv2d(3, 64, 3, padding=1, bias=False), nn.BatchNorm2d(64), nn.PReLU(64)]
        body, inputs = [], 64
        for width, count in _STAGES:
            body += [_Unit(inputs, width, 2), *(_Unit(width, width, 1) for _ in range(count - 1))]
            inputs = width
        head = [nn.BatchNorm2d(512), nn.Identity(), nn.Flatten(), nn.Linear(512 * 7 * 7, 512)]
        network.add_module("input_layer", nn.Sequential(*stem))
        network.add_module("body", nn.Sequential(*body))
        network.add_module("output_layer", nn.Sequential(*head, nn.BatchNorm1d(512)))
    # Only training counts batches, and older files lack the counters.
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            module.num_batches_tracked = None
    return network


def read_arcface(path: Path) -> dict[str, Tensor]:
    tensors = tensors_under(read_foreign(path))
    tensors = {key: t for key, t in tensors.items() if not key.endswith("num_batches_tracked")}
    shapes = {key: tuple(t.shape) for key, t in _empty_network().state_dict().items()}
    require_exactly(tensors, shapes, path.name, "ArcFace IR-SE50")
    return tensors


class ArcFace:
    """Distance is 1 - cosine. Differentiable, so training can use it."""

    name = "ArcFace"

    def __init__(self, tensors: Mapping[str, Tensor], device: torch.device) -> None:
        self.network = _empty_network().to_empty(device=device).requires_grad_(False).eval()
        for key, tensor in self.network.state_dict().items():
            tensor.copy_(tensors[key])
        self._device = device
        # Average pooling as a matrix, since MPS pools only by whole ratios.
        self._pooling = functional.adaptive_avg_pool1d(torch.eye(_CROP_SIZE), _INPUT_SIZE).to(
            device
        )

    def embed(self, images: Tensor) -> Tensor:
        face = resize(images.to(self._device), 256)[:, :, 35:223, 32:220]
        return functional.normalize(self.network(self._pooling.T @ face @ self._pooling))

    def distance(self, first: Tensor, second: Tensor) -> Tensor:
        return 1 - (first * second).sum(dim=-1)
