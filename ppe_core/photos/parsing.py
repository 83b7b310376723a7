"""Parses a person in a photo: a wide view finds how far their hair goes, a close one its edges."""

import cmath
import math
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.dino import Dino, load_dino
from ppe_core.parts.classes import INNER_PARTS, OUTER_PARTS, PARTS
from ppe_core.parts.mattes import Box
from ppe_core.parts.parser import FaceParser, load_parser
from ppe_core.parts.unet import CELL
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.photos.neighbours import apart_at_the_edge, other_heads, own_share
from ppe_core.photos.photo import Photo
from ppe_core.progress import Progress, silent

# As far as hair is looked for, in shares of the frame: down to about the waist.
WIDEST = torch.tensor([-0.5 - 0.5j, 1.5 - 0.5j, -0.5 + 2.3j, 1.5 + 2.3j])
MARGIN = 0.12
WIDE_PATCHES, CLOSE_PATCHES = 400, 1000
# The photo is shrunk once, to at most this many pixels for the frame's side.
FRAME_PIXELS = 600
# The face network's say in the outer parts. DINOv2 knows photos better.
FACE_WEIGHT = 0.35
_OUTER, _INNER = ([PARTS.index(part) for part in parts] for parts in (OUTER_PARTS, INNER_PARTS))
_FACE = [OUTER_PARTS.index(part) for part in ("skin", "facial hair", "glasses")]
_HEADWEAR = [OUTER_PARTS.index(part) for part in ("hair", "hat")]


@dataclass(frozen=True, eq=False)
class PhotoParsing:
    box: Box
    """Left, top, right and bottom, in the photo's pixels."""
    probabilities: Tensor
    """(len(PARTS), h, w) over the box, summing to 1. Other people are background."""
    neighbours: Tensor
    """(h, w): the probability of another person's head."""


def parse_photo(photo: Photo, device: torch.device, progress: Progress = silent) -> PhotoParsing:
    parser, dino = load_parser(device), load_dino(device, progress)
    left, top, right, bottom = photo.frame.bounds(photo.image, WIDEST)
    step = math.ceil(photo.frame.side / FRAME_PIXELS)
    image = _reduced(photo.image, (left, top, right, bottom), step)
    frames = [Frame(f.centre - complex(left, top), f.across).scaled(1 / step) for f in photo.frames]
    frame = frames.pop(photo.person)

    whole = (0, 0, *image.size)
    wide = _outer_parts(parser, dino, image, frame, whole, WIDE_PATCHES)
    places = _places(whole, wide)
    own = own_share(wide, frame.from_photo(places), not frames, other_heads(frames, frame, places))
    box = _head_box(wide * own, image, frame)
    close = _outer_parts(parser, dino, image, frame, box, CLOSE_PATCHES)
    places = _places(box, close)
    shares = frame.from_photo(places)
    face = parser.parse(Photo(image, (frame,)).crop[0]).probabilities
    probabilities = _joined(close, face, torch.view_as_real(shares))

    # The close view may show too little of a neighbour to know them by.
    in_wide = torch.view_as_real(places) / torch.tensor(image.size)
    others = sample((wide[_FACE].sum(dim=0) * (1 - own))[None, None], in_wide, "bilinear")[0, 0]
    own = own_share(
        _as_outer(probabilities),
        shares,
        not frames,
        others.maximum(other_heads(frames, frame, places)),
    )
    neighbours = _as_outer(probabilities)[_FACE + _HEADWEAR].sum(dim=0) * (1 - own)
    x0, y0, x1, y1 = (step * edge for edge in box)
    in_photo = left + x0, top + y0, min(left + x1, right), min(top + y1, bottom)
    return PhotoParsing(in_photo, _only(own, probabilities), neighbours)


