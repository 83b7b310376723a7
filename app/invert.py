"""`ppe invert`: many photos to one latent file. A stopped run loses only the photo in hand."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from app.terminal import overall
from ppe_core import DownloadError, Editor, InputError
from ppe_core.files import store
from ppe_core.files.folders import data_folder
from ppe_core.files.latents import latents_writer
from ppe_core.files.writing import write_file
from ppe_core.photos.inversion import open_photo
from ppe_core.photos.reading import photo_bytes
from ppe_core.progress import Progress

TASK = "Inverting photos"


def invert_all(
    editor: Editor,
    photos: Iterable[Path],
    out: Path,
    force: bool,
    progress: Progress,
    tell: Callable[[str], None],
) -> list[Path]:
    """The photos that are in `out`, in its order. `tell` hears of each of the others."""
    photos, write = list(photos), latents_writer(out)
    run = hashlib.sha256(f"{editor.generator.fingerprint}{out.resolve()!a}".encode()).hexdigest()
    unfinished = data_folder() / "unfinished" / f"inversion-{run[:16]}"
    latents: dict[Path, Tensor] = {}

    def invert(path: Path, content: bytes, report: Progress) -> dict[str, Tensor]:
        photo = open_photo(content, str(path), report)
        if photo.remark:
            tell(f"{path}: {photo.remark}")
        return {"latent": editor.inverter.invert(photo, report)}

    for index, path in enumerate(photos):
        report = partial(overall, progress, TASK, index, len(photos))
        try:
            content = photo_bytes(path)
            kept = unfinished / f"{hashlib.sha256(content).hexdigest()}.safetensors"
            latents[path] = store.cached(kept, partial(invert, path, content, report))["latent"]
        except DownloadError:
            raise
        except InputError as error:
            if len(photos) == 1:
                raise
            tell(f"Skipped: {error}")
        report("", 1, 1)
    if not latents:
        raise InputError("None of these photos could be used, so nothing was written.")
    header = {**editor.models.provenance, "origin": "photo", "photos": [p.name for p in latents]}
    write_file(out, write(torch.stack([*latents.values()]), header), force)
    shutil.rmtree(unfinished, ignore_errors=True)
    return list(latents)
