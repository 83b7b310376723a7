"""Mapper files: our own, StyleCLIP's and PPE's .pt, and PPE's Paddle release."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import require_exactly, tensors_under
from ppe_core.mappers.levels import LEVELS, LevelsMapper, layer_shapes
from ppe_core.prompts import slug

KIND = "mapper"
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


def mapper_file(mapper: LevelsMapper) -> bytes:
    weights = {key: tensor.half() for key, tensor in mapper.weights.items()}
    return store.serialise(KIND, weights, {name: getattr(mapper, name) for name in _RECORDED})


def mapper_filename(prompt: str) -> str:
    return f"{slug(prompt)}{SUFFIX}"


def read_mapper(path: Path) -> LevelsMapper:
    content = read_foreign(path)
    if path.suffix == SUFFIX:
        weights, details = tensors_under(content), _recorded(path)
    else:
        weights, details = _published(content, path), {"prompt": _prompt_of(content, path)}
    levels = [level for level in LEVELS if any(key.startswith(level) for key in weights)]
    shapes = {
        key: shape for level in levels or ["coarse"] for key, shape in layer_shapes(level).items()
    }
    require_exactly(weights, shapes, path.name, "a StyleCLIP or PPE mapper")
    return LevelsMapper(path.name, weights=weights, **details)


def _recorded(path: Path) -> dict[str, Any]:
    header = store.read_header(path, KIND)
    if not all(isinstance(header.get(name, ...), kind) for name, kind in _RECORDED.items()):
        raise InputError(f"{path.name} has a damaged header. Train or download the mapper again.")
    return {name: header[name] for name in _RECORDED}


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
        if parts := _PUBLISHED_KEY.fullmatch(key):
            key = f"{_PUBLISHED_LEVELS[parts[1]]}.{int(parts[2]) - 1}.{parts[3]}"
        weights[key] = tensor.T.contiguous() if paddle and tensor.ndim == 2 else tensor.clone()
    return weights


def _prompt_of(content: Any, path: Path) -> str:
    options = content.get("opts") if isinstance(content, Mapping) else None
    description = getattr(options, "__dict__", options or {})
    if isinstance(description, Mapping) and isinstance(description.get("description"), str):
        return str(description["description"])
    return " ".join(word for word in re.split(r"[_\-\s]+", path.stem) if word != "mapper")
