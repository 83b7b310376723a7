"""Where on an aligned face each attribute lies. An area is (256, 256), from 0 to 1."""

import numpy as np
import torch
from PIL import Image, ImageDraw
from scipy import ndimage
from torch import Tensor

from ppe_core.networks.generators.base import PREVIEW_SIZE as SIZE
from ppe_core.parts.classes import INNER_PARTS
from ppe_core.parts.matting import blur
from ppe_core.parts.parser import Parsing
from ppe_core.photos.frames import pixel_centres

MOUTH = ("lips", "teeth", "mouth")
EYES = ("left eye", "right eye", "irises")
BROWS = ("left brow", "right brow")
NEW_CONTRAST = 0.04
FACE = ("skin", "facial hair", "glasses", *INNER_PARTS)


def upper_lip(face: Parsing) -> Tensor:
    nose, lips = face.points("nose"), face.points("lips")
    wings = nose[4:] + torch.tensor([[-0.012, 0.012], [0, 0.004], [0.012, 0.012]])
    corners = lips[[6, 0]] + torch.tensor([[0.022, 0.008], [-0.022, 0.008]])
    return polygon(wings, corners[:1], lips[1:6].flip(0), corners[1:])


def chin(face: Parsing) -> Tensor:
    corners = face.points("lips")[[0, 6]] + torch.tensor([[-0.018, 0], [0.018, 0]])
    return polygon(corners, face.points("jaw")[6:11].flip(0) + torch.tensor([0, 0.025]))


def beard_line(face: Parsing) -> Tensor:
    jaw, lips = face.points("jaw"), face.points("lips")
    lower = polygon(jaw[3:14], lips[[6, 0]])
    return torch.maximum(lower, upper_lip(face)) * (1 - face.of(*MOUTH, "hair"))


def lower_face(face: Parsing) -> Tensor:
    """Below the cheekbones, and down the throat."""
    jaw = face.points("jaw")
    outline = jaw + 0.1 * (jaw - face.points("nose")[0])
    return polygon(outline, face.points("nose")[[6, 5, 4]])


def throat(face: Parsing) -> Tensor:
    """Under the chin, where the parser can take a long beard for hair."""
    jaw = face.points("jaw")[5:12]
    return polygon(jaw, jaw.flip(0) + torch.tensor([0, 0.15]))


def cheeks(face: Parsing) -> Tensor:
    """Soft, as blush is."""
    eyes = torch.stack([face.points(f"{side} eye")[0] for side in ("left", "right")])
    centres = torch.view_as_complex(eyes + torch.tensor([[-0.005, 0.125], [0.005, 0.125]]))
    offsets = pixel_centres(SIZE, SIZE) / SIZE - centres[:, None, None]
    spots = torch.exp(-((offsets.real / 0.08) ** 2) - (offsets.imag / 0.06) ** 2).amax(dim=0)
    return (1.05 * spots - 0.05).relu() * blur(face.of("skin")[None], 2)[0]


def below_eye(face: Parsing, side: str) -> Tensor:
    lid = face.points(f"{side} eye")[[0, 3]]
    return polygon(lid + torch.tensor([0, 0.015]), lid.flip(0) + torch.tensor([0, 0.05]))


def expression(before: Parsing, after: Parsing) -> Tensor:
    """All of the face below the brows, as the eyes narrow, the cheeks rise and the jaw drops."""
    brows = float(torch.cat([before.points("left brow"), before.points("right brow")])[:, 1].mean())
    return features(before, after) * (1 - above(brows + 0.02))


def features(before: Parsing, after: Parsing) -> Tensor:
    """The whole face, with the strip that its outline moves over."""
    below_the_eyes = 1 - above(float(before.points("nose")[2, 1]))
    outline = grown(_either(before, after, *FACE), 4) * below_the_eyes
    inside = torch.minimum(before.of(*FACE), after.of(*FACE))
    return outline.maximum(inside) * (1 - grown(before.of("glasses"), 2))


def eyes(before: Parsing, after: Parsing) -> Tensor:
    lids = [polygon(before.points(f"{side} eye")) for side in ("left", "right")]
    return grown(lids[0] + lids[1], 8) * (1 - before.of(*BROWS))


def facial_hair(before: Parsing, after: Parsing) -> Tensor:
    skin = lower_face(before) * grown(before.of("skin", "neck"), 2) * (1 - before.of("hair"))
    hair = grown(_either(before, after, "facial hair"), 5)
    return torch.maximum(skin, hair) * sparing_the_mouth(before)


def shaved(before: Parsing, after: Parsing) -> Tensor:
    bared = throat(before) * before.of("hair", "facial hair", "neck")
    # A margin on the background would be a halo.
    near = grown(1 - before.of("background", "clothes"), 1)
    return facial_hair(before, after).maximum(grown(bared, 3)) * near


