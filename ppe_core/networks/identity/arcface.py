"""ArcFace on an IR-SE50 body, the recogniser of StyleCLIP's and PPE's identity loss."""

from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import tensors_under
from ppe_core.networks.generators.base import resize
from ppe_core.networks.identity.irse import body, stem, weights_for

_CROP_SIZE, _INPUT_SIZE = 188, 112


def _empty_network() -> nn.Sequential:
    with torch.device("meta"):
        head = [nn.BatchNorm2d(512), nn.Identity(), nn.Flatten(), nn.Linear(512 * 7 * 7, 512)]
        output = nn.Sequential(*head, nn.BatchNorm1d(512))
        return nn.Sequential(OrderedDict(input_layer=stem(), body=body(), output_layer=output))


def read_arcface(path: Path) -> dict[str, Tensor]:
    tensors = tensors_under(read_foreign(path))
    return weights_for(_empty_network(), tensors, path.name, "ArcFace IR-SE50")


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
