"""Mapper files: our own, StyleCLIP's and PPE's .pt, and PPE's Paddle release."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ppe_core.cache import digest
from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import require_exactly, tensors_under
from ppe_core.layers import GROUPS, ROWS, WIDTH
from ppe_core.limits import MAX_FILE_BYTES
from ppe_core.values import ComparedByValue

KIND = "mapper"
DEPTH = 4
LEVELS = {**GROUPS, "all": range(ROWS)}
"""A mapper has networks for some of the three groups, or a single one for all rows."""
SUFFIX = ".safetensors"
SUFFIXES = (SUFFIX, ".pt", ".pth", ".pdparams")
_PUBLISHED_LEVELS = {"course_": "coarse", "medium_": "medium", "fine_": "fine", "": "all"}
_PUBLISHED_KEY = re.compile(r"(course_|medium_|fine_|)mapping\.mapping\.(\d)\.(weight|bias)")
_RECORDED: dict[str, Any] = {
    "prompt": str,
    "scale": float,
    "generator": str | None,
    "space": str | None,
    "training": dict,
}


@dataclass(frozen=True, eq=False)
class TrainedMapper(ComparedByValue):
    """A levels mapper's weights. `mappers.levels` runs them."""

    name: str
    prompt: str
    weights: Mapping[str, Tensor] = field(repr=False)
    scale: float = 1.0
    """Our own mappers are scaled so that factor 3 is strong but leaves the face intact."""
    generator: str | None = None
    """The fingerprint of the generator that it was trained on; published files do not say."""
    space: str | None = None
    training: Mapping[str, Any] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """How our own training ended."""
        losses = self.training["losses"]
        identity = f"{losses['identity']:.4f}" if self.training["identity_weight"] else "off"
        return (
            f"Trained “{self.prompt}” for {self.training['steps']} steps, to a gain of "
            f"{losses['gain']:.3f}. Losses: CLIP {losses['clip']:.4f}, "
            f"latent {losses['latent']:.4f}, entanglement {losses['entanglement']:.6f}, "
            f"identity term {identity}."
        )

    @cached_property
    def fingerprint(self) -> str:
        """The same for any two mappers that give the same directions."""
        return digest(torch.tensor(self.scale), *(t for _, t in sorted(self.weights.items())))[:16]


def layer_shapes(level: str) -> dict[str, tuple[int, ...]]:
    parts = {"weight": (WIDTH, WIDTH), "bias": (WIDTH,)}
    return {f"{level}.{i}.{part}": shape for i in range(DEPTH) for part, shape in parts.items()}


def mapper_file(mapper: TrainedMapper) -> bytes:
    """In float16 where that loses nothing, as for the mappers that we train."""
    weights = {key: tensor.half() for key, tensor in mapper.weights.items()}
    if not all(torch.equal(weights[key].float(), t) for key, t in mapper.weights.items()):
        weights = dict(mapper.weights)
    return store.serialise(KIND, weights, {name: getattr(mapper, name) for name in _RECORDED})


def read_mapper(path: Path, max_bytes: int = MAX_FILE_BYTES) -> TrainedMapper:
    """The form is told by the content, whatever the file's name."""
    content = read_foreign(path, max_bytes)
    if store.is_ours(path):
        content, header = store.load(path, KIND)
        weights, details = tensors_under(content), _recorded(header, path.name)
    else:
        weights, details = _published(content, path), {"prompt": _prompt_of(content, path)}
    levels = [level for level in LEVELS if any(key.startswith(level) for key in weights)]
    shapes = {
        key: shape for level in levels or ["coarse"] for key, shape in layer_shapes(level).items()
    }
    require_exactly(weights, shapes, path.name, "a StyleCLIP or PPE mapper")
    # Copied, or a step's weights would change with the file that they are mapped from.
    weights = {key: t.clone(memory_format=torch.contiguous_format) for key, t in weights.items()}
    return TrainedMapper(path.name, weights=weights, **details)


def _recorded(header: store.Header, name: str) -> dict[str, Any]:
    if not all(isinstance(header.get(key, ...), kind) for key, kind in _RECORDED.items()):
        raise InputError(f"{name} has a damaged header. Train or download the mapper again.")
    return {key: header[key] for key in _RECORDED}


def _published(content: Any, path: Path) -> dict[str, Tensor]:
    state = content.get("state_dict", content) if isinstance(content, Mapping) else {}
    tensors = tensors_under(state, "mapper.") or tensors_under(state)
    if any(key.startswith("mapper_") for key in tensors):
        raise InputError(
            f"{path.name} is a style-space mapper, which does not edit W+. "
            "Use a levels mapper from StyleCLIP or PPE."
        )
    # Paddle pickles NumPy arrays, and stores a linear layer's weight as (in, out).
    paddle = bool(tensors) and not any(isinstance(value, Tensor) for value in state.values())
    weights = {}
    for key, tensor in tensors.items():
        if not (parts := _PUBLISHED_KEY.fullmatch(key)):
            # Our own names too: without their header, the weights' scale is unknown.
            raise InputError(
                f"{path.name} is not a StyleCLIP or PPE mapper: it has an unknown tensor "
                f"{key[:80]}. Check that it is the right file."
            )
        key = f"{_PUBLISHED_LEVELS[parts[1]]}.{int(parts[2]) - 1}.{parts[3]}"
        weights[key] = tensor.T if paddle and tensor.ndim == 2 else tensor
    return weights


def _prompt_of(content: Any, path: Path) -> str:
    options = content.get("opts") if isinstance(content, Mapping) else None
    description = getattr(options, "__dict__", options or {})
    if isinstance(description, Mapping) and isinstance(description.get("description"), str):
        return str(description["description"])
    return " ".join(word for word in re.split(r"[_\-\s]+", path.stem) if word != "mapper")
