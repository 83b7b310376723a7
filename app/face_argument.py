"""Reads `ppe edit`'s FACE: a seed, a photo, or a latent file as FILE or FILE:INDEX."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ppe_core import InputError
from ppe_core.limits import check_file_size
from ppe_core.photos.reading import check_photo, is_picture

if TYPE_CHECKING:
    from ppe_core import Editor, Face


def parse_face(text: str) -> Callable[["Editor"], "Face"]:
    """What can be refused without a model is refused now."""
    if _is_number(text):
        return lambda editor: editor.sample(int(text))
    if is_picture(photo := Path(text).expanduser()):
        check_photo(photo)
        return lambda editor: editor.invert(photo)
    file, _, place = text.rpartition(":")
    if not (file and _is_number(place)):
        file, place = text, "0"
    check_file_size(Path(file).expanduser())

    def listed(editor: "Editor") -> "Face":
        faces = editor.read_faces(file)
        if not 0 <= int(place) < len(faces):
            raise InputError(
                f"{faces.name} has no face {place}. Choose from 0 to {len(faces) - 1}."
            )
        return faces[int(place)]

    return listed


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 20
