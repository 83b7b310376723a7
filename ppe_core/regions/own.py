"""A region that the user supplies."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional

from ppe_core.errors import InputError
from ppe_core.regions.parts import GRID

MAX_SIDE = 4096

OwnRegion = Image.Image | np.ndarray | Tensor | str | Path


def read_region(region: OwnRegion) -> Tensor:
    """(64, 64) from 0 to 1. In a picture, white means edit, and black or transparent means keep."""
    if isinstance(region, str | Path):
        try:
            with Image.open(Path(region).expanduser()) as image:
                return read_region(image)
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(
                f"{region} cannot be read as a picture. Give a PNG or JPEG."
            ) from error
    if isinstance(region, Image.Image):
        _check_shape(region.size)
        region = _brightness(ImageOps.exif_transpose(region))
    mask = torch.as_tensor(np.array(region) if isinstance(region, np.ndarray) else region).cpu()
    _check_shape(mask.shape)
    mask = mask / 255 if mask.dtype == torch.uint8 and mask.max() > 1 else mask.float()
    if not ((mask >= 0) & (mask <= 1)).all():
        raise InputError("A region's values must be from 0 to 1, or bytes from 0 to 255.")
    small = functional.interpolate(mask[None, None], GRID, mode="bilinear", antialias=True)
    return small[0, 0].clamp(0, 1)


def _brightness(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I;16"):
        return np.asarray(image) / 65535
    grey, alpha = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")) / 255, -1, 0)
    return np.asarray(grey * alpha)


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not 1 <= shape[0] <= MAX_SIDE:
        raise InputError(
            f"A region is one square channel of at most {MAX_SIDE} px, like the face's picture, "
            f"not {tuple(shape)}."
        )
