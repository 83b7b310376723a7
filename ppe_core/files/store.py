"""The project's own files: safetensors or JSON, with a kind and a format version."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files.writing import write_file

FORMAT_VERSION = 1
HEADER_KEY = "ppe_studio"

Header = dict[str, Any]


def stamp(kind: str, header: Header) -> str:
    """A file's header as JSON, with its kind and format version."""
    return json.dumps({"kind": kind, "version": FORMAT_VERSION, **header}, sort_keys=True)


def read_stamp(text: str | bytes | None, kind: str, name: str) -> Header:
    """The header that `stamp` wrote, if the file is of this kind and not from the future."""
    try:
        header: Header = json.loads(text or "")
        found, newer = header["kind"], header["version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, RecursionError):
        found, newer = None, False
    if found != kind:
        raise InputError(f"{name} is not a PPE Studio {kind} file. Choose one that is.")
    if newer:
        raise InputError(f"{name} was written by a newer PPE Studio. Upgrade to open it.")
    return header


def json_file(kind: str, content: Header) -> bytes:
    stamped = {"kind": kind, "version": FORMAT_VERSION, **content}
    return (json.dumps(stamped, indent=2, allow_nan=False) + "\n").encode()


def serialise(kind: str, tensors: Mapping[str, Tensor], header: Header) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = {**header, "crc32": _checksum(plain)}
    return safetensors.torch.save(plain, {HEADER_KEY: stamp(kind, header)})


def save(path: Path, kind: str, tensors: Mapping[str, Tensor], header: Header) -> None:
    write_file(path, serialise(kind, tensors, header))


def is_ours(path: Path) -> bool:
    """Whether it is a safetensors file with our header, whatever its name."""
    with suppress(InputError), _opened(path) as file:
        return HEADER_KEY in (file.metadata() or {})
    return False


def load(path: Path, kind: str) -> tuple[dict[str, Tensor], Header]:
    with _opened(path) as file:
        header = read_stamp((file.metadata() or {}).get(HEADER_KEY), kind, path.name)
    # Copied: a mapped tensor's alignment follows the header's length, and changes the rounding.
    tensors = {name: tensor.clone() for name, tensor in read_tensors(path).items()}
    # Files from before 0.3.0 have no checksum.
    if "crc32" in header and header["crc32"] != _checksum(tensors):
        raise InputError(f"{path.name} is damaged: its checksum is wrong. Make or copy it again.")
    return tensors, header


def cached(path: Path, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """Tensors that can be computed again, so a damaged or read-only cache only costs time."""
    with suppress(InputError):
        tensors, header = load(path, "cache")
        if "crc32" in header:
            return tensors
    tensors = compute()
    with suppress(InputError):
        save(path, "cache", tensors, {})
    return tensors


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Every tensor of any safetensors file, mapped rather than read."""
    with _opened(path) as file:
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    total = 0
    for name, tensor in sorted(tensors.items()):
        total = zlib.crc32(f"{name}{tuple(tensor.shape)}".encode(), total)
        total = zlib.crc32(tensor.flatten().view(torch.uint8).numpy().data, total)
    return total


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "pt") as file:
            yield file
    except (SafetensorError, OSError) as error:
        raise InputError(
            f"{path.name} is missing, cut short or not a safetensors file. Get it again."
        ) from error
