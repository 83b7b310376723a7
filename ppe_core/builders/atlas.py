"""Fits an atlas to a generator's dataset."""

from functools import partial
from pathlib import Path

import torch

from ppe_core.attributes import directions
from ppe_core.builders.dataset import PLAIN_EVERY, Dataset, resumable_dataset
from ppe_core.builders.directions import FACES as REGRESSED
from ppe_core.builders.directions import fit_directions
from ppe_core.builders.donors import SCREENED, fit_donors
from ppe_core.builders.fitting import fit
from ppe_core.editing.models import Models
from ppe_core.errors import InputError
from ppe_core.files.fitted import fitted_file, own_path
from ppe_core.files.writing import require_writable, write_file
from ppe_core.hairstyles import donors
from ppe_core.limits import MAX_ATLAS_FACES, MIN_ATLAS_FACES
from ppe_core.mappers.atlas import Atlas, atlas_file, own_atlas_path
from ppe_core.mappers.surrogate import PIXEL_COMPONENTS, Surrogate
from ppe_core.networks.generators.base import Generator
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.progress import Progress, silent

FACES = 16_384
EPOCHS = 80
# With fewer faces, directions and donors would be worse than the instant mapper.
MIN_FITTED = 2048


def build_atlas(
    models: Models, count: int | None, path: Path | None, force: bool, progress: Progress
) -> Path:
    """A generator that finds its atlas there gets directions and donors too, unless they ship."""
    count, path = FACES if count is None else count, path or own_atlas_path(models.space)
    if not MIN_ATLAS_FACES <= count <= MAX_ATLAS_FACES:
        raise InputError(
            f"An atlas takes {MIN_ATLAS_FACES} to {MAX_ATLAS_FACES:,} faces, not {count}."
        )
    require_writable([path], force)
    with resumable_dataset(models.generator, models.clip, count, progress) as dataset:
        atlas = fit_atlas(models.generator, dataset, progress)
        write_file(path, atlas_file(atlas, {**models.provenance, "faces": count}), force)
    models.reload_atlas()
    if path == own_atlas_path(models.space) and models.space != FFHQ and count >= MIN_FITTED:
        _fit_the_rest(models, min(count / FACES, 1), progress)
    return path


def _fit_the_rest(models: Models, share: float, progress: Progress) -> None:
    fitted = {
        directions.KIND: fit_directions(models, progress, round(share * REGRESSED)),
        donors.KIND: vars(fit_donors(models, progress, round(share * SCREENED))),
    }
    for kind, tensors in fitted.items():
        write_file(
            own_path(kind, models.space), fitted_file(kind, tensors, models.provenance), True
        )
    models.reload_atlas()


def fit_atlas(generator: Generator, dataset: Dataset, progress: Progress = silent) -> Atlas:
    ws = dataset.ws - generator.mean_w
    embeddings = dataset.embeddings - dataset.embeddings.mean(dim=0)
    pixels = dataset.thumbnails.flatten(1) - dataset.thumbnails.flatten(1).mean(dim=0)
    variances, components = torch.linalg.eigh(pixels.T @ pixels / len(pixels))
    # Half whitened: left alone, the background's few large components would take all the effort.
    weights = variances[-PIXEL_COMPONENTS:].clamp(min=1e-8) ** 0.25
    weights = weights * weights.square().mean().sqrt()
    basis = components[:, -PIXEL_COMPONENTS:]
    scales = torch.stack([ws.std() / 2, embeddings.std()]).clamp(min=1e-8)
    outputs = torch.cat([embeddings / scales[1], pixels @ basis / weights], dim=1)
    axes, spreads = generator.principal_axes
    return Atlas(
        fit(Surrogate, ws / scales[0], outputs, EPOCHS, partial(progress, "Fitting the atlas")),
        dataset.embeddings[::PLAIN_EVERY],
        generator.mean_w,
        (axes * spreads).T,
        scales,
        dataset.embeddings.mean(dim=0),
        (basis * weights).T,
    )
