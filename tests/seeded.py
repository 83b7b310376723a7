"""Checkpoints with seeded weights, in the forms that the real ones are published in."""

import json
import re
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import torch

REFERENCE = Path(__file__).parent / "reference"


def draw(name, shape):
    noise = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)
    return torch.from_numpy(np.asarray(noise, "f4"))


@cache
def _state_dict(network):
    tensors = {}
    for key, spec in json.loads((REFERENCE / f"{network}.json").read_text()).items():
        if "values" in spec:
            tensors[key] = torch.tensor(spec["values"]).view(spec["shape"])
        else:
            tensors[key] = spec["mean"] + spec["std"] * draw(key, spec["shape"])
    return tensors


def state_dict(network):
    return dict(_state_dict(network))


def forget():
    _state_dict.cache_clear()


def outputs(network):
    with np.load(REFERENCE / f"{network}.npz") as arrays:
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def relative_error(ours, reference):
    return float((ours.cpu() - reference).norm() / reference.norm())


def narrow_stylegan2(size=64, width=16, depth=8, salt=""):
    """A small generator under rosinality's names. `salt` changes the synthesis network only."""
    levels, tensors = size.bit_length() - 3, {}
    for key, full in _state_dict("stylegan2").items():
        group, number = key.split(".")[0], re.search(r"[._](\d+)", key)
        limit = {
            "style": depth + 1,
            "convs": 2 * levels,
            "to_rgbs": levels,
            "noises": 2 * levels + 1,
        }
        if group in limit and int(number[1]) >= limit[group]:
            continue
        if key.endswith(("modulation.weight", "modulation.bias", "activate.bias")):
            full = full[:width]
        elif key.endswith("conv.weight"):
            full = full[:, :width, :width] + (0.3 * draw(key + salt, ()) if salt else 0)
        elif key == "input.input":
            full = full[:, :width]
        tensors[key] = full.clone()
    return tensors


def published_mapper(description="with bangs"):
    return {"state_dict": state_dict("mapper"), "opts": {"description": description}}


def paddle_mapper():
    arrays = {
        k.removeprefix("mapper."): t.numpy().T.copy() for k, t in state_dict("mapper").items()
    }
    return {**arrays, "StructuredToParameterName@@": dict.fromkeys(arrays, "linear_0.w_0")}


def encoder_like(generator, count, seed=0):
    """Latents with each row pushed off W by itself, as e4e's are."""
    noise = torch.randn(count, 18, 512, generator=torch.Generator().manual_seed(seed))
    return generator.sample(range(count)) + 0.35 * noise
