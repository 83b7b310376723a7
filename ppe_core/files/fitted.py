"""Finds what was fitted to one generator's W: the user's own file, or the shipped one."""

from collections.abc import Mapping
from pathlib import Path

from torch import Tensor

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED, data_folder


def own_path(kind: str, space: str) -> Path:
    return data_folder() / "atlases" / f"{space}-{kind}.safetensors"


def find_fitted(kind: str, space: str, shipped: bool) -> dict[str, Tensor] | None:
    """`shipped` says whether the shipped file is for this space."""
    path = SHIPPED / f"{kind}.safetensors" if shipped else own_path(kind, space)
    if not (shipped or path.is_file()):
        return None
    tensors = store.load(path, kind)[0]
    return {name: t.float() if t.is_floating_point() else t for name, t in tensors.items()}


def fitted_file(
    kind: str, tensors: Mapping[str, Tensor], header: store.Header | None = None
) -> bytes:
    compact = {k: (t.half() if t.is_floating_point() else t) for k, t in tensors.items()}
    return store.serialise(kind, {k: t.contiguous() for k, t in compact.items()}, header or {})
