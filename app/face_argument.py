"""Reads a FACE argument: a seed, a photo, or a latent file as FILE or FILE:INDEX."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ppe_core import InputError
from ppe_core.limits import check_file_size
from ppe_core.photos.reading import check_photo, is_picture

if TYPE_CHECKING:
    from ppe_core import Editor, Face, Faces


@dataclass(frozen=True)
class FaceArgument:
    path: Path | None
    number: int | None = None
    """A seed, or with `path` a place in that file."""

    @property
    def is_photo(self) -> bool:
        return self.path is not None and self.number is None and is_picture(self.path)

    def check(self) -> None:
        """Refuses what can be refused without a model."""
        if self.path:
            (check_photo if self.is_photo else check_file_size)(self.path)

    def open(self, editor: "Editor") -> "Face":
        if self.path is None:
            return editor.sample(self.number or 0)
        if self.is_photo:
            return editor.invert(self.path)
        return face_at(editor.read_faces(str(self.path)), self.number or 0)


def parse_face(text: str) -> FaceArgument:
    """A file that exists is that file, even if it is named "12345" or "a:1"."""
    if _is_file(path := Path(text).expanduser()):
        return FaceArgument(path)
    if _is_number(text):
        return FaceArgument(None, int(text))
    file, _, place = text.rpartition(":")
    if file and _is_number(place):
        return FaceArgument(Path(file).expanduser(), int(place))
    return FaceArgument(path)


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
