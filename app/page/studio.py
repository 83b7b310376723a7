"""The models behind the page. What a visitor chose travels in `Choices`; only the inversions of
photos stay here, found by an upload's path, for as long as the upload does."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from cachetools import LRUCache

from app.data_uris import data_uri
from app.face_argument import face_at
from ppe_core import Editor, Face, Faces, InputError, Request, Result
from ppe_core.cache import Cache
from ppe_core.editing.steps import INSTANT
from ppe_core.faces import read_faces
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.mappers.trained import find_mappers
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.photos.reading import read_photo
from ppe_core.progress import Progress, silent
from ppe_core.prompts.grammar import describe

PHOTOS_KEPT = 32
# Sliders work on a copy this large. Only a download is pasted into the whole photo.
SHOWN_PHOTO_SIZE = 1280
BEST, OWN = "best", "own"


@dataclass(frozen=True)
class FaceChoice:
    index: int
    """A seed, or with `file` a place in it."""
    file: Path | None = None
    photo: Path | None = None


@dataclass(frozen=True)
class Choices:
    generator: str
    face: FaceChoice
    prompt: str
    factor: float
    layers: str
    mapper: str = BEST
    own_mapper: TrainedMapper | None = None
    region: list[list[float]] | None = None


class Studio:
    """The browser names a generator or a mapper by a key from a list here, never by a path."""

    def __init__(self, editor: Editor, latents: Path | None = None, notice: str = "") -> None:
        self.latents = latents
        self.notice = notice
        self.generators = {"mobile": "MobileStyleGAN", "stylegan2": "StyleGAN2"}
        self.first = "stylegan2" if editor.generator.name == "StyleGAN2" else "mobile"
        if editor.models.title not in self.generators.values() and editor.models.space != FFHQ:
            self.first = "custom"
            self.generators["custom"] = editor.models.title
        self._editors = {self.first: editor}
        self._loading = threading.Lock()
        self._photos: LRUCache[tuple[str, Path], Face] = LRUCache(PHOTOS_KEPT)
        self._photos_lock = threading.Lock()
        self._cache = Cache()

    def editor(self, generator: str, progress: Progress = silent) -> Editor:
        if generator not in self.generators:
            raise InputError("Choose one of the listed generators.")
        if generator not in self._editors:
            with self._loading:
                if generator not in self._editors:
                    first = self._editors[self.first]
                    self._editors[generator] = first.with_generator(generator, progress)
        return self._editors[generator]

    def face(self, generator: str, choice: FaceChoice, progress: Progress = silent) -> Face:
        if choice.photo:
            return self._inverted(generator, choice.photo, progress)
        if choice.file is None:
            return self.editor(generator).sample(choice.index)
        return face_at(self.open_faces(choice.file), choice.index)

    def _inverted(self, generator: str, path: Path, progress: Progress) -> Face:
        _require_kept(path)
        with self._photos_lock:
            face = self._photos.get((generator, path))
        if face is None:
            face = self.editor(generator).invert(path, progress)
            face = replace(face, photo=face.photo and face.photo.shrunk(SHOWN_PHOTO_SIZE))
            with self._photos_lock:
                self._photos[generator, path] = face
        return face

    def forget_deleted_photos(self) -> None:
        with self._photos_lock:
            for key in [key for key in self._photos if not key[1].is_file()]:
                del self._photos[key]

    def forget_results(self, unused_seconds: float) -> None:
        for cache in [self._cache, *(e.models.cache for e in list(self._editors.values()))]:
            cache.forget(unused_seconds)

    def open_faces(self, path: Path) -> Faces:
        _require_kept(path)
        return self._cache.get("large", ("faces", path), lambda: read_faces(path))

    def thumbnail(self, generator: str, choice: FaceChoice) -> str:
        key = ("thumbnail", generator, choice)
        return self._cache.get("small", key, lambda: self._thumbnail(generator, choice))

    def _thumbnail(self, generator: str, choice: FaceChoice) -> str:
        image = self.editor(generator).thumbnail(self.face(generator, choice))
        return data_uri(image, {"face": choice.index})

    def mappers(self) -> dict[str, tuple[str, str]]:
        """Key to label and prompt, for every trained mapper on this machine."""
        return {
            _key(path): (f"{describe(prompt)} ({path.name})", describe(prompt))
            for path, prompt in find_mappers().items()
        }

    def mapper(self, choices: Choices) -> str | Path | TrainedMapper | None:
        known: dict[str, str | Path | TrainedMapper | None] = {BEST: None, INSTANT: INSTANT}
        if choices.own_mapper:
            known[OWN] = choices.own_mapper
        if choices.mapper not in known:
            known |= {_key(path): path for path in find_mappers()}
        if choices.mapper not in known:
            raise InputError("That mapper is not here. Train or upload one, or choose another.")
        return known[choices.mapper]

    def run(self, choices: Choices, outputs: Collection[str], full_size: bool = False) -> Result:
        editor, face = self.editor(choices.generator), self.face(choices.generator, choices.face)
        region = None if choices.region is None else _painted(choices.region)
        mapper = self.mapper(choices)
        step = editor.step(choices.prompt, choices.factor, choices.layers, mapper, region)
        if full_size and face.photo and choices.face.photo:
            whole = read_photo(choices.face.photo, face.name)
            face = replace(face, photo=face.photo.replaced_by(whole))
        return editor.run(Request(face, [step], outputs))


def _painted(region: object) -> torch.Tensor:
    try:
        return torch.tensor(region, dtype=torch.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError("The painted region could not be read. Reset it.") from error


def _key(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _require_kept(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path.name} is no longer on the server. Add it again.")
