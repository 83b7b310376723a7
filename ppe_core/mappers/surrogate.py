"""A small network that guesses, from a latent alone, what CLIP would see and the rough picture.

It stands in for the generator and CLIP together at a thousandth of their cost, so the instant
mapper can search for a direction by gradient descent.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.hardware import fast_dtype
from ppe_core.layers import GROUPS, WIDTH
from ppe_core.progress import Progress, silent

EMBEDDING = 512
LOOKS = 192
_GROUP_CODE = 128
_HIDDEN = 768
_EPOCHS = 80
_BATCH = 256
_RATE = 2e-3


class Surrogate(nn.Module):
    """Centred (N, 3, 512) latents to (N, 512 + 192): an embedding, then picture components."""

    def __init__(self) -> None:
        super().__init__()
        self.groups = nn.ModuleList(nn.Linear(WIDTH, _GROUP_CODE) for _ in GROUPS)
        self.first = nn.Linear(len(GROUPS) * _GROUP_CODE, _HIDDEN)
        self.second = nn.Linear(_HIDDEN, _HIDDEN)
        self.last = nn.Linear(_HIDDEN, EMBEDDING + LOOKS)
        self.dropout = nn.Dropout(0.1)

    def forward(self, ws: Tensor) -> Tensor:
        codes = torch.cat([layer(ws[:, i]) for i, layer in enumerate(self.groups)], dim=1)
        hidden = self.dropout(functional.silu(self.first(codes)))
        hidden = hidden + self.dropout(functional.silu(self.second(hidden)))
        outputs: Tensor = self.last(hidden)
        return outputs


def fit_surrogate(ws: Tensor, outputs: Tensor, progress: Progress = silent) -> Surrogate:
    """Both tensors are centred and of about unit size."""
    steps = max(_EPOCHS * len(ws) // _BATCH, 100)
    bfloat16 = fast_dtype(ws.device) == torch.bfloat16
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        network = Surrogate()
        optimizer = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=2.0, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.1)
        for step in range(steps):
            batch = torch.randint(len(ws), (_BATCH,))
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                guess = network(ws[batch])
            optimizer.zero_grad()
            functional.mse_loss(guess.float(), outputs[batch]).backward()
            optimizer.step()
            schedule.step()
            progress("Fitting the atlas", step + 1, steps)
    return network.requires_grad_(False).eval()
