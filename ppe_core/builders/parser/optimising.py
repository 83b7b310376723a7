"""The training loop and the loss that the parser's networks share."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.builders.parser.stages import Stages, Tensors
from ppe_core.files.strict import tensors_under
from ppe_core.networks.hardware import fast_dtype

Network = TypeVar("Network", bound=nn.Module)


WARM_UP_STEPS = 30
CHECKPOINT_STEPS = 100


def optimise(
    stages: Stages,
    task: str,
    network: Network,
    loss: Callable[[int], Tensor],
    steps: int,
    rate: float,
) -> Network:
    """AdamW, at a rate that falls to 0 over the second half. Each step seeds torch's generator, so
    a run that resumes from a checkpoint sees the same examples."""
    learned = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learned, rate, weight_decay=0.05, fused=True)

    def advance(start: int, stop: int) -> Tensors:
        for step in range(start, stop):
            torch.manual_seed(step)
            share = min((step + 1) / WARM_UP_STEPS, 1, 2 * (1 - step / steps))
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.zero_grad()
            loss(step).backward()
            optimizer.step()
            stages.progress(task, step + 1, steps)
        moments = optimizer.state_dict()["state"]
        flat = {f"{i}.{name}": t for i, state in moments.items() for name, t in state.items()}
        return flat | network.state_dict(prefix="network.")

    network.train()
    for start in range(0, steps, CHECKPOINT_STEPS):
        stop = min(start + CHECKPOINT_STEPS, steps)
        saved = stages.once(f"{task} {stop} of {steps}", partial(advance, start, stop))
        network.load_state_dict(tensors_under(saved, "network."))
        for index, parameter in enumerate(learned):
            optimizer.state[parameter] = {
                # The fused step needs each moment laid out in memory as its parameter is.
                name: torch.empty_like(parameter).copy_(t) if t.ndim else t
                for name, t in tensors_under(saved, f"{index}.").items()
            }
    return network.requires_grad_(False).eval()


def fast_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, fast_dtype(torch.device("cpu")) == torch.bfloat16)


def partial_label_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy where any allowed class is right. Classes are the second axis."""
    logs = logits.float().log_softmax(dim=1)
    return -logs.masked_fill(~allowed, -1e4).logsumexp(dim=1).mean()


def segmentation_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, and Dice's loss so that a small part counts as much as a large one. The
    (N, H, W) labels are twice as fine as the logits, so those at an edge are soft."""
    cells = functional.pixel_unshuffle(labels[:, None], 2).long().permute(0, 2, 3, 1)
    logs = logits.permute(0, 2, 3, 1).float().log_softmax(dim=3)
    at_labels = logs.gather(3, cells)
    classes = logs.shape[3]
    shared = torch.zeros(classes).index_add(0, cells.flatten(), at_labels.exp().flatten()) / 4
    sizes = logs.exp().sum(dim=(0, 1, 2)) + cells.flatten().bincount(minlength=classes) / 4
    return -at_labels.mean() + 1 - ((2 * shared + 20) / (sizes + 20)).mean()
