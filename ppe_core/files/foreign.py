"""Opens files that other programs wrote, without running any code that they hold."""

import argparse
import codecs
import io
import pickle
import re
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy._core import multiarray, numeric

from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.limits import MAX_FILE_BYTES, check_file_size

_LEGACY_TORCH_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


class _Record(dict[str, Any]):
    """Stands in for a pickled object whose class is never imported: just its attributes."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.update(state)


def _storage(content: bytes) -> Any:
    # torch's own function of this name would unpickle the bytes without restriction.
    return torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    # NVIDIA's version executes the source code in `meta`; the weights are in its state.
    "torch_utils.persistence._reconstruct_persistent_obj": lambda meta: _Record(meta["state"]),
    "torch.storage._load_from_bytes": _storage,
    "torch._utils._rebuild_tensor_v2": torch._utils._rebuild_tensor_v2,
    "torch._utils._rebuild_parameter": lambda data, *_: data,
    "numpy.core.multiarray._reconstruct": multiarray._reconstruct,
    "numpy.core.multiarray.scalar": multiarray.scalar,
    "numpy.core.numeric._frombuffer": numeric._frombuffer,  # type: ignore[attr-defined]
    "_codecs.encode": lambda text, _: codecs.latin_1_encode(text)[0],
}
_CLASSES: dict[str, type] = {
    "collections.OrderedDict": OrderedDict,
    "builtins.set": set,
    "__builtin__.set": set,
    "numpy.dtype": np.dtype,
    "numpy.ndarray": np.ndarray,
}


class _AllowListUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full_name = f"{module}.{name}".replace("numpy._core", "numpy.core")
        # Fresh objects, so that a pickle which sets attributes on them alters nothing shared.
        if full_name in _FUNCTIONS:
            return partial(_FUNCTIONS[full_name])
        if full_name == "dnnlib.util.EasyDict" or module.startswith("torch.nn.modules."):
            return type("Record", (_Record,), {})
        if full_name in _CLASSES:
            return _CLASSES[full_name]
        raise pickle.UnpicklingError(f"Unsupported global: GLOBAL {full_name}")


def read_foreign(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Any:
    """The tensors, arrays and containers in a torch, NumPy, safetensors or pickle file.

    The format is told by the content, as these files are often renamed. Large tensors are
    mapped, not read, where the format allows.
    """
    check_file_size(path, max_bytes)
    try:
        with path.open("rb") as file:
            start = file.read(256)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    try:
        return _read(path, start)
    except InputError:
        raise
    # A damaged file can make these readers raise nearly anything.
    except Exception as error:
        raise InputError(f"{path.name} {_diagnosis(error, start)}") from error


def _read(path: Path, start: bytes) -> Any:
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return np.load(path, mmap_mode="r", allow_pickle=False)
    if start[8:9] == b"{":
        return store.read_tensors(path)
    if zipped := start.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            if all(name.endswith(".npy") for name in archive.namelist()):
                with np.load(path, allow_pickle=False) as arrays:
                    return dict(arrays)
    if zipped or _LEGACY_TORCH_MAGIC in start:
        with torch.serialization.safe_globals([argparse.Namespace]):
            # Given a path with that suffix, torch would take the file for safetensors.
            mapped = zipped and path.suffix != ".safetensors"
            with path.open("rb") as file:
                return torch.load(path if mapped else file, "cpu", weights_only=True, mmap=mapped)
    with path.open("rb") as file:
        return _AllowListUnpickler(file).load()


def _diagnosis(error: Exception, start: bytes) -> str:
    if not start:
        return "is empty. Download or save it again."
    if re.match(rb"(\xef\xbb\xbf)?\s*<", start):
        return "is an HTML page, not the file that the page offers. Download it in a browser."
    if start.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the file itself. Run 'git lfs pull'."
    if (
        start.startswith((b"\xff\xd8", b"\x89PNG", b"RIFF", b"GIF8", b"BM", b"II*", b"MM\0*"))
        or start[4:8] == b"ftyp"
    ):
        return "is a picture. Open it as a photo, or make latents from it with 'ppe invert'."
    if "dnnlib.tflib" in str(error):
        return "is a TensorFlow network. Convert it with stylegan2-ada-pytorch's legacy.py."
    named = re.search(r"GLOBAL ([\w.]{1,80})", str(error))
    if named or re.search("allow_pickle|Python objects", str(error)):
        what = f" ({named[1]})" if named else ""
        return f"holds pickled objects that could run code{what}. Save plain tensors instead."
    return "is cut short, damaged or not a file of tensors. Download or save it again."
