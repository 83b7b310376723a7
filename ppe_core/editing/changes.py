"""Lists what the focused picture did for each thing that a step names."""

from dataclasses import replace

import numpy as np
import torch
from PIL import Image, ImageChops
from torch import Tensor
from torch.nn import functional

from ppe_core.editing.regions import last_step
from ppe_core.editing.result import Change
from ppe_core.editing.steps import Steps
from ppe_core.editing.surface import Surface
from ppe_core.editing.ways import DONOR, DRAWING, RECOLOURING, WARP, Ways, ways_of
from ppe_core.parts.mattes import CLASSES
from ppe_core.parts.zones import GRID, HEAD, ZONES
from ppe_core.photos.patches import changed_mask
from ppe_core.prompts.grammar import describe
from ppe_core.shapes.catalogue import zone_of


def changes_of(surface: Surface, steps: Steps) -> tuple[Change, ...]:
    """Of the last step, on an aligned picture."""
    models, size = surface.models, (surface.models.generator.size,) * 2
    changes = [
        Change(
            describe(m.move.target.prompt), m.move.mapper, m.move.rows, m.parts, m.region.clone()
        )
        for m in last_step(models, surface.face, steps)
    ]
    for term, ways in ways_of(steps[-1], models.is_fitted).items():
        if ways.hairstyle:
            patches = [each.patch for each in surface.layers(steps)[-1].restylings]
            cells = _cells(changed_mask(size, patches))
            changes.append(Change(str(term), DONOR, (), ("hair", "forehead"), cells))
        if ways.colouring:
            cells = _cells(surface.coloured(steps)[-1].mattes[term].whole(size))
            part = CLASSES.get(ways.colouring.part, ("",))[0]
            zone = next(
                (name for name, parts in ZONES.items() if part in parts), ways.colouring.part
            )
            changes.append(Change(str(term), RECOLOURING, (), (zone,), cells))
        if ways.worn or ways.shapes:
            cells = surface.finished(steps).regions.get(term, torch.zeros(GRID, GRID)).clone()
            changes.append(
                Change(str(term), DRAWING if ways.worn else WARP, (), _zones(ways), cells)
            )
    # Under an earlier warp the change lies elsewhere, and a drawn thing may have come off.
    if surface.finished(steps[:-1]).patches:
        old, new = (surface.image(each) for each in (steps[:-1], steps))
        cells = _cells(ImageChops.difference(old, new).point(lambda level: 255 * (level > 0))) > 0
        changes = [replace(change, mask=change.mask.maximum(cells)) for change in changes]
    return tuple(sorted(changes, key=lambda change: change.prompt.removeprefix("no ")))


def _zones(ways: Ways) -> tuple[str, ...]:
    if ways.worn and not ways.shapes:
        return ("ears" if ways.worn.thing == "earrings" else "eyes",)
    zones = tuple(dict.fromkeys(map(zone_of, ways.shapes)))
    return zones if all(zones) else tuple(HEAD)


def _cells(mask: Image.Image) -> Tensor:
    """(64, 64): the most that it reaches in each cell."""
    levels = torch.from_numpy(np.array(mask.convert("L"))) / 255
    return functional.adaptive_max_pool2d(levels[None], GRID)[0]
