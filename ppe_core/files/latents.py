"""Latent files: the forms that other programs write, and our own."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files import sources, store
from ppe_core.files.download import obtain
from ppe_core.files.foreign import read_foreign
from ppe_core.layers import ROWS, WIDTH
from ppe_core.limits import MAX_FILE_BYTES
from ppe_core.progress import Progress, silent

KIND = "latents"
DETAILS = "details"
MAX_VALUE = 1e4
# Enough to refuse a broken file at once; later faces are checked as they are used.
CHECKED_ON_OPENING = 256
_USUAL_KEYS = ("latents", "latent", "w_plus", "w", "ws", "dlatents")

Array = np.ndarray | Tensor


@dataclass(frozen=True)
class LatentFile:
    """Latents stay on disk until they are asked for, where the container allows it."""

    name: str
    header: store.Header
    """Empty unless the file is one of ours."""
    stacks: list[Array]
    details: Array | None = None
    """(N, channels, height, width), in a file of our own inversions."""

    @cached_property
    def _ends(self) -> np.ndarray:
        return np.cumsum([0, *map(len, self.stacks)], dtype=int)[1:]

    def __len__(self) -> int:
        return sum(map(len, self.stacks))

    def __getitem__(self, index: int) -> Tensor:
        """float32 (18, 512)."""
        which = int(np.searchsorted(self._ends, index, side="right"))
        return _float32(self.stacks[which][index - int(self._ends[which])]).expand(ROWS, WIDTH)

    def detail(self, index: int) -> Tensor | None:
        if self.details is None:
            return None
        check_values(offset := _float32(self.details[index]), self.name)
        return offset.half()


def read_latents(path: Path, max_bytes: int = MAX_FILE_BYTES) -> LatentFile:
    """A file in any of the shapes and containers that the manual lists."""
    content = read_foreign(path, max_bytes)
    header: store.Header = {}
    if isinstance(content, Mapping) and store.HEADER_KEY in content:
        header = store.read_stamp(str(content[store.HEADER_KEY]), KIND, path.name)
    stacks = [_as_stack(array, path.name) for array in _arrays_in(content, path.name)]
    if not any(map(len, stacks)):
        raise InputError(f"{path.name} holds no latents. Choose a file of {ROWS}x{WIDTH} arrays.")
    for stack in filter(len, stacks[:CHECKED_ON_OPENING]):
        check_values(_float32(stack[:CHECKED_ON_OPENING]), path.name)
    details = content.get(DETAILS) if header else None
    fitting = isinstance(details, Array) and details.ndim == 4 and len(details) == len(stacks[0])
    if details is not None and not fitting:
        raise InputError(f"The details in {path.name} do not match its latents. Invert again.")
    return LatentFile(path.name, header, stacks, details)


def check_values(latents: Tensor, name: str) -> None:
    if not latents.abs().max() <= MAX_VALUE:
        raise InputError(f"{name} holds NaN, infinite or enormous values. Make the latents again.")


def obtain_celeba_hq(progress: Progress = silent) -> Path:
    """The e4e latents of CelebA-HQ's test faces, downloaded if need be."""
    return obtain(sources.CELEBA_HQ, progress, read_latents)


def locate_latents(name: str | Path, progress: Progress = silent) -> Path:
    """A path, or "celeba-hq"."""
    return obtain_celeba_hq(progress) if name == "celeba-hq" else Path(name).expanduser()


def latents_file(latents: Tensor, header: store.Header, **extras: Tensor | None) -> bytes:
    """An .npz that NumPy opens as it is. `header` names the latents' generator and space."""
    tensors = {KIND: latents, **extras}
    arrays: dict[str, Any] = {name: t.numpy() for name, t in tensors.items() if t is not None}
    arrays[store.HEADER_KEY] = np.array(store.stamp(KIND, header))
    return _saved(lambda file: np.savez(file, **arrays))


def bare_writer(path: Path) -> Callable[[Tensor], bytes] | None:
    """For the form that the name promises. None for .npz, which alone holds more than latents."""
    writers: dict[str, Callable[[Tensor], bytes] | None] = {
        ".npz": None,
        ".npy": lambda latents: _saved(lambda file: np.save(file, latents.numpy())),
        ".pt": lambda latents: _saved(lambda file: torch.save(latents, file)),
        ".safetensors": lambda latents: safetensors.torch.save({KIND: latents}),
    }
    if path.suffix.lower() not in writers:
        raise InputError(f"Give the latent file a name that ends in {', '.join(writers)}.")
    return writers[path.suffix.lower()]


def _saved(save: Callable[[io.BytesIO], None]) -> bytes:
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def _arrays_in(content: Any, name: str, depth: int = 0) -> list[Array]:
    if isinstance(content, Array):
        return [content]
    if isinstance(content, Mapping):
        if "g_ema" in content or "G_ema" in content or "state_dict" in content:
            raise InputError(f"{name} is a network's checkpoint. Choose a file of latents.")
        usual = [content[key] for key in _USUAL_KEYS if key in content]
        content = usual[:1] or list(content.values())
    if isinstance(content, list | tuple) and depth < 2:
        return [array for item in content for array in _arrays_in(item, name, depth + 1)]
    return []


def _as_stack(array: Array, name: str) -> Array:
    """A view with shape (N, 18, 512), or (N, 1, 512) for latents in W."""
    floating = array.is_floating_point() if isinstance(array, Tensor) else array.dtype.kind == "f"
    if not floating:
        raise InputError(f"{name} holds {array.dtype} values. Latents are floating-point.")
    shape = tuple(array.shape)
    if shape in ((WIDTH,), (ROWS, WIDTH)):
        return array.reshape(1, -1, WIDTH)
    if shape[1:] in ((WIDTH,), (1, WIDTH), (ROWS, WIDTH), (1, ROWS, WIDTH)):
        return array.reshape(shape[0], ROWS if ROWS in shape[1:] else 1, WIDTH)
    raise InputError(
        f"{name} holds an array of shape {shape}. A latent has {ROWS} rows of {WIDTH} values, or "
        "one; other row counts come from generators of another size."
    )


def _float32(array: Array) -> Tensor:
    if isinstance(array, Tensor):
        return array.detach().float()
    with np.errstate(over="ignore"):
        return torch.from_numpy(np.array(array, dtype=np.float32))
