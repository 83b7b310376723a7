"""Reads weights out of their authors' wheels. Nothing in a wheel is installed or run."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.layers import WIDTH

MOBILE_BLOCKS = 7
_LAYERS = ["conv1"] + [f"layers.{i}.conv{j}" for i in range(MOBILE_BLOCKS) for j in (1, 2)]


def read_mtcnn(path: Path, networks: Iterable[str]) -> dict[str, dict[str, Tensor]]:
    files = {name: _member(path, f"facenet_pytorch/data/{name}.pt") for name in networks}
    return {n: torch.load(io.BytesIO(f), "cpu", weights_only=True) for n, f in files.items()}


def read_mobile(path: Path) -> dict[str, Tensor]:
    """The tensors that `MobileStyleGAN` takes. The export left some unnamed, but in order."""
    mapping = [t for _, t in _constants(path, "MappingNetwork") if len(t) == WIDTH]
    synthesis = list(_constants(path, "SynthesisNetwork"))
    tensors = {name[2:]: t for name, t in synthesis if name.startswith("m.")}
    for index, tensor in enumerate(mapping):
        tensors[f"mapping.{index // 2}.{'bias' if index % 2 else 'weight'}"] = tensor
    kernels = [t for name, t in synthesis if re.fullmatch(r"Mul_\d+_copy", name)]
    noises = [t for _, t in synthesis if t.ndim == 4 and t.shape[1] == 1 and t.shape[2] > 1]
    for layer, kernel, noise in zip(_LAYERS, kernels, noises, strict=True):
        tensors[f"{layer}.weight"], tensors[f"{layer}.noise"] = kernel, noise
    return tensors


def _constants(path: Path, network: str) -> Iterator[tuple[str, Tensor]]:
    """From an OpenVINO network."""
    blob = _member(path, f"random_face/data/{network}.bin")
    graph = ElementTree.fromstring(_member(path, f"random_face/data/{network}.xml"))
    for layer in graph.iterfind("layers/layer[@type='Const']"):
        for data in layer.iterfind("data[@element_type='f32']"):
            shape = [int(side) for side in re.findall(r"\d+", data.attrib["shape"])] or [1]
            values = np.frombuffer(blob, "<f4", int(np.prod(shape)), int(data.attrib["offset"]))
            yield layer.attrib["name"], torch.tensor(values).view(shape)


def _member(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as wheel:
            return wheel.read(name)
    except (OSError, EOFError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is cut short or damaged. Delete it, or get it again.") from error
