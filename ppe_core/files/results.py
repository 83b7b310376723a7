"""The files that an edit is saved as, and writing results without losing earlier ones."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.files.latents import latents_file
from ppe_core.pictures import encode

if TYPE_CHECKING:
    from ppe_core.edits import Edit


def edit_files(edit: "Edit") -> dict[str, bytes]:
    """File name to content. The same edit gives the same bytes."""
    files = {
        f"{name}.png": encode(picture.image, "png", edit.settings_of(name))
        for name, picture in edit.pictures.items()
    }
    if edit.photo:
        files["photo.png"] = encode(edit.photo, "png", edit.settings_of("photo"))
    latents = torch.stack([edit.original.latent, edit.baseline.latent, edit.masked.latent])
    files["latents.npz"] = latents_file(
        latents, edit.settings, direction=edit.direction, region=edit.region_mask
    )
    files["report.json"] = json_file("report", edit.report())
    return files


def json_file(kind: str, content: store.Header) -> bytes:
    stamped = {"kind": kind, "version": store.FORMAT_VERSION, **content}
    return (json.dumps(stamped, indent=2, allow_nan=False) + "\n").encode()


def write_results(folder: Path, files: Mapping[str, bytes], force: bool = False) -> None:
    """Nothing is written if any file would replace a different one, unless `force`."""
    paths = {folder / name: content for name, content in files.items()}
    changed = [p for p, content in paths.items() if not (p.is_file() and p.read_bytes() == content)]
    refuse_to_replace(changed, force)
    for path in changed:
        store.write_atomically(path, paths[path])


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise InputError(
                f"{path} already holds an earlier result. Choose another place, or add --force."
            )
