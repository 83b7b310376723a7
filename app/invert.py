"""`ppe invert`: many photos to one latent file. A stopped run loses only the photo in hand."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor

from app.face_argument import FaceArgument
from app.terminal import overall
from ppe_core import DownloadError, Editor, InputError
from ppe_core.editing.suitability import unsuitable
from ppe_core.files import store
from ppe_core.files.folders import data_folder
from ppe_core.files.latents import DETAILS, bare_writer, latents_file
from ppe_core.files.writing import write_file
from ppe_core.limits import MAX_STORED_FACES
from ppe_core.photos.inversion import open_photo
from ppe_core.photos.reading import photo_bytes
from ppe_core.progress import Progress

TASK = "Inverting photos"


def invert_all(
    editor: Editor,
    photos: Sequence[FaceArgument],
    out: Path,
    force: bool,
    progress: Progress,
    tell: Callable[[str], None],
) -> tuple[list[FaceArgument], int]:
    """The faces that are in `out`, in its order, and how many photos were skipped."""
    write_bare = bare_writer(out)
    if write_bare:
        tell(f"A {out.suffix} file holds only a rough likeness. Use .npz to keep the person.")
    else:
        _check_count(len(photos))
    run = hashlib.sha256(f"{editor.generator.fingerprint}{out.resolve()!a}".encode()).hexdigest()
    unfinished = data_folder() / "unfinished" / f"faces-{run[:16]}"
    faces: dict[FaceArgument, dict[str, Tensor]] = {}
    skipped = 0
    for index, argument in enumerate(photos):
        report = partial(overall, progress, TASK, index, len(photos))
        try:
            faces |= _invert(editor, argument, unfinished, report, tell)
        except InputError as error:
            if len(photos) == 1 or isinstance(error, DownloadError):
                raise
            tell(f"Skipped: {error}")
            skipped += 1
        report("", 1, 1)
    if not faces:
        raise InputError("None of these photos could be used, so nothing was written.")
    stacks = {
        name: torch.stack([face[name] for face in faces.values()])
        for name in next(iter(faces.values()))
    }
    if write_bare:
        content = write_bare(stacks["latents"])
    else:
        _check_count(len(faces))
        names = [Path(str(argument)).name for argument in faces]
        header = {**editor.models.provenance, "origin": "photo", "photos": names}
        content = latents_file(stacks["latents"], header, details=stacks.get(DETAILS))
    write_file(out, content, force)
    shutil.rmtree(unfinished, ignore_errors=True)
    return list(faces), skipped


def _invert(
    editor: Editor,
    argument: FaceArgument,
    unfinished: Path,
    progress: Progress,
    tell: Callable[[str], None],
) -> dict[FaceArgument, dict[str, Tensor]]:
    content = photo_bytes(path := Path(argument.path or ""))
    name = hashlib.sha256(content).hexdigest()
    photo = cache(lambda: open_photo(content, str(path), progress, argument.number))

    def fit(person: int | None) -> dict[str, Tensor]:
        own = photo() if person is None else photo().of(person)
        face = editor.models.invert(own, str(path), progress)
        remark = own.remark([own.person]) if person is None else ""
        if note := f"{remark} {unsuitable(editor.models, face)}".strip():
            tell(f"{FaceArgument(path, person)}: {note}")
        return {"latents": face.latent} | ({DETAILS: face.detail.offset} if face.detail else {})

    people = [each.number for each in photo().people()] if argument.everyone else [argument.number]
    return {
        FaceArgument(path, person): store.cached(
            unfinished / f"{name}-{person}.safetensors", partial(fit, person)
        )
        for person in people
    }


def _check_count(count: int) -> None:
    if count > MAX_STORED_FACES:
        raise InputError(f"One file holds at most {MAX_STORED_FACES:,} faces. Give fewer photos.")
