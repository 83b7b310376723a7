"""The models behind the page. What a visitor chose travels in a `Request`; only the inversions of
photos stay here, found by an upload's path, for as long as the upload does."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from app.embedding import data_uri
from ppe_core import Edit, Editor, Face, Faces, InputError
from ppe_core.files.latents import read_latents
from ppe_core.generators.spaces import FFHQ
from ppe_core.mappers.levels import LevelsMapper
from ppe_core.mappers.shelf import find_mappers
from ppe_core.memo import Memo
from ppe_core.photos.reading import read_photo
from ppe_core.progress import Progress, silent
from ppe_core.prompts import describe

PHOTOS_KEPT = 32
# Sliders work on a copy this large. Only a download is pasted into the whole photo.
SHOWN_PHOTO_SIZE = 1280
BEST, INSTANT, OWN = "best", "instant", "own"

_OPEN_FILES: Memo[Faces] = Memo(2)


@dataclass(frozen=True)
class FaceChoice:
    index: int
    """A seed, or with `file` a place in it."""
    file: Path | None = None
    photo: Path | None = None


@dataclass(frozen=True)
class Request:
    generator: str
    face: FaceChoice
    prompt: str
    factor: float
    layers: str
    mapper: str = BEST
    own_mapper: LevelsMapper | None = None
    region: list[list[float]] | None = None


class Studio:
    """The browser names a generator or a mapper by a key from a list here, never by a path."""

    def __init__(self, editor: Editor, latents: Path | None = None, notice: str = "") -> None:
        self.latents = latents
        self.notice = notice
        self.generators = {"mobile": "MobileStyleGAN", "stylegan2": "StyleGAN2"}
        self.first = "stylegan2" if editor.generator.name == "StyleGAN2" else "mobile"
        if editor.title not in self.generators.values() and editor.space != FFHQ:
            self.first = "custom"
            self.generators["custom"] = editor.title
        self._editors = {self.first: editor}
        self._loading = threading.Lock()
        self._photos: dict[tuple[str, Path], Face] = {}
        self._photos_lock = threading.Lock()
        self._thumbnails: Memo[str] = Memo(1024)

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
        faces = open_faces(choice.file)
        if not 0 <= choice.index < len(faces):
            raise InputError(f"{faces.name} has {len(faces)} faces. Choose one of them.")
        return faces[choice.index]

    def _inverted(self, generator: str, path: Path, progress: Progress) -> Face:
        _require_kept(path)
        if not (face := self._photos.get((generator, path))):
            face = self.editor(generator).invert(path, progress)
            face = replace(face, photo=face.photo and face.photo.shrunk(SHOWN_PHOTO_SIZE))
        with self._photos_lock:
            others = [item for item in self._photos.items() if item[0] != (generator, path)]
            self._photos = dict([*others, ((generator, path), face)][-PHOTOS_KEPT:])
        return face

    def forget_deleted_photos(self) -> None:
        with self._photos_lock:
            self._photos = {key: face for key, face in self._photos.items() if key[1].is_file()}

    def thumbnail(self, generator: str, choice: FaceChoice) -> str:
        return self._thumbnails.get((generator, choice), lambda: self._thumbnail(generator, choice))

    def _thumbnail(self, generator: str, choice: FaceChoice) -> str:
        image = self.editor(generator).thumbnail(self.face(generator, choice))
        return data_uri(image, {"face": choice.index})

    def mappers(self) -> dict[str, tuple[str, str]]:
        """Key to label and prompt, for every trained mapper on this machine."""
        return {
            _key(path): (f"{describe(prompt)} ({path.name})", describe(prompt))
            for path, prompt in find_mappers().items()
        }

    def mapper(self, request: Request) -> str | Path | LevelsMapper | None:
        known: dict[str, str | Path | LevelsMapper | None] = {BEST: None, INSTANT: INSTANT}
        if request.own_mapper:
            known[OWN] = request.own_mapper
        if request.mapper not in known:
            known |= {_key(path): path for path in find_mappers()}
        if request.mapper not in known:
            raise InputError("That mapper is not here. Train or upload one, or choose another.")
        return known[request.mapper]

    def edit(self, request: Request, full_size: bool = False) -> Edit:
        face = self.face(request.generator, request.face)
        if full_size and face.photo and request.face.photo:
            whole = read_photo(request.face.photo, face.name)
            face = replace(face, photo=face.photo.resized_to(whole))
        return self.editor(request.generator).edit(
            face,
            request.prompt,
            factor=request.factor,
            layers=request.layers,
            mapper=self.mapper(request),
            region=None if request.region is None else _painted(request.region),
        )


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


def open_faces(path: Path) -> Faces:
    _require_kept(path)
    return read_once(path)


def read_once(path: Path) -> Faces:
    return _OPEN_FILES.get((path,), lambda: read_latents(path))
