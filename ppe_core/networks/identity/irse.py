"""IR-SE50, the body of both ArcFace and e4e. The modules' names are the published files'."""

import torch
from torch import Tensor, nn

from ppe_core.files.strict import require_exactly

_STAGES = ((64, 3), (128, 4), (256, 14), (512, 3))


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


def stem() -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(3, 64, 3, padding=1, bias=False), nn.BatchNorm2d(64), nn.PReLU(64)
    )


def body() -> nn.Sequential:
    units, inputs = [], 64
    for width, count in _STAGES:
        units += [_Unit(inputs, width, 2), *(_Unit(width, width, 1) for _ in range(count - 1))]
        inputs = width
    return nn.Sequential(*units)


def weights_for(
    network: nn.Module, tensors: dict[str, Tensor], name: str, what: str
) -> dict[str, Tensor]:
    """`tensors`, if they are exactly the network's."""
    own = network.state_dict()
    # Only training counts batches, and older files lack the counters.
    counters = {key: torch.tensor(0) for key in own if key.endswith("num_batches_tracked")}
    tensors = tensors | counters
    require_exactly(tensors, {key: tuple(t.shape) for key, t in own.items()}, name, what)
    return tensors
