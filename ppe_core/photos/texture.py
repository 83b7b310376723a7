"""A photo's sharpness and grain, measured against the generator's drawing of the same face."""

from dataclasses import dataclass

import torch
from PIL import Image, ImageFilter
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import resize
from ppe_core.photos.frames import as_tensor
from ppe_core.photos.photo import Photo

# Octaves are compared from the drawing's size down to this one, which every photo resolves.
COARSEST = 64
MAX_GAIN, MAX_GRAIN = 1.2, 0.06
STRONG_EDGES, SMOOTH = 0.98, 0.25
# The sample of skin is this share of the frame's side, within these sizes.
SAMPLE_CELLS, MIN_SAMPLE, MAX_SAMPLE = 12, 6, 256


@dataclass(frozen=True, eq=False)
class Texture:
    gains: tuple[float, ...]
    """For each octave of the drawing, the finest first."""
    grain: Tensor
    """(3, n, n) like that of the photo's own skin, which tiles without a seam."""

    @property
    def nbytes(self) -> int:
        return self.grain.nbytes

    @classmethod
    def of(cls, photo: Photo, drawn: Tensor, skin: Tensor) -> "Texture":
        """From the uint8 drawing of its ordinary latent, and the (256, 256) probability of skin."""
        size = working_size(photo, len(drawn))
        real = photo.frame.cut(photo.image, size)[0]
        drawing = scaled(drawn.permute(2, 0, 1)[None] / 127.5 - 1, size)
        ratios = torch.stack(edge_strengths(real)) / torch.stack(edge_strengths(drawing))
        # Grain can pass for edges in the finest octave, so none may exceed a coarser one.
        gains = (ratios / ratios[-1]).clamp(max=MAX_GAIN)[:-1].flip(0).cummin(dim=0).values.flip(0)
        sharpened = _filtered(drawing, gains.tolist())
        return cls(tuple(gains.tolist()), _grain(photo, sharpened, skin))

    def filtered(self, pictures: Tensor) -> Tensor:
        """(1, C, n, n) at the working size, as sharp as the photo."""
        return _filtered(pictures, list(self.gains))

    def grain_in(self, box: tuple[int, int, int, int]) -> Tensor:
        """(1, 3, h, w), for a box of the photo."""
        left, top, right, bottom = box
        side = self.grain.shape[-1]
        return self.grain[:, torch.arange(top, bottom) % side][
            None, ..., torch.arange(left, right) % side
        ]


def working_size(photo: Photo, drawn: int) -> int:
    return min(drawn, max(round(photo.frame.side), 8))


def scaled(pictures: Tensor, size: int) -> Tensor:
    shrinking = size < pictures.shape[-1]
    return functional.interpolate(pictures.float(), size, mode="bilinear", antialias=shrinking)


def _filtered(pictures: Tensor, gains: list[float]) -> Tensor:
    if all(gain == 1 for gain in gains):
        return pictures
    size = pictures.shape[-1]
    half = scaled(pictures, size // 2)
    return gains[0] * pictures + scaled(_filtered(half, gains[1:]) - gains[0] * half, size)


def edge_strengths(picture: Tensor) -> list[Tensor]:
    """In each octave, over the eyes, nose and mouth."""
    grey = picture.mean(dim=1, keepdim=True)
    strengths: list[Tensor] = []
    while (size := grey.shape[-1]) >= COARSEST or not strengths:
        half = scaled(grey, size // 2)
        band = (grey - scaled(half, size))[
            0, 0, 2 * size // 5 : 4 * size // 5, size // 4 : 3 * size // 4
        ]
        strengths.append(band.abs().quantile(STRONG_EDGES).clamp(min=1e-3))
        grey = half
    return strengths


def _grain(photo: Photo, drawing: Tensor, skin: Tensor) -> Tensor:
    """From smooth skin, and only as strong as the drawing's own falls short."""
    frame = photo.frame
    picture, real = photo.crop
    rough = (picture - scaled(scaled(picture, 64), picture.shape[-1])).square().mean(dim=1)
    maps = torch.stack([rough[0] * (1.1 + picture[0].mean(dim=0).square()), skin * real[0, 0]])
    rough, bare = resize(maps[None], 4 * SAMPLE_CELLS)[0].split(1)
    rough, bare = (functional.avg_pool2d(each, 5, 1, 2)[0] for each in (rough, bare))
    usual = rough[bare >= 0.98 * bare.max()].quantile(SMOOTH)
    unlike = ((rough + 1e-9) / (usual + 1e-9)).log().abs()
    row, column = divmod(int((unlike + 100 * (1 - bare)).argmin()), len(rough))
    centre = frame.to_photo(torch.tensor(complex(column + 0.5, row + 0.5) / len(rough)))
    side = min(max(round(frame.side / SAMPLE_CELLS), MIN_SAMPLE), MAX_SAMPLE)
    left, top = round(float(centre.real) - side / 2), round(float(centre.imag) - side / 2)
    box = left, top, left + side, top + side
    drawn = Image.fromarray(
        (127.5 * drawing[0] + 128).clamp(0, 255).byte().permute(1, 2, 0).numpy()
    )
    blur = ImageFilter.GaussianBlur(max(1, frame.side / 220))
    grain, own = (
        (as_tensor(image) - as_tensor(image.filter(blur)))[0]
        for image in (photo.image.crop(box), frame.placed(drawn, box))
    )
    # A wrinkle in the sample would repeat all over the edit, so only its coarseness is kept.
    grain = grain.clamp(-3.5 * grain.abs().median(), 3.5 * grain.abs().median())
    spread = (grain.square().mean() - own.square().mean()).relu().sqrt().clamp(max=MAX_GRAIN)
    shape = 2 * side, 2 * side
    noise = torch.randn(1, *shape, generator=torch.Generator().manual_seed(0))
    neighbours = (grain[..., 1:] * grain[..., :-1]).mean() / grain.square().mean().clamp(min=1e-9)
    for axis in (1, 2):
        noise = noise + 0.6 * neighbours.clamp(0, 1) * (noise.roll(1, axis) + noise.roll(-1, axis))
    return (spread * noise / noise.std()).expand(3, -1, -1)
