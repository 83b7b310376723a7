"""Writes a generator as stylegan2-ada-pytorch pickles it, with source code that must not run."""

import pickle
import sys
import types
from unittest import mock

import torch


def _reconstruct_persistent_obj(meta):
    raise AssertionError("the pickle's own loader ran")


_reconstruct_persistent_obj.__module__ = "torch_utils.persistence"
EasyDict = type("EasyDict", (dict,), {"__module__": "dnnlib.util"})


class _Module:
    def __init__(self, parameters=(), buffers=(), modules=(), **attributes):
        learnt = {name: torch.nn.Parameter(t.clone()) for name, t in dict(parameters).items()}
        self.state = {"_parameters": learnt, "_buffers": dict(buffers), "_modules": dict(modules)}
        self.state |= {"_non_persistent_buffers_set": set(), **attributes}

    def __reduce__(self):
        source = "raise SystemExit('embedded code ran')"
        meta = EasyDict(type="class", version=6, module_src=source, state=self.state)
        return _reconstruct_persistent_obj, (meta,)


def nvidia_pickle(tensors, clamp=None):
    taps = torch.tensor([1.0, 3, 3, 1])
    blur = {"resample_filter": torch.outer(taps, taps) / 64}

    def linear(name, **attributes):
        return _Module({p: tensors[f"{name}.{p}"] for p in ("weight", "bias")}, **attributes)

    def layer(name, bias, more=(), buffers=()):
        own = {
            "weight": tensors[f"{name}.conv.weight"][0],
            "bias": tensors[f"{name}.{bias}"].flatten(),
        }
        affine = {"affine": linear(f"{name}.conv.modulation", bias_gain=1)}
        return _Module(own | dict(more), buffers, affine, conv_clamp=clamp)

    def conv(name, noise):
        strength = {"noise_strength": tensors[f"{name}.noise.weight"][0]}
        stored = {"noise_const": tensors[f"noises.noise_{noise}"][0, 0].clone()}
        return layer(name, "activate.bias", strength, blur | stored)

    first = {"conv1": conv("conv1", 0), "torgb": layer("to_rgb1", "bias")}
    blocks = {"b4": _Module({"const": tensors["input.input"][0]}, blur, first)}
    for i in range(sum(key.startswith("noises.") for key in tensors) // 2):
        convs = {f"conv{j}": conv(f"convs.{2 * i + j}", 2 * i + j + 1) for j in (0, 1)}
        blocks[f"b{8 << i}"] = _Module((), blur, convs | {"torgb": layer(f"to_rgbs.{i}", "bias")})
    depth = sum(key.startswith("style.") for key in tensors) // 2
    layers = {f"fc{i}": linear(f"style.{i + 1}", bias_gain=0.01) for i in range(depth)}
    mapping = _Module((), {"w_avg": torch.zeros(512)}, layers)
    network = _Module(modules={"synthesis": _Module(modules=blocks), "mapping": mapping})

    here = types.SimpleNamespace(**globals())
    names = ("torch_utils", "torch_utils.persistence", "dnnlib", "dnnlib.util")
    with mock.patch.dict(sys.modules, dict.fromkeys(names, here)):
        return pickle.dumps({"G": network, "G_ema": network, "augment_pipe": None})
