"""Strict loading: a checkpoint has exactly the keys and shapes that its network has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ppe_core.errors import InputError

Shapes = Mapping[str, tuple[int, ...]]


def tensors_under(content: Any, prefix: str = "") -> dict[str, Tensor]:
    """The float32 tensors of a state dict whose keys start with `prefix`, without it."""
    if not isinstance(content, Mapping):
        return {}
    found = {}
    for key, value in content.items():
        # DataParallel puts "module." before every key.
        name = str(key).removeprefix("module.")
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            value = torch.from_numpy(value.astype(np.float32))
        if name.startswith(prefix) and isinstance(value, Tensor):
            found[name.removeprefix(prefix)] = value.detach().float()
    return found


def require_exactly(tensors: Mapping[str, Tensor], shapes: Shapes, name: str, what: str) -> None:
    """Refuse the file `name` unless `tensors` is the network `what`, with finite weights."""
    faults = [f"it lacks {key}" for key in shapes if key not in tensors]
    for key, tensor in tensors.items():
        if key not in shapes:
            faults.append(f"it has an unknown tensor {key[:80]}")
        elif tensor.shape != shapes[key]:
            faults.append(f"{key} is {tuple(tensor.shape)}, not {shapes[key]}")
    if faults:
        raise InputError(f"{name} is not {what}: {faults[0]}. Check that it is the right file.")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{name} has weights that are NaN or infinite. Use another checkpoint.")
