"""Gives a picture the hair or the hat of a donor."""

from dataclasses import dataclass, replace

import torch
from PIL import Image
from torch import Tensor

from ppe_core.editing.appearance import hidden_in, texture_of, toning_of
from ppe_core.editing.donor import Donor
from ppe_core.editing.keeping import allowed_area
from ppe_core.editing.models import Models
from ppe_core.editing.steps import Step
from ppe_core.faces import Face
from ppe_core.hairstyles.heads import donor_head, own_head, placed, scene_of
from ppe_core.hairstyles.scene import Scene
from ppe_core.hairstyles.styles import styled
from ppe_core.networks.generators.base import PREVIEW_SIZE, from_pixels, to_pixels
from ppe_core.parts.mattes import Box, PartMap
from ppe_core.photos.frames import Frame, pixel_centres, sample
from ppe_core.photos.patches import Patch
from ppe_core.photos.photo import Photo
from ppe_core.photos.texture import scaled, working_size
from ppe_core.prompts.hairstyles import Hairstyle


@dataclass(frozen=True, eq=False)
class Restyling:
    patch: Patch
    cover: Tensor
    """(256, 256) over the frame: the share of each place that is new."""
    style: Hairstyle
    donor: Donor
    guessed: dict[str, float]
    """How much "background" and "clothes" had to be made up, in frames."""


def restyle(
    models: Models,
    face: Face,
    photo: Photo,
    parts: PartMap,
    donor: Donor,
    style: Hairstyle,
    step: Step,
    real: Photo | None,
) -> Restyling:
    """`photo` is the picture so far. `real` is the photo that it was made from, if any."""
    box, scene = scene_of(photo.image, photo.frame, parts)
    own = own_head(photo.image, photo.frame, parts, box, scene, ("hair", "hat"))
    picture = donor.pixels.permute(2, 0, 1)[None] / 255
    if real:
        texture = texture_of(models, face, real)
        picture = texture.filtered(scaled(picture, working_size(real, len(donor.pixels))))
    parsing = models.parse(from_pixels(donor.pixels[None]))
    head = donor_head(picture[0], parsing.of, ("hat",) if style.hat > 0 else ("hair",))
    head = placed(
        head,
        scene,
        donor.length,
        None if style.length or style.longer or step.reference else own.hair,
    )
    composite = styled(scene, own, head, replace(style, length=donor.length))
    # A slight factor is a slight change, as it is for every other way.
    weights = min(abs(step.factor), 1) * _allowed(models, photo, real, scene, step)
    result = own.picture.lerp(composite.picture, weights)
    patch = _patch(photo.image, box, result, composite.share * weights)
    if real and not style.hat_colour and (toning := toning_of(models, real)):
        patch = toning.applied(patch, photo.image)
    cover = _in_frame(photo.frame, box, composite.share * weights)
    return Restyling(patch, cover, style, donor, composite.guessed)


def _allowed(models: Models, photo: Photo, real: Photo | None, scene: Scene, step: Step) -> Tensor:
    allowed = allowed_area(step, models.parse(photo.crop[0]))
    allowed = allowed * (1 - hidden_in(models, real)) if real else allowed
    shares = torch.view_as_real(scene.places).clamp(0, 1)
    return sample(allowed[None, None], shares, "bilinear")[0, 0]


def _patch(image: Image.Image, box: Box, picture: Tensor, share: Tensor) -> Patch:
    under = image.crop(box)
    drawn = Image.fromarray(to_pixels(2 * picture[None] - 1)[0].numpy())
    weights = Image.fromarray((4 * 255 * share - 8).clamp(0, 255).byte().numpy())
    weights = weights.resize(under.size, Image.Resampling.BILINEAR)
    result = Image.composite(drawn.resize(under.size, Image.Resampling.BICUBIC), under, weights)
    return Patch(box[:2], result, weights.point(lambda level: 255 * (level > 0), "1"))


def _in_frame(frame: Frame, box: Box, maps: Tensor) -> Tensor:
    places = frame.to_photo(pixel_centres(PREVIEW_SIZE, PREVIEW_SIZE) / PREVIEW_SIZE) - complex(
        *box[:2]
    )
    shares = torch.view_as_real(places) / torch.tensor([box[2] - box[0], box[3] - box[1]])
    return sample(maps[None, None], shares, "bilinear")[0, 0]
