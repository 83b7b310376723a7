"""A generator by name or by path, in the fastest precision that draws it faithfully."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from ppe_core.errors import InputError
from ppe_core.files import sources, store
from ppe_core.files.download import obtain
from ppe_core.files.folders import SHIPPED, cache_folder
from ppe_core.files.stylegan2_checkpoint import fingerprint, read_stylegan2
from ppe_core.files.wheels import read_mobile
from ppe_core.networks.generators.base import Generator, Tensors, psnr
from ppe_core.networks.generators.mobile import MobileStyleGAN
from ppe_core.networks.generators.preview import PreviewHead
from ppe_core.networks.generators.stylegan2 import StyleGAN2
from ppe_core.networks.hardware import fast_dtype, pick_device
from ppe_core.progress import Progress, silent

MIN_FAST_PSNR = 40.0
MOBILE_FINGERPRINT = "mobilestylegan-ffhq"
PREVIEW_HEAD = SHIPPED / "preview.safetensors"


def load_generator(
    name: str | Path = "mobile",
    device: str | torch.device | None = None,
    dtype: torch.dtype | None = None,
    progress: Progress = silent,
) -> Generator:
    """`name` is "mobile", "stylegan2" or a checkpoint's path. A given `dtype` is not checked."""
    target = pick_device(device)
    build: Callable[[torch.dtype], Generator]
    checkpoint = None if name == "mobile" else _checkpoint_path(name, progress)
    if checkpoint is None:
        build = partial(_mobile, _mobile_tensors(progress), target)
    else:
        tensors = read_stylegan2(checkpoint)
        build = partial(StyleGAN2, tensors, fingerprint(tensors), target)
    generator = _fastest_faithful(build, fast_dtype(target)) if dtype is None else build(dtype)
    generator.checkpoint = checkpoint
    return generator


def load_mobile(device: str | None = None, progress: Progress = silent) -> MobileStyleGAN:
    """Without the preview head, which is fitted to it."""
    target = pick_device(device)
    return MobileStyleGAN(_mobile_tensors(progress), MOBILE_FINGERPRINT, target, fast_dtype(target))


def _fastest_faithful(build: Callable[[torch.dtype], Generator], fast: torch.dtype) -> Generator:
    exact = build(torch.float32)
    if fast == torch.float32:
        return exact
    candidate, latent = build(fast), exact.sample([0])
    picture = candidate.synthesize(latent)
    faithful = picture.isfinite().all() and psnr(picture, exact.synthesize(latent)) >= MIN_FAST_PSNR
    return candidate if faithful else exact


def _checkpoint_path(name: str | Path, progress: Progress) -> Path:
    if name == "stylegan2":
        return obtain(sources.STYLEGAN2, progress, read_stylegan2)
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(
            f"There is no generator '{name}'. Use 'mobile', 'stylegan2' or a checkpoint's path."
        )
    return path


def _mobile_tensors(progress: Progress) -> Tensors:
    return store.cached(
        cache_folder() / "mobilestylegan.safetensors",
        lambda: read_mobile(obtain(sources.MOBILE, progress)),
    )


def _mobile(tensors: Tensors, device: torch.device, dtype: torch.dtype) -> MobileStyleGAN:
    generator = MobileStyleGAN(tensors, MOBILE_FINGERPRINT, device, dtype)
    head = PreviewHead().requires_grad_(False)
    head.load_state_dict(store.load(PREVIEW_HEAD, "preview head")[0])
    generator.preview_head = head.to(device)
    return generator
