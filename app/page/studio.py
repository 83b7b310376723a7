"""The models behind the page. What a visitor chose travels in a `Request`, and never stays here."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch

from app.embedding import data_uri
from ppe_core import Edit, Editor, Face, Faces, InputError
from ppe_core.files.latents import read_latents
from ppe_core.generators.spaces import FFHQ
from ppe_core.mappers.levels import LevelsMapper
from ppe_core.mappers.shelf import find_mappers
from ppe_core.progress import Progress, silent
from ppe_core.prompts import describe

MAX_UPLOAD_BYTES = 200 << 20
BEST, INSTANT, OWN = "best", "instant", "own"


@dataclass(frozen=True)
class FaceChoice:
    index: int
    """A seed, or with `file` a place in it."""
    file: Path | None = None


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
        self.thumbnail = lru_cache(maxsize=1024)(self._thumbnail)

    def editor(self, generator: str, progress: Progress = silent) -> Editor:
        if generator not in self.generators:
            raise InputError("Choose one of the listed generators.")
        if generator not in self._editors:
            with self._loading:
                if generator not in self._editors:
                    first = self._editors[self.first]
                    self._editors[generator] = first.with_generator(generator, progress)
        return self._editors[generator]

    def face(self, generator: str, choice: FaceChoice) -> Face:
        if choice.file is None:
            return self.editor(generator).sample(choice.index)
        faces = open_faces(choice.file)
        if not 0 <= choice.index < len(faces):
            raise InputError(f"{faces.name} has {len(faces)} faces. Choose one of them.")
        return faces[choice.index]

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

    def edit(self, request: Request) -> Edit:
        return self.editor(request.generator).edit(
            self.face(request.generator, request.face),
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


@lru_cache(maxsize=4)
def open_faces(path: Path) -> Faces:
    return read_latents(path)
