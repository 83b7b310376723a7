"""Finds what is in front of a face, such as a hand, a microphone or a neighbour."""

import numpy as np
import torch
from scipy import ndimage
from skimage.draw import polygon2mask
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.dino import PATCH, load_dino
from ppe_core.networks.generators.base import PREVIEW_SIZE, resize
from ppe_core.parts.matting import matte
from ppe_core.parts.parser import Parsing
from ppe_core.parts.prototypes import descriptors, foreignness
from ppe_core.photos.frames import pixel_centres, sample
from ppe_core.photos.parsing import parse_photo
from ppe_core.photos.photo import Photo
from ppe_core.progress import Progress

PATCHES = 26
# The thing goes on past the face, where patches have this cosine with its part on the face.
ALIKE = 0.6
MIN_PATCHES = 2


def in_front(photo: Photo, parsing: Parsing, device: torch.device, progress: Progress) -> Tensor:
    """(256, 256) from 0 to 1, over the frame. `parsing` is of the photo's crop."""
    picture = photo.crop[0]
    patches = descriptors(load_dino(device, progress).features(resize(picture, PATCHES * PATCH)))
    outline = torch.cat([parsing.points("jaw"), parsing.points("forehead").flip(0)])
    face = polygon2mask((PATCHES, PATCHES), (PATCHES * outline.flip(1) - 0.5).numpy())
    foreign = foreignness(patches, torch.from_numpy(face).float()) > 0.5
    # What is worn is the person's own, however unusual.
    foreign &= functional.adaptive_avg_pool2d(parsing.of("glasses", "hat")[None], PATCHES)[0] < 0.5
    on_face = foreign & torch.from_numpy(ndimage.binary_erosion(face))
    hidden = torch.zeros(PREVIEW_SIZE, PREVIEW_SIZE)
    if on_face.sum() >= MIN_PATCHES:
        alike = foreign & ((patches @ patches[on_face].T).amax(dim=2) > ALIKE)
        whole = ndimage.binary_propagation(on_face.numpy(), np.ones((3, 3)), alike.numpy())
        # Patches that are partly face do not count as foreign, so the thing is a little larger.
        rough = resize(torch.from_numpy(whole).float()[None, None], PREVIEW_SIZE)[0, 0]
        rough = (3 * rough).clamp(max=1)
        hidden = torch.maximum(matte(picture, rough), rough**4)
    if len(photo.frames) == 1:
        return hidden
    found = parse_photo(photo, device, progress)
    left, top, right, bottom = found.box
    places = photo.frame.to_photo(pixel_centres(PREVIEW_SIZE, PREVIEW_SIZE) / PREVIEW_SIZE)
    shares = torch.view_as_real(places - complex(left, top))
    shares = (shares / torch.tensor([right - left, bottom - top])).clamp(0, 1)
    return hidden.maximum(sample(found.neighbours[None, None], shares, "bilinear")[0, 0])