def moustache(before: Parsing, after: Parsing) -> Tensor:
    return grown(upper_lip(before), 2) * sparing_the_mouth(before)


def goatee(before: Parsing, after: Parsing) -> Tensor:
    return torch.maximum(chin(before) * sparing_the_mouth(before), moustache(before, after))


def soul_patch(before: Parsing, after: Parsing) -> Tensor:
    lip = before.points("lips")[8:11]
    return polygon(lip, lip[1:2] + torch.tensor([0, 0.06])) * sparing_the_mouth(before)


def sideburns(before: Parsing, after: Parsing) -> Tensor:
    return facial_hair(before, after) * (1 - grown(chin(before) + upper_lip(before), 12))


def glasses(before: Parsing, after: Parsing) -> Tensor:
    """A person is known by the eyes, so those stay if they show both before and after."""
    eyes, brows = (torch.minimum(before.of(*parts), after.of(*parts)) for parts in (EYES, BROWS))
    return sunglasses(before, after) * (1 - grown(eyes, 3)) * (1 - brows)


def sunglasses(before: Parsing, after: Parsing) -> Tensor:
    frames = ndimage.binary_fill_holes((_either(before, after, "glasses") > 0.3).numpy())
    worn = torch.from_numpy(frames).float()
    # They shade the skin. A margin on anything else would be a halo.
    return torch.maximum(grown(worn, 3), grown(worn, 8) * before.of(*FACE) * after.of(*FACE))


def temples(face: Parsing) -> Tensor:
    """Beside the glasses, where a lens or an arm stands out from the face."""
    beside = ndimage.maximum_filter((face.of("glasses") > 0.4).numpy(), (7, 41))
    return torch.from_numpy(beside).float()


def skin(before: Parsing, after: Parsing) -> Tensor:
    """Without the hair, whose outline would move, or what is worn."""
    own = before.of(*FACE, "neck") * (1 - grown(before.of("glasses"), 1))
    return (
        own
        * (1 - grown(after.of("hair", "hat", "background", "clothes"), 1))
        * (1 - grown(before.of("teeth", "mouth"), 3))
        * (1 - grown(before.of(*EYES), 1))
    )


def ageing_skin(before: Parsing, after: Parsing) -> Tensor:
    """A beard or lips that are drawn anew are another person's."""
    return skin(before, after) * (1 - grown(before.of("facial hair", "lips"), 2))


def bare_skin(before: Parsing, after: Parsing) -> Tensor:
    return skin(before, after) * (1 - grown(before.of("facial hair", *MOUTH, *EYES, *BROWS), 3))


def eyelids(before: Parsing, after: Parsing) -> Tensor:
    lids = grown(before.of(*EYES), 12) * before.of("skin", *EYES)
    return lids * (1 - grown(before.of(*BROWS, "irises"), 1))


def ear_lobes(before: Parsing, after: Parsing) -> Tensor:
    """And below them, on each side that is turned to the viewer."""
    jaw, area = before.points("jaw"), torch.zeros(SIZE, SIZE)
    for lobe, outwards in ((jaw[2], -1), (jaw[-3], 1)):
        corners = torch.tensor([[-0.02, -0.04], [0.1, -0.04], [0.1, 0.2], [-0.05, 0.2]])
        area += polygon(lobe + corners * torch.tensor([outwards, 1]))
    return area * (1 - before.of(*FACE))


def new_edges(before: Tensor, after: Tensor) -> Tensor:
    """Round the places where the second of two (1, 3, 256, 256) pictures has more fine contrast."""
    greys = torch.cat([before, after]).mean(dim=1)
    old, new = blur((greys - blur(greys, 2)).abs(), 2)
    return grown((new - old > NEW_CONTRAST).float(), 4)


def sparing_the_mouth(face: Parsing) -> Tensor:
    return 1 - face.of(*MOUTH, "nose")


def _either(before: Parsing, after: Parsing, *parts: str) -> Tensor:
    return torch.maximum(before.of(*parts), after.of(*parts))


def grown(area: Tensor, pixels: int) -> Tensor:
    return torch.from_numpy(ndimage.maximum_filter((area > 0.4).numpy(), 2 * pixels + 1)).float()


def above(height: float) -> Tensor:
    return (torch.arange(SIZE) < SIZE * height).float()[:, None].expand(SIZE, SIZE)


def polygon(*corners: Tensor) -> Tensor:
    canvas = Image.new("1", (SIZE, SIZE))
    ImageDraw.Draw(canvas).polygon((SIZE * torch.cat(corners)).flatten().tolist(), 1)
    return torch.from_numpy(np.array(canvas)).float()
