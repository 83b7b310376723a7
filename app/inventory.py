"""Which models are on this machine, and how to get or rebuild the others."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from ppe_core import Editor, InputError
from ppe_core.attributes import directions
from ppe_core.builders.atlas import FACES
from ppe_core.builders.dataset import resumable_dataset
from ppe_core.builders.directions import fit_directions
from ppe_core.builders.donors import fit_donors
from ppe_core.builders.encoder import fit_encoder
from ppe_core.builders.hierarchy import build_hierarchy
from ppe_core.builders.parser.build import build_parser
from ppe_core.builders.preview import fit_preview
from ppe_core.builders.prototypes import fit_prototypes
from ppe_core.files.download import obtain
from ppe_core.files.fitted import fitted_file
from ppe_core.files.folders import SHIPPED, data_folder, weights_folder
from ppe_core.files.latents import read_latents
from ppe_core.files.sources import SOURCES
from ppe_core.files.stylegan2_checkpoint import read_stylegan2
from ppe_core.hairstyles import donors
from ppe_core.mappers.trained import find_mappers
from ppe_core.networks.generators.loading import load_mobile
from ppe_core.networks.identity.arcface import read_arcface
from ppe_core.parts import parser, prototypes
from ppe_core.photos import encoder
from ppe_core.photos.e4e import read_e4e
from ppe_core.progress import Progress
from ppe_core.prompts.grammar import describe

# The models without a checksum are checked by reading them.
_READERS: dict[str, Callable[[Path], object]] = {
    "stylegan2": read_stylegan2,
    "e4e": read_e4e,
    "celeba-hq": read_latents,
    "arcface": read_arcface,
}


def fetch_models(names: Sequence[str], progress: Progress) -> None:
    if unknown := [name for name in names if name not in SOURCES]:
        raise InputError(f"There is no model '{unknown[0]}'. Use {', '.join(SOURCES)}.")
    for name in names:
        obtain(SOURCES[name], progress, _READERS.get(name))


def inventory() -> str:
    lines = []
    for name, source in SOURCES.items():
        place = weights_folder() / source.filename
        state = "damaged" if source.cached.is_file() else "not here"
        absent = f"{state}; run 'ppe weights {name}', or save it as {place}"
        lines += [
            f"{name}: {source.title}",
            f"  file     {source.find() or absent}",
            f"  source   {source.host}, {source.address}",
            f"  licence  {source.licence}",
        ]
    lines.append(f"\nShipped in {SHIPPED} (from MobileStyleGAN, so non-commercial use only):")
    manifest = json.loads((SHIPPED / "manifest.json").read_text(encoding="utf-8"))
    lines += [f"  {name}: rebuilt by {command}" for name, command in manifest.items()]
    lines.append("\nMappers:")
    lines += [f"  {describe(prompt)}: {path}" for path, prompt in find_mappers().items()]
    lines.append(f"\nYour atlases and mappers are kept in {data_folder()}")
    return "\n".join(lines)


def _hierarchy(device: str | None, progress: Progress) -> bytes:
    return (json.dumps(build_hierarchy(progress), indent=1) + "\n").encode()


def _preview(device: str | None, progress: Progress) -> bytes:
    return fitted_file(
        "preview head", fit_preview(load_mobile(device, progress), progress=progress).state_dict()
    )


def _encoder(device: str | None, progress: Progress) -> bytes:
    editor = Editor.load("mobile", device=device, identity="none", progress=progress)
    with resumable_dataset(editor.generator, editor.models.clip, FACES, progress) as dataset:
        return fitted_file(
            encoder.KIND, fit_encoder(editor.generator, dataset, progress).state_dict()
        )


def _directions(device: str | None, progress: Progress) -> bytes:
    editor = Editor.load("mobile", device=device, identity="none", progress=progress)
    fitted = fit_directions(editor.models, progress)
    return fitted_file(directions.KIND, fitted)


def _donors(device: str | None, progress: Progress) -> bytes:
    editor = Editor.load("mobile", device=device, identity="none", progress=progress)
    return fitted_file(donors.KIND, vars(fit_donors(editor.models, progress)))


def _prototypes(device: str | None, progress: Progress) -> bytes:
    editor = Editor.load("mobile", device=device, identity="none", progress=progress)
    fitted = fit_prototypes(editor.models, progress)
    return fitted_file(prototypes.KIND, {prototypes.KIND: fitted})


def _parser(device: str | None, progress: Progress) -> bytes:
    return fitted_file(parser.KIND, build_parser(progress).state_dict())


REBUILDERS = {
    "hierarchy": _hierarchy,
    "preview": _preview,
    "encoder": _encoder,
    "parser": _parser,
    "directions": _directions,
    "donors": _donors,
    "prototypes": _prototypes,
}
