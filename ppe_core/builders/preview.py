"""Fits the preview head to MobileStyleGAN's own pictures."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.layers import ROWS, WIDTH
from ppe_core.networks.generators.base import PREVIEW_SIZE, Generator, resize
from ppe_core.networks.generators.mobile import MobileStyleGAN
from ppe_core.networks.generators.preview import PreviewHead
from ppe_core.progress import Progress, silent

STEPS = 10_000
BATCH = 32
POOL = 1024
FRESH_PER_STEP = 2
RATE = 2e-3


def varied_latent(generator: Generator, random: torch.Generator) -> Tensor:
    """A plain face, a style mix or one pushed off W, as edits and inversions leave them."""
    ws = generator.mean_w.lerp(
        generator.map(torch.randn(ROWS, WIDTH, generator=random)),
        0.5 + 0.5 * torch.rand(ROWS, 1, generator=random),
    )
    switch_chance, jitter = 0.4 * torch.rand(2, generator=random) ** 2
    source = (torch.rand(ROWS, generator=random) < switch_chance).cumsum(0).clamp(max=ROWS - 1)
    return ws[source] + 0.4 * jitter * torch.randn(ROWS, WIDTH, generator=random)


def fit_preview(
    generator: MobileStyleGAN, steps: int = STEPS, progress: Progress = silent
) -> PreviewHead:
    """Drawing costs more than a step, so steps draw from a pool that is slowly renewed."""
    random = torch.Generator().manual_seed(0)

    @torch.no_grad()
    def example() -> tuple[Tensor, Tensor, Tensor]:
        latent = varied_latent(generator, random).to(generator.device)[None]
        target = resize(generator.synthesize(latent), PREVIEW_SIZE)
        return generator.trunk(latent[0]), latent, target

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        head = PreviewHead().to(generator.device)
    pool = [example() for _ in range(min(POOL, steps))]
    optimizer = torch.optim.AdamW(head.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.05)
    for step in range(steps):
        pool = pool[FRESH_PER_STEP:] + [example() for _ in range(FRESH_PER_STEP)]
        batch = [pool[i] for i in torch.randperm(len(pool), generator=random)[:BATCH].tolist()]
        features, latents, targets = map(torch.cat, zip(*batch, strict=True))
        error = head(features, latents) - targets
        # The second term keeps edges, which a pixel loss alone would blur.
        detail = error - functional.avg_pool2d(error, 3, stride=1, padding=1)
        optimizer.zero_grad()
        (error.abs().mean() + 2 * detail.abs().mean()).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress("Fitting the preview head", step + 1, steps)
    return head.requires_grad_(False)
