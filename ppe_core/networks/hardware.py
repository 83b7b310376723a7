"""Which device and number format to compute with."""

import torch

from ppe_core.errors import InputError


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or else CUDA, MPS or the CPU, whichever is present first."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [kind for kind, found in present.items() if found]
    if name is None:
        return torch.device(usable[0])
    if str(name) not in usable + [f"cuda:{i}" for i in range(torch.cuda.device_count())]:
        raise InputError(f"This machine has no device '{name}'. Use {' or '.join(usable)}.")
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """The fastest format with float32's range. Emulated bfloat16 is slower than float32.

    float16 is left out on purpose: config-f does not clamp its activations, so a latent
    that passed no check could overflow it.
    """
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    elif device.type == "cpu":
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    else:
        native = False
    return torch.bfloat16 if native else torch.float32
