"""StyleGAN2 at 1024 px against NVIDIA's stylegan2-ada-pytorch, on the same weights.

python -m benchmarks.render_stylegan2 PATH_TO_THEIR_CHECKOUT [--device cuda]
"""

import argparse
import importlib
import pickle
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from benchmarks.timing import hardware, print_race, race
from ppe_core.networks.generators.base import psnr, to_pixels
from ppe_core.networks.generators.loading import load_generator


def their_network(**precision: Any) -> Any:
    """config-f's shape with seeded weights. Noise and biases start at zero, so they are set."""
    networks = importlib.import_module("training.networks")
    torch.manual_seed(0)
    network = networks.Generator(512, 0, 512, 1024, 3, synthesis_kwargs=precision)
    for name, parameter in network.requires_grad_(False).named_parameters():
        if name.endswith(("noise_strength", "conv0.bias", "conv1.bias", "torgb.bias")):
            parameter.normal_(0, 0.1)
        elif name.endswith("torgb.weight"):
            parameter.mul_(0.1)
    return network.eval()


def their_draw(network: Any, tf32: bool, latents: torch.Tensor, device: torch.device) -> object:
    torch.backends.cudnn.allow_tf32 = tf32
    exact = device.type == "cpu"
    images = network.synthesis(latents.to(device), noise_mode="const", force_fp32=exact)
    return to_pixels(images).cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--device", type=torch.device, default="cpu")
    arguments = parser.parse_args()
    device, on_gpu = arguments.device, arguments.device.type == "cuda"
    sys.path.append(str(arguments.checkout))
    warnings.filterwarnings("ignore", "conv2d_gradfix")

    network = their_network()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.pkl")
        path.write_bytes(pickle.dumps({"G_ema": network}))
        ours, exact = load_generator(path, device), load_generator(path, "cpu", torch.float32)
    latents = exact.sample([1, 2])
    reference = network.synthesis(latents, noise_mode="const", force_fp32=True)
    print(hardware(device))
    print(f"float32 on the CPU against theirs: {psnr(exact.synthesize(latents), reference):.0f} dB")
    drawn = ours.draw(latents).permute(0, 3, 1, 2) / 127.5 - 1
    print(f"{ours.dtype} on {device}, as 8-bit pixels: {psnr(drawn, reference):.0f} dB")

    peers: dict[str, Callable[..., object]] = {
        "NVIDIA, float32": partial(their_draw, network.to(device), False)
    }
    if on_gpu:
        for name in ("bias_act", "upfirdn2d"):
            if not importlib.import_module(f"torch_utils.ops.{name}")._init():
                sys.exit("NVIDIA's CUDA kernels did not load, so the race would not be fair.")
        torch.backends.cudnn.benchmark = True
        peers["NVIDIA, TF32"] = partial(their_draw, network, True)
        for last in (False, True):
            half = their_network(num_fp16_res=4, fp16_channels_last=last).to(device)
            peers[f"NVIDIA, float16{', channels-last' * last}"] = partial(their_draw, half, True)
    for batch in (1, 2) if on_gpu else (1,):
        contenders: dict[str, Callable[[], object]] = {
            name: partial(run, latents[:batch], device) for name, run in peers.items()
        }
        contenders["PPE Studio"] = partial(ours.draw, latents[:batch])
        print(f"\nBatch {batch}")
        print_race(race(contenders, rounds=30 if on_gpu else 7), peer="NVIDIA")


if __name__ == "__main__":
    main()
