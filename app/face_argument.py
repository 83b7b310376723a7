"""Reads a FACE argument: a seed, or a photo or a latent file as FILE or FILE:INDEX."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ppe_core import InputError
from ppe_core.limits import check_file_size
from ppe_core.photos.reading import (
    check_photo,
    is_picture,
    no_photos,
    photos_under,
)

if TYPE_CHECKING:
    from ppe_core import Editor, Face, Faces, Step
    from ppe_core.progress import Progress


@dataclass(frozen=True)
class FaceArgument:
    path: Path | None
    number: int | None = None
    """A seed, or with `path` a place in that file: a latent, or a person from the left."""
    everyone: bool = False

    @property
    def is_photo(self) -> bool:
        return self.path is not None and is_picture(self.path)

    def check(self) -> None:
        """Refuses what can be refused without a model."""
        if self.everyone and not self.is_photo:
            raise InputError(f"':all' is for the people in a photo, and {self.path} is not one.")
        if self.path:
            (check_photo if self.is_photo else check_file_size)(self.path)

    def open(self, editor: "Editor", progress: "Progress | None" = None) -> "Face":
        if self.path is None:
            return editor.sample(self.number or 0)
        if self.is_photo:
            return editor.invert(self.path, progress, self.number)
        return face_at(editor.read_faces(str(self.path)), self.number or 0)

    def aimed(self, steps: "Sequence[Step]") -> "list[Step]":
        """With ":all", each step that names no person is on everyone."""
        return [
            replace(step, person="all") if self.everyone and step.person is None else step
            for step in steps
        ]

    def __str__(self) -> str:
        place = "all" if self.everyone else self.number
        return ":".join(str(part) for part in (self.path, place) if part is not None)


def parse_face(text: str) -> FaceArgument:
    """A file that exists is that file, even if it is named "12345" or "a:1"."""
    if _is_file(path := Path(text).expanduser()):
        return FaceArgument(path)
    if _is_number(text):
        return FaceArgument(None, int(text))
    file, _, place = text.rpartition(":")
    if file and place == "all":
        return FaceArgument(Path(file).expanduser(), everyone=True)
    if file and _is_number(place):
        return FaceArgument(Path(file).expanduser(), int(place))
    return FaceArgument(path)


def photo_arguments(places: Sequence[str]) -> list[FaceArgument]:
    """With the photos in each folder. A single one is checked at once."""
    found: list[FaceArgument] = []
    for place in places:
        # No seed is meant here, so a number is the name of a file or a folder.
        if (path := Path(place).expanduser()).is_dir():
            found += map(FaceArgument, photos_under(path))
        else:
            found.append(FaceArgument(path) if _is_number(place) else parse_face(place))
    if not found:
        raise no_photos()
    if len(found) == 1 and found[0].path:
        check_photo(found[0].path)
    return list(dict.fromkeys(found))


def face_at(faces: "Faces", index: int) -> "Face":
    if not 0 <= index < len(faces):
        raise InputError(f"{faces.name} has no face {index}. Choose from 0 to {len(faces) - 1}.")
    return faces[index]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 20
