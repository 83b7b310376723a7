"""The project's own files: safetensors with a kind and a format version, written atomically."""

import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ppe_core.errors import InputError

FORMAT_VERSION = 1
HEADER_KEY = "ppe_studio"

Header = dict[str, Any]


def write_atomically(path: Path, content: bytes) -> None:
    """After a stop at any point, `path` holds what it held before, or all of `content`."""
    with _scratch_beside(path) as scratch:
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def stamp(kind: str, header: Header) -> str:
    """A file's header as JSON, with its kind and format version."""
    return json.dumps({"kind": kind, "version": FORMAT_VERSION, **header}, sort_keys=True)


def read_stamp(text: str | None, kind: str, name: str) -> Header:
    """The header that `stamp` wrote, if the file is of this kind and not from the future."""
    try:
        header: Header = json.loads(text or "")
        found, newer = header["kind"], header["version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        found, newer = None, False
    if found != kind:
        raise InputError(f"{name} is not a PPE Studio {kind} file. Choose one that is.")
    if newer:
        raise InputError(f"{name} was written by a newer PPE Studio. Upgrade to open it.")
    return header


def serialise(kind: str, tensors: Mapping[str, Tensor], header: Header) -> bytes:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, {HEADER_KEY: stamp(kind, header)})


def save(path: Path, kind: str, tensors: Mapping[str, Tensor], header: Header) -> None:
    write_atomically(path, serialise(kind, tensors, header))


def read_header(path: Path, kind: str) -> Header:
    with _opened(path) as file:
        return read_stamp((file.metadata() or {}).get(HEADER_KEY), kind, path.name)


def load(path: Path, kind: str) -> tuple[dict[str, Tensor], Header]:
    return read_tensors(path), read_header(path, kind)


def cached(path: Path, compute: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """Tensors that can be computed again, so a damaged or read-only cache only costs time."""
    with suppress(InputError):
        return load(path, "cache")[0]
    tensors = compute()
    with suppress(InputError):
        save(path, "cache", tensors, {})
    return tensors


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Every tensor of any safetensors file, mapped rather than read."""
    with _opened(path) as file:
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "pt") as file:
            yield file
    except (SafetensorError, OSError) as error:
        raise InputError(
            f"{path.name} is missing, cut short or not a safetensors file. Get it again."
        ) from error
