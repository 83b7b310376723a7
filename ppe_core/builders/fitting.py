"""Fits a small network to a table of examples: the atlas's surrogate, and the photo encoder."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.networks.hardware import fast_dtype

BATCH = 256
MIN_STEPS = 100
RATE = 2e-3
DECAY = 2.0

Network = TypeVar("Network", bound=nn.Module)


def fit(
    build: Callable[[], Network],
    inputs: Tensor,
    outputs: Tensor,
    epochs: int,
    report: Callable[[int, int], None],
) -> Network:
    """By least squares, on the CPU. Both tensors are centred and of about unit size."""
    steps = max(epochs * len(inputs) // BATCH, MIN_STEPS)
    bfloat16 = fast_dtype(inputs.device) == torch.bfloat16
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        network = build()
        optimizer = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.1)
        for step in range(steps):
            batch = torch.randint(len(inputs), (BATCH,))
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                guess = network(inputs[batch])
            optimizer.zero_grad()
            functional.mse_loss(guess.float(), outputs[batch]).backward()
            optimizer.step()
            schedule.step()
            report(step + 1, steps)
    return network.requires_grad_(False).eval()
