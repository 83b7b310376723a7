"""What a photo looks like apart from its face, which every edit of it has to respect."""

from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.faces import Face
from ppe_core.photos.occluders import in_front
from ppe_core.photos.photo import Photo
from ppe_core.photos.texture import Texture
from ppe_core.photos.toning import Toning


def texture_of(models: Models, face: Face, photo: Photo) -> Texture:
    def measure() -> Texture:
        return Texture.of(photo, models.draw(face.latent), models.parse(photo.crop[0]).of("skin"))

    return models.cache.get("pixels", ("texture", photo.key, face.latent), measure)


def hidden_in(models: Models, photo: Photo) -> Tensor:
    """(256, 256) over the frame: 1 where something is in front of the person."""

    def find() -> Tensor:
        parsing = models.parse(photo.crop[0])
        return in_front(photo, parsing, models.generator.device, models.progress)

    return models.cache.get("pixels", ("hidden", photo.key), find)


def toning_of(models: Models, photo: Photo) -> Toning | None:
    return models.cache.get("small", ("toning", photo.key), lambda: Toning.of(photo))
