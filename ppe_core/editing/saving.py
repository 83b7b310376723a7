"""The files that a result is saved as."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import torch

from ppe_core.editing.result import Result
from ppe_core.editing.steps import USUAL_OUTPUTS
from ppe_core.editing.steps_file import MAPPER_FILE, steps_files
from ppe_core.errors import InputError
from ppe_core.files import store
from ppe_core.files.images import encode, written_by_us
from ppe_core.files.latents import latents_file
from ppe_core.files.writing import write_files

REPORT_FILE = "report.json"
SOURCE_FILE = "source.json"
ANIMATION_FILE = "animation.webp"
SAVED_OUTPUTS = tuple(name for name in USUAL_OUTPUTS if name != "caution")
_OPTIONAL_PICTURES = ("photo.png", "previous.png", ANIMATION_FILE)


def result_files(result: Result, animate: bool = False) -> dict[str, bytes]:
    """File name to content. The same result gives the same bytes."""
    pictures = {"original": "start", **{name: name for name in ("baseline", "masked", "focused")}}
    if len(result.steps) > 1:
        pictures["previous"] = "original"
    files = {
        f"{file}.png": encode(result.output(name).image, "png", result.settings_of(name))
        for file, name in pictures.items()
    }
    if photo := result.photo:
        files["photo.png"] = encode(photo, "png", result.settings_of("photo"))
    stored = [result.start, result.baseline, result.masked]
    details = [picture.detail for picture in stored if picture.detail is not None]
    files["latents.npz"] = latents_file(
        torch.stack([picture.latent for picture in stored]),
        result.settings,
        direction=result.direction,
        region=result.region_mask,
        details=torch.stack(details) if details else None,
    )
    report = store.json_file("report", result.report())
    if animate:
        files[ANIMATION_FILE] = result.output("animation")
    return files | steps_files(result.steps, result.provenance) | {REPORT_FILE: report}


def write_result(folder: Path, files: Mapping[str, bytes], force: bool) -> None:
    write_files(folder, files, force, _of_an_earlier_result)


def _of_an_earlier_result(path: Path) -> bool:
    """By its content too, as a user's own `photo.png` may lie in the folder."""
    if path.name == SOURCE_FILE:
        with suppress(InputError, OSError):
            return bool(store.read_stamp(path.read_bytes(), "source", path.name))
    if path.name in _OPTIONAL_PICTURES:
        return written_by_us(path)
    return bool(MAPPER_FILE.fullmatch(path.name)) and store.is_ours(path)
