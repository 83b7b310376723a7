"""Checkpoints with seeded weights, in the forms that the real ones are published in."""

import json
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


def outputs(network):
    with np.load(REFERENCE / f"{network}.npz") as arrays:
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def relative_error(ours, reference):
    return float((ours.cpu() - reference).norm() / reference.norm())
