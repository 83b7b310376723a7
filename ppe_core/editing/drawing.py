"""Draws a face with its steps' moves of the latent.

Each place is drawn from the face's latent plus the moves that hold there, and no others. So a
move's side effects stay in its own region, however many steps follow.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import torch
from torch import Tensor

from ppe_core.editing.blend import Canvas, draw_on, new_canvas
from ppe_core.editing.models import Models
from ppe_core.editing.planning import all_moves, apply_all, step_moves
from ppe_core.editing.regions import LocalMove, extents, last_step, local_moves
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.faces import Face
from ppe_core.parts.outline import blurred
from ppe_core.parts.zones import GRID
from ppe_core.photos.paste import NO_PATCH, Patch, apply_patches, paste
from ppe_core.photos.photo import Photo

# An overlap of fewer cells is where two margins meet, and is not worth a pass of the generator.
MIN_OVERLAP_CELLS = 10


def draw_moves(models: Models, face: Face, steps: Steps) -> Tensor:
    """uint8 (size, size, 3). It is shared: leave it as it is."""
    if not steps:
        return models.draw(face.latent)
    if not step_moves(models, face, steps):
        return draw_moves(models, face, steps[:-1])
    key = ("moved", *cache_key(face, steps))
    return models.cache.get("pixels", key, lambda: _canvas(models, face, steps).pixels)


def photo_patches(models: Models, face: Face, photo: Photo, steps: Steps) -> tuple[Patch, ...]:
    """What each step changes in the photo that the steps before it left."""
    patches: tuple[Patch, ...] = ()

    def paste_next() -> Patch:
        done = steps[: len(patches) + 1]
        if not step_moves(models, face, done):
            return NO_PATCH
        before, after = (draw_moves(models, face, s) for s in (done[:-1], done))
        region = moved_region(models, face, done)
        return paste(patched(photo, patches), before, after, region)

    for count in range(1, len(steps) + 1):
        key = ("patch", photo.key, *cache_key(face, steps[:count]))
        patches += (models.cache.get("pixels", key, paste_next),)
    return patches


def moved_region(models: Models, face: Face, steps: Steps) -> Tensor:
    """(64, 64): where the last step's moves hold."""
    regions = [local.region for local in last_step(models, face, steps)]
    return torch.stack([torch.zeros(GRID, GRID), *regions]).amax(dim=0)


def patched(photo: Photo, patches: tuple[Patch, ...]) -> Photo:
    return replace(photo, image=apply_patches(photo.image, patches)) if patches else photo


def _canvas(models: Models, face: Face, steps: Steps) -> Canvas:
    def draw() -> Canvas:
        if not steps:
            return new_canvas(models.generator, face.latent, models.draw(face.latent))
        canvas, moves = _canvas(models, face, steps[:-1]), local_moves(models, face, steps)
        for index in range(len(all_moves(models, face, steps[:-1])), len(moves)):
            for latent, region in _passes(face.latent, moves[:index], moves[index]):
                canvas = draw_on(canvas, models.generator, latent, region)
        return canvas

    if steps and not step_moves(models, face, steps):
        return _canvas(models, face, steps[:-1])
    return models.cache.get("large", cache_key(face, steps), draw)


def _passes(
    latent: Tensor, earlier: tuple[LocalMove, ...], new: LocalMove
) -> Iterator[tuple[Tensor, Tensor]]:
    """A latent and a region for each set of earlier moves that holds somewhere in the new one's."""
    if torch.equal(new.move.apply(latent), latent) or not new.region.any():
        return
    if not earlier:
        yield new.move.apply(latent), new.region
        return
    held = extents((*earlier, new))[:-1].flatten(1).T > 0.5
    sets, places = held.unique(dim=0, return_inverse=True)
    areas = torch.bincount(places, new.region.flatten())
    order = areas.argsort(descending=True, stable=True)
    drawn = sets[order[: max(1, int((areas >= MIN_OVERLAP_CELLS).sum()))]]
    nearest = (held[:, None] != drawn).sum(dim=2).argmin(dim=1).view_as(new.region)
    for index, members in enumerate(drawn):
        moves = [*(local.move for local in compress(earlier, members)), new.move]
        # Each pass covers the later ones' cells too, so that no join lets the old picture through.
        yield apply_all(latent, moves), new.region * blurred((nearest >= index).float()[None])[0]
