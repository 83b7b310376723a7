"""Reads MobileStyleGAN's weights out of the OpenVINO files in its author's wheel."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch
from torch import Tensor

from ppe_core.generators.mobile import BLOCKS
from ppe_core.layers import WIDTH

_LAYERS = ["conv1"] + [f"layers.{i}.conv{j}" for i in range(BLOCKS) for j in (1, 2)]


def read_wheel(path: Path) -> dict[str, Tensor]:
    """The tensors that `MobileStyleGAN` takes. The export left some unnamed, but in order."""
    with zipfile.ZipFile(path) as wheel:
        mapping = [t for _, t in _constants(wheel, "MappingNetwork") if len(t) == WIDTH]
        synthesis = list(_constants(wheel, "SynthesisNetwork"))

    tensors = {name[2:]: t for name, t in synthesis if name.startswith("m.")}
    for index, tensor in enumerate(mapping):
        tensors[f"mapping.{index // 2}.{'bias' if index % 2 else 'weight'}"] = tensor
    kernels = [t for name, t in synthesis if re.fullmatch(r"Mul_\d+_copy", name)]
    noises = [t for _, t in synthesis if t.ndim == 4 and t.shape[1] == 1 and t.shape[2] > 1]
    for layer, kernel, noise in zip(_LAYERS, kernels, noises, strict=True):
        tensors[f"{layer}.weight"], tensors[f"{layer}.noise"] = kernel, noise
    return tensors


def _constants(wheel: zipfile.ZipFile, network: str) -> Iterator[tuple[str, Tensor]]:
    blob = wheel.read(f"random_face/data/{network}.bin")
    graph = ElementTree.fromstring(wheel.read(f"random_face/data/{network}.xml"))
    for layer in graph.iterfind("layers/layer[@type='Const']"):
        for data in layer.iterfind("data[@element_type='f32']"):
            shape = [int(side) for side in re.findall(r"\d+", data.attrib["shape"])] or [1]
            values = np.frombuffer(blob, "<f4", int(np.prod(shape)), int(data.attrib["offset"]))
            yield layer.attrib["name"], torch.tensor(values).view(shape)
