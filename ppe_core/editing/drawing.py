"""Draws a face with its steps' moves of the latent.

Each place is drawn from the face's latent plus the moves that hold there, and no others. So a
move's side effects stay in its own region, however many steps follow.
"""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ppe_core.editing.appearance import hidden_in, texture_of, toning_of
from ppe_core.editing.blend import Canvas, draw_on, new_canvas
from ppe_core.editing.models import Models
from ppe_core.editing.moves import apply_all, cleared_by
from ppe_core.editing.planning import all_moves, step_moves
from ppe_core.editing.regions import LocalMove, extents, last_step, local_moves
from ppe_core.editing.steps import Steps, cache_key
from ppe_core.faces import Face
from ppe_core.networks.generators.base import resize
from ppe_core.parts.outline import blurred
from ppe_core.parts.zones import GRID
from ppe_core.photos.paste import Redrawing, paste
from ppe_core.photos.patches import Patch
from ppe_core.photos.photo import Photo
from ppe_core.prompts.colours import is_colour

# An overlap of fewer cells is where two margins meet, and is not worth a pass of the generator.
MIN_OVERLAP_CELLS = 10
MAX_PASSES = 4


def draw_moves(models: Models, face: Face, steps: Steps) -> Tensor:
    """uint8 (size, size, 3). It is shared: leave it as it is."""
    if not steps:
        return models.draw(face.latent, face)
    if not step_moves(models, face, steps):
        return draw_moves(models, face, steps[:-1])
    key = ("moved", *cache_key(face, steps))
    return models.cache.get("pixels", key, lambda: canvas_of(models, face, steps).pixels)


def photo_patch(
    models: Models, face: Face, photo: Photo, under: Photo, steps: Steps, cover: Tensor
) -> Patch:
    """What the last step's moves change in `under`, the photo as the steps before left it. They
    do not show through the (256, 256) `cover`."""
    moves = step_moves(models, face, steps)
    before, after = (draw_moves(models, face, s) for s in (steps[:-1], steps))
    drawn = Redrawing(before, after, moved_region(models, face, steps), cleared_by(moves))
    patch = paste(
        under, drawn, texture_of(models, face, photo), hidden_in(models, photo).maximum(cover)
    )
    toning, words = toning_of(models, photo), (t.phrase for m in moves for t in m.target.prompt)
    coloured = any(map(is_colour, " ".join(words).split()))
    return toning.applied(patch, under.image) if toning and not coloured else patch


def aligned_patch(
    models: Models, face: Face, under: Image.Image, steps: Steps, cover: Tensor
) -> Patch:
    """Likewise for the aligned picture."""
    pixels = draw_moves(models, face, steps)
    if cover.any():
        shown = 1 - resize(cover[None, None], len(pixels))[0, 0, :, :, None]
        change = shown * (pixels.float() - draw_moves(models, face, steps[:-1]))
        pixels = (torch.from_numpy(np.array(under)) + change).round().clamp(0, 255).byte()
    cells = Image.fromarray((moved_region(models, face, steps) > 0).numpy())
    return Patch(
        (0, 0), Image.fromarray(pixels.numpy()), cells.resize(under.size, Image.Resampling.NEAREST)
    )


def moved_region(models: Models, face: Face, steps: Steps) -> Tensor:
    """(64, 64): where the last step's moves hold."""
    regions = [local.region for local in last_step(models, face, steps)]
    return torch.stack([torch.zeros(GRID, GRID), *regions]).amax(dim=0)


def canvas_of(models: Models, face: Face, steps: Steps) -> Canvas:
    def draw() -> Canvas:
        if not steps:
            pixels = models.draw(face.latent, face)
            return new_canvas(models.generator, face.latent, pixels, models.tap(face))
        canvas, moves = canvas_of(models, face, steps[:-1]), local_moves(models, face, steps)
        for index in range(len(all_moves(models, face, steps[:-1])), len(moves)):
            for members, region in _passes(moves[:index], moves[index]):
                canvas = _draw(models, face, canvas, members, region)
        return canvas

    if steps and not step_moves(models, face, steps):
        return canvas_of(models, face, steps[:-1])
    return models.cache.get("large", cache_key(face, steps), draw)


def _draw(
    models: Models, face: Face, canvas: Canvas, members: list[LocalMove], region: Tensor
) -> Canvas:
    moves = [local.move for local in members]
    gains = [local.gain for local in members if local.gain is not None]
    latent, tap = apply_all(face.latent, moves), models.tap(face, cleared_by(moves))
    gain = torch.stack(gains).prod(dim=0) if gains else None
    return draw_on(canvas, models.generator, latent, region, tap, gain)


def _passes(
    earlier: tuple[LocalMove, ...], new: LocalMove
) -> Iterator[tuple[list[LocalMove], Tensor]]:
    """Moves and a region, for each set of earlier moves that holds somewhere in the new one's."""
    if torch.equal(new.move.apply(new.move.start), new.move.start) or not new.region.any():
        return
    if not earlier:
        yield [new], new.region
        return
    held = extents((*earlier, new))[:-1].flatten(1).T > 0.5
    sets, places = held.unique(dim=0, return_inverse=True)
    areas = torch.bincount(places, new.region.flatten())
    order = areas.argsort(descending=True, stable=True)
    drawn = sets[order[: int((areas >= MIN_OVERLAP_CELLS).sum().clamp(1, MAX_PASSES))]]
    nearest = (held[:, None] != drawn).sum(dim=2).argmin(dim=1).view_as(new.region)
    for index, members in enumerate(drawn):
        # Each pass covers the later ones' cells too, so that no join lets the old picture through.
        region = new.region * blurred((nearest >= index).float()[None])[0]
        yield [*compress(earlier, members), new], region
