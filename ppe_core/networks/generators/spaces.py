"""Which generators share a W space, and which latents a generator can draw."""

import math

import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.networks.generators.base import Generator, psnr, resize
from ppe_core.networks.generators.mobile import MobileStyleGAN

FFHQ = "ffhq-config-f"
MIN_LIKENESS = 35.0
MAX_ROW_SCATTER = 1.6
# Untruncated samples and edits at factor 10 stay under 1.5; CLIP's embeddings start at 2.2.
MAX_DISTANCE = 2.0
# Samples have 1 ± 0.12, and vectors that are centred on zero have 0.
MIN_MEAN_SHARE = 0.4

# config-f's faces for three seeds, untruncated, averaged to 4x4 RGB. Its weights come in many
# files, and a fine-tuned copy keeps the mapping network, so it is known by what it draws.
CONFIG_F_COLOURS = {
    6600: "e6eaed898887605e5e9ca0a2d7dcdf6d5e575849417c7977"
    "afa49a705d565a4841959596b1b7ba86868a312b2baaa9ad",
    6601: "7b9a0fb5a969cbb090a2a35fb0c637be9c7dd6af96917240"
    "929441ad8364d2a28588633c887b45815e42cb9675956b3c",
    6603: "14a79e58877f5f736c149a9124a49fc19186ce9b8f4c9692"
    "50bdbbd4998cd99c8f7db4b260a9aaa7887cc1928264a5a6",
}


def space_of(generator: Generator) -> str:
    """`FFHQ` for config-f and its student; any other generator is a space of its own."""
    if isinstance(generator, MobileStyleGAN) or likeness_to_config_f(generator) >= MIN_LIKENESS:
        return FFHQ
    return generator.fingerprint


@torch.no_grad()
def likeness_to_config_f(generator: Generator) -> float:
    """Decibels. Other noise costs config-f down to 47; its own student reaches about 26."""
    known = torch.tensor(list(bytes.fromhex("".join(CONFIG_F_COLOURS.values()))))
    pictures = generator.synthesize(generator.sample(CONFIG_F_COLOURS, truncation=1.0))
    drawn = resize(pictures.clamp(-1, 1), 4).permute(0, 2, 3, 1).flatten().cpu()
    return psnr(drawn, known / 127.5 - 1)


def row_scatter(generator: Generator, latent: Tensor) -> Tensor:
    """How far the rows scatter, each its own way, in the directions where W hardly varies.

    A plain face gives 0, and a mix of any faces up to 1.2. e4e places each row by itself, off W,
    and gives 2 or more. Edits move whole groups of rows alike, so the strongest few patterns,
    which would be theirs, are passed over.
    """
    axes, spreads = generator.principal_axes
    rare = len(spreads) // 2
    rows = latent[:12] @ axes[:, rare:] / spreads[rare:]
    return torch.linalg.svdvals(rows - rows.mean(dim=0))[5] / math.sqrt(rare)


def far_from_w(generator: Generator, latent: Tensor) -> bool:
    """Whether no row is near W, in W's own standard deviations.

    A short vector can be near W by distance, and still lack the offset that every w has.
    """
    axes, spreads = generator.principal_axes
    rows, mean = (w @ axes / spreads for w in (latent, generator.mean_w))
    distances, shares = (rows - mean).square().mean(dim=1).sqrt(), rows @ mean / (mean @ mean)
    return bool(distances.min() > MAX_DISTANCE or shares.max() < MIN_MEAN_SHARE)


def require_drawable(
    generator: Generator, space: str, latent: Tensor, its_space: str | None, name: str
) -> None:
    if its_space not in (None, space):
        needed = "mobile or stylegan2" if its_space == FFHQ else f"the checkpoint {its_space}"
        raise InputError(f"{name} was made for another generator. Use {needed}.")
    # MobileStyleGAN was distilled on W alone, and smears rows that each go their own way.
    if isinstance(generator, MobileStyleGAN) and row_scatter(generator, latent) > MAX_ROW_SCATTER:
        raise InputError(
            f"{name} comes from an encoder such as e4e, and MobileStyleGAN would smear it. "
            "It needs StyleGAN2: choose that on the page, or use --generator stylegan2."
        )
    # How far from W another generator's encoders go is unknown, so there only a plain w is tested.
    testable = space == FFHQ or bool((latent == latent[0]).all())
    if its_space is None and testable and far_from_w(generator, latent):
        raise InputError(
            f"{name} lies far from this generator's W space, and would draw as a smear. It may be "
            "a CLIP embedding, a z, a direction or another generator's latent. Give a w or a W+."
        )
