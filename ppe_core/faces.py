"""A face is a latent, and a record of where it came from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args, overload

import torch
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.files.latents import check_values, read_latents
from ppe_core.files.store import Header
from ppe_core.layers import ROWS, WIDTH
from ppe_core.limits import MAX_FILE_BYTES
from ppe_core.photos.detail import Detail
from ppe_core.photos.photo import Photo
from ppe_core.photos.reading import UNNAMED_PHOTO, named_as_picture
from ppe_core.values import ComparedByValue

GALLERY_SEEDS = (14, 10, 75, 35, 1, 100, 93, 7, 64, 26, 112, 18)
"""Adults of varied sex, age and colour, in the FFHQ space."""

Origin = Literal["seed", "file", "photo", "array"]


@dataclass(frozen=True, eq=False)
class Face(ComparedByValue):
    latent: Tensor
    """float32 (18, 512), on the CPU."""
    name: str = "a latent"
    space: str | None = None
    """The W space that the latent belongs to, where that is known."""
    photo: Photo | None = None
    origin: Origin = "array"
    """An inversion keeps "photo" when it is stored without its photo."""
    detail: Detail | None = None
    """What makes an inversion's ordinary latent look like the person."""

    @property
    def key(self) -> tuple[Hashable, ...]:
        """All that decides how it is drawn, for a cache."""
        return self.latent, self.detail and (self.detail.key, self.detail.generator)

    def __post_init__(self) -> None:
        latent = torch.as_tensor(self.latent).detach().to("cpu", torch.float32, copy=True)
        if latent.shape != (ROWS, WIDTH):
            raise InputError(f"A face's latent is ({ROWS}, {WIDTH}), not {tuple(latent.shape)}.")
        if self.origin not in get_args(Origin):
            raise InputError(f"A face's origin is one of {', '.join(get_args(Origin))}.")
        check_values(latent, self.name)
        object.__setattr__(self, "latent", latent.contiguous())


class Faces(Sequence[Face]):
    """Faces that are read or made only when asked for, so that a long list costs nothing."""

    def __init__(self, name: str, indices: range, face_at: Callable[[int], Face]) -> None:
        self.name = name
        self._indices = indices
        self._face_at = face_at

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Face: ...
    @overload
    def __getitem__(self, index: slice) -> "Faces": ...
    def __getitem__(self, index: int | slice) -> "Face | Faces":
        if isinstance(index, slice):
            return Faces(self.name, self._indices[index], self._face_at)
        return self._face_at(self._indices[index])


def read_faces(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Faces:
    file = read_latents(path, max_bytes)
    space, origin = file.header.get("space"), _recorded_origin(file.header)

    def face_at(index: int) -> Face:
        offset = file.detail(index)
        detail = None if offset is None else Detail(offset, str(file.header.get("fingerprint")))
        return Face(file[index], f"{file.name}:{index}", space, None, origin, detail)

    return Faces(file.name, range(len(file)), face_at)


def _recorded_origin(header: Header) -> Origin:
    if "origin" in header:
        return "photo" if header["origin"] == "photo" else "file"
    # 0.2.0 recorded only the names of the photos, or of the face that was edited.
    name = str(header.get("face"))
    inverted = "photos" in header or name == UNNAMED_PHOTO or named_as_picture(Path(name))
    return "photo" if inverted else "file"
