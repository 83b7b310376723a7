"""From a photo to a latent and its detail, in the way that suits the generator."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path

import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files import sources
from ppe_core.files.download import obtain
from ppe_core.files.images import on_white
from ppe_core.layers import ROWS
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import Generator
from ppe_core.networks.generators.mobile import MobileStyleGAN
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.photos.alignment import find_faces
from ppe_core.photos.detail import Detail, fit_detail
from ppe_core.photos.e4e import E4e, e4e_in, read_e4e
from ppe_core.photos.encoder import encode_latent
from ppe_core.photos.mtcnn import load_mtcnn
from ppe_core.photos.photo import Photo, largest_of
from ppe_core.photos.projection import project
from ppe_core.photos.reading import UNNAMED_PHOTO, PhotoSource, read_photo
from ppe_core.progress import Progress


def open_photo(
    source: PhotoSource, name: str, progress: Progress, person: int | None = None
) -> Photo:
    """With no `person`, the largest face is meant."""
    if person is not None and (isinstance(person, bool) or not isinstance(person, Integral)):
        raise InputError("A person is a whole number: 0 for the one furthest left.")
    image = read_photo(source, name)
    progress("Finding the face", 0, 0)
    frames = find_faces(load_mtcnn(progress), on_white(image))
    if not frames:
        raise InputError(
            f"No face was found in {name}. Use a photo that shows both eyes and the mouth."
        )
    photo = Photo(image, frames, largest_of(frames))
    return photo if person is None else photo.of(int(person))


def name_of(source: PhotoSource) -> str:
    return Path(source).name if isinstance(source, str | Path) else UNNAMED_PHOTO


class Inverter:
    def __init__(
        self, generator: Generator, space: Callable[[], str], clip: Callable[[], Clip]
    ) -> None:
        self._generator = generator
        self._space = space
        self._clip = clip
        self._e4e: E4e | None = None

    @torch.no_grad()
    def invert(self, photo: Photo, progress: Progress) -> tuple[Tensor, Detail | None]:
        latent = self._latent(photo, progress)
        return latent, fit_detail(self._generator, latent, photo.crop[0], progress)

    def _latent(self, photo: Photo, progress: Progress) -> Tensor:
        generator, (picture, inside) = self._generator, photo.crop
        if isinstance(generator, MobileStyleGAN):
            start = encode_latent(generator, self._clip().embed_images(picture).cpu(), picture)
        elif e4e := self.e4e(progress):
            return e4e(picture)[0]
        else:
            start = generator.mean_w.expand(ROWS, -1)
        return project(generator, load_mtcnn(), picture, inside, start, progress)

    def e4e(self, progress: Progress) -> E4e | None:
        """The one in the generator's own checkpoint, or else for config-f the published one."""
        if self._e4e is None:
            checkpoint = self._generator.checkpoint
            found = checkpoint and e4e_in(checkpoint)
            if checkpoint and not found and self._space() == FFHQ:
                found = read_e4e(obtain(sources.E4E, progress, read_e4e))
            self._e4e = found.to(self._generator.device) if found else None
        return self._e4e