def without_neighbours(probabilities: Tensor) -> Tensor:
    """For an aligned face's (len(PARTS), n, n), as generated pictures often show part of one."""
    size = probabilities.shape[-1]
    outer = _as_outer(probabilities)
    own = own_share(outer, pixel_centres(size, size) / size, True, apart_at_the_edge(outer))
    return _only(own, probabilities)


def _only(own: Tensor, probabilities: Tensor) -> Tensor:
    kept = probabilities * own
    kept[0] += 1 - own
    return kept


def _reduced(image: Image.Image, box: Box, step: int) -> Image.Image:
    if step <= 2:
        return image.reduce(step, box)
    # Four samples for each new pixel, as reading all of a 48-megapixel photo takes too long.
    size = 2 * ((box[2] - box[0]) // step), 2 * ((box[3] - box[1]) // step)
    exact = (*box[:2], box[0] + size[0] // 2 * step, box[1] + size[1] // 2 * step)
    return image.resize(size, Image.Resampling.NEAREST, exact).reduce(2)


def _outer_parts(
    parser: FaceParser, dino: Dino, image: Image.Image, frame: Frame, box: Box, patches: int
) -> Tensor:
    """Everyone's (len(OUTER_PARTS), h, w) probabilities over the box."""
    width, height = box[2] - box[0], box[3] - box[1]
    scale = math.sqrt(patches / (width * height))
    size = CELL * max(1, round(width * scale)), CELL * max(1, round(height * scale))
    picture = as_tensor(image.resize(size, Image.Resampling.BICUBIC, box))
    turns = round(cmath.phase(frame.across) / (math.pi / 2))
    return parser.parse_outer(picture.rot90(turns, (2, 3)), dino).rot90(-turns, (1, 2))


def _head_box(outer: Tensor, image: Image.Image, frame: Frame) -> Box:
    """The frame, and the hair and hat with a margin. `outer` covers the whole image."""
    hair = _places((0, 0, *image.size), outer)[outer[_HEADWEAR].sum(dim=0) > 0.35]
    around = MARGIN * frame.side * torch.tensor([1 + 1j, -1 - 1j])
    corners = frame.from_photo((hair[:, None] + around).flatten())
    corners = torch.cat([corners, torch.tensor([0, 1, 1j, 1 + 1j])])
    return frame.bounds(image, corners)


def _places(box: Box, maps: Tensor) -> Tensor:
    """Complex (h, w): where each pixel of (C, h, w) maps over the box lies."""
    height, width = maps.shape[1:]
    centres = pixel_centres(width, height)
    x = box[0] + centres.real * (box[2] - box[0]) / width
    return torch.complex(x, box[1] + centres.imag * (box[3] - box[1]) / height)


def _joined(outer: Tensor, face: Tensor, shares: Tensor) -> Tensor:
    """All of PARTS, from the outer parts and the aligned face's. `shares` is (h, w, 2): each
    pixel's place in the frame."""
    face = functional.grid_sample(face[None], 2 * shares[None] - 1, "bilinear", "zeros", False)[0]
    # The face network's say fades towards the frame's edge, so that no seam shows there.
    depth = (0.5 - (shares - 0.5).abs().amax(dim=2)) / MARGIN
    outer = outer.lerp(_as_outer(face), FACE_WEIGHT * depth.clamp(0, 1))
    # The inner parts take their share from the face, and so stay behind a fringe.
    on_face = outer[_FACE].sum(dim=0)
    inner = face[_INNER] * (2 * on_face).clamp(max=1)
    joined = torch.empty(len(PARTS), *outer.shape[1:])
    joined[_INNER], joined[_OUTER] = inner, outer * (1 - inner.sum(dim=0)).clamp(min=0)
    return joined / joined.sum(dim=0)


def _as_outer(probabilities: Tensor) -> Tensor:
    """From PARTS to OUTER_PARTS."""
    outer = probabilities[_OUTER]
    outer[OUTER_PARTS.index("skin")] += probabilities[_INNER].sum(dim=0)
    return outer
