"""Brings every form of StyleGAN2 checkpoint to one: rosinality's names, plus an optional clamp."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ppe_core.cache import digest
from ppe_core.errors import InputError
from ppe_core.files.foreign import read_foreign
from ppe_core.files.strict import Shapes, require_exactly, tensors_under
from ppe_core.layers import ROWS, WIDTH

# Neither is stored in a checkpoint's weights, and all of them assume both.
MAPPING_RATE = 0.01
BLUR = torch.outer(*[torch.tensor([1.0, 3.0, 3.0, 1.0])] * 2) / 16

_WHAT = "a StyleGAN2 generator"
_MAX_LEVELS = ROWS // 2 - 1


def read_stylegan2(path: Path) -> dict[str, Tensor]:
    """From rosinality's form, an e4e or mapper checkpoint, or NVIDIA's ada-pytorch pickle."""
    try:
        tensors = _generator_in(read_foreign(path))
    except (AttributeError, KeyError, TypeError, ZeroDivisionError) as error:
        raise InputError(f"{path.name} is not {_WHAT}. Check that it is the right file.") from error
    for key in [key for key in tensors if key.endswith(".kernel")]:
        kernel = tensors.pop(key)
        if kernel.shape != BLUR.shape or not torch.allclose(kernel / kernel.sum(), BLUR / 4):
            raise InputError(f"{path.name} is not {_WHAT} with the usual [1, 3, 3, 1] blur.")
    require_exactly(tensors, _expected_shapes(tensors), path.name, _WHAT)
    return tensors


def fingerprint(tensors: Mapping[str, Tensor]) -> str:
    """Names these weights, whichever form they came in. Stored files record it."""
    return digest(*(tensors[key] for key in sorted(tensors)))[:16]


def _generator_in(content: Any) -> dict[str, Tensor]:
    if not isinstance(content, Mapping):
        return {}
    if "G_ema" in content:
        return _from_nvidia(content["G_ema"])
    if "state_dict" in content:
        return tensors_under(content["state_dict"], "decoder.")
    return tensors_under(content.get("g_ema", content))


def _expected_shapes(tensors: Mapping[str, Tensor]) -> Shapes:
    """Depth, size and widths come from the file; everything else must follow from them."""

    def width(name: str) -> int:
        bias = tensors.get(f"{name}.activate.bias")
        return WIDTH if bias is None else bias.numel()

    depth = max(1, sum(bool(re.fullmatch(r"style\.\d+\.bias", key)) for key in tensors))
    levels = sum(bool(re.fullmatch(r"to_rgbs\.\d+\.bias", key)) for key in tensors)
    levels = min(max(levels, 1), _MAX_LEVELS)
    shapes: dict[str, tuple[int, ...]] = {"input.input": (1, width("conv1"), 4, 4)}
    if "clamp" in tensors:
        shapes["clamp"] = ()
    for i in range(1, depth + 1):
        shapes |= {f"style.{i}.weight": (WIDTH, WIDTH), f"style.{i}.bias": (WIDTH,)}

    def add_modulated(name: str, outputs: int, inputs: int, side: int) -> None:
        shapes[f"{name}.conv.weight"] = (1, outputs, inputs, side, side)
        shapes[f"{name}.conv.modulation.weight"] = (inputs, WIDTH)
        shapes[f"{name}.conv.modulation.bias"] = (inputs,)

    inputs = width("conv1")
    for row in range(2 * levels + 1):
        name, side = _conv_name(row), 4 << (row + 1) // 2
        add_modulated(name, width(name), inputs, 3)
        inputs = width(name)
        shapes[f"{name}.noise.weight"] = (1,)
        shapes[f"{name}.activate.bias"] = (inputs,)
        shapes[f"noises.noise_{row}"] = (1, 1, side, side)
        if row % 2 == 0:
            add_modulated(_rgb_name(row // 2), 3, inputs, 1)
            shapes[f"{_rgb_name(row // 2)}.bias"] = (1, 3, 1, 1)
    return shapes


def _conv_name(row: int) -> str:
    return f"convs.{row - 1}" if row else "conv1"


def _rgb_name(level: int) -> str:
    return f"to_rgbs.{level - 1}" if level else "to_rgb1"


def _from_nvidia(network: Mapping[str, Any]) -> dict[str, Tensor]:
    """Keys that fit no rule keep their names, so that strict loading reports them."""
    modules = dict(_walk(network, "")) if "_modules" in network else {"": network}
    tensors: dict[str, Tensor] = {}
    for prefix, module in modules.items():
        own = {**module["_parameters"], **module["_buffers"]} if "_buffers" in module else module
        # Two settings change the picture but are attributes, not tensors.
        rate = float(module.get("bias_gain", MAPPING_RATE)) / MAPPING_RATE
        if module.get("conv_clamp") is not None:
            tensors["clamp"] = torch.tensor(float(module["conv_clamp"]))
        for key, tensor in tensors_under(own).items():
            if prefix.startswith("mapping.fc"):
                tensor = tensor * rate
            if prefix + key != "mapping.w_avg":
                tensors.update([_renamed(prefix + key, tensor)])
    return tensors


def _walk(module: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    yield prefix, module
    for name, child in module["_modules"].items():
        yield from _walk(child, f"{prefix}{name}.")


def _renamed(key: str, tensor: Tensor) -> tuple[str, Tensor]:
    if key.endswith(".resample_filter"):
        return f"{key}.kernel", tensor
    if key == "synthesis.b4.const":
        return "input.input", tensor[None]
    if layer := re.fullmatch(r"mapping\.fc(\d+)\.(\w+)", key):
        return f"style.{int(layer[1]) + 1}.{layer[2]}", tensor
    if not (layer := re.fullmatch(r"synthesis\.b(\d+)\.(conv0|conv1|torgb)\.(.+)", key)):
        return key, tensor
    level, part = int(layer[1]).bit_length() - 3, layer[3]
    row, colours = 2 * level - (layer[2] == "conv0"), layer[2] == "torgb"
    name = _rgb_name(level) if colours else _conv_name(row)
    bias = (f"{name}.bias", tensor.reshape(1, -1, 1, 1))
    return {
        "weight": (f"{name}.conv.weight", tensor[None]),
        "affine.weight": (f"{name}.conv.modulation.weight", tensor),
        "affine.bias": (f"{name}.conv.modulation.bias", tensor),
        "bias": bias if colours else (f"{name}.activate.bias", tensor),
        "noise_strength": (f"{name}.noise.weight", tensor[None]),
        "noise_const": (f"noises.noise_{row}", tensor[None, None]),
    }.get(part, (key, tensor))
