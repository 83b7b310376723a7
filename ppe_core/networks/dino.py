"""DINOv2 ViT-S/14 (arXiv 2304.07193), whose features carry over from generated faces to photos."""

import math
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files import sources, store
from ppe_core.files.download import obtain
from ppe_core.networks.hardware import fast_dtype
from ppe_core.progress import Progress, silent

PATCH = 14
WIDTH = 384
HEADS = 6
# The last block knows best what a patch shows, and an earlier one where its edges lie.
TAPPED_BLOCKS = (7, 11)
FEATURES = WIDTH * len(TAPPED_BLOCKS)
_EPSILON = 1e-6


def imagenet_normalised(pictures: Tensor) -> Tensor:
    """From (N, 3, H, W) in [-1, 1]."""
    mean, spread = pictures.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    return (pictures * 0.5 + 0.5 - mean[:, None, None]) / spread[:, None, None]


class Dino:
    def __init__(self, tensors: dict[str, Tensor], device: torch.device) -> None:
        self.device = device
        self._dtype = fast_dtype(device)
        self._tensors = {
            name: tensor.to(device, self._dtype if _is_linear(name) else torch.float32, copy=True)
            for name, tensor in tensors.items()
        }

    @torch.no_grad()
    def features(self, pictures: Tensor) -> Tensor:
        """(N, 3, H, W) in [-1, 1], in whole patches, to (N, FEATURES, H / 14, W / 14)."""
        pixels = imagenet_normalised(pictures.to(self.device))
        patches = functional.conv2d(
            pixels, *self._pair("embeddings.patch_embeddings.projection"), stride=PATCH
        )
        x, tapped = self._positioned(patches), []
        for index in range(max(TAPPED_BLOCKS) + 1):
            x = self._block(x, f"encoder.layer.{index}")
            if index in TAPPED_BLOCKS:
                tapped.append(functional.layer_norm(x[:, 1:], (WIDTH,), *self._pair("layernorm")))
        return torch.cat(tapped, dim=2).mT.unflatten(2, patches.shape[2:])

    def _positioned(self, patches: Tensor) -> Tensor:
        """The class token, then the patches, each with its position's embedding."""
        positions = self._tensors["embeddings.position_embeddings"]
        grid = positions[:, 1:].mT.unflatten(2, (math.isqrt(positions.shape[1]), -1))
        patches = patches + functional.interpolate(grid, patches.shape[2:], mode="bicubic")
        first = self._tensors["embeddings.cls_token"] + positions[:, :1]
        return torch.cat([first.expand(len(patches), -1, -1), patches.flatten(2).mT], dim=1)

    def _block(self, x: Tensor, name: str) -> Tensor:
        y = self._norm(x, f"{name}.norm1")
        query, key, value = (
            self._linear(y, f"{name}.attention.attention.{role}")
            .unflatten(2, (HEADS, -1))
            .transpose(1, 2)
            for role in ("query", "key", "value")
        )
        y = _attention(query, key, value).transpose(1, 2).flatten(2)
        y = self._linear(y, f"{name}.attention.output.dense")
        x = x.addcmul(y, self._tensors[f"{name}.layer_scale1.lambda1"])
        y = functional.gelu(self._linear(self._norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"))
        y = self._linear(y, f"{name}.mlp.fc2")
        return x.addcmul(y, self._tensors[f"{name}.layer_scale2.lambda1"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, (WIDTH,), *self._pair(name), _EPSILON).to(self._dtype)

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, *self._pair(name))

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]


def _attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    # On the CPU, the fused kernel takes over twice as long in bfloat16.
    if query.is_cpu and query.dtype == torch.bfloat16:
        return (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value
    return functional.scaled_dot_product_attention(query, key, value)


def _is_linear(name: str) -> bool:
    return ".attention." in name or ".mlp." in name


def load_dino(device: torch.device, progress: Progress = silent) -> Dino:
    return _load(obtain(sources.DINO, progress), device)


@cache
def _load(path: Path, device: torch.device) -> Dino:
    return Dino(store.read_tensors(path), device)
