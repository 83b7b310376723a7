"""What goes over the coloured picture: drawn things, and then warps.

They are cheap, so those of every step are laid afresh on the last picture, each where its own step
put it. Hair that comes later then covers an earring, and a turned head takes its glasses along.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ppe_core.accessories.earrings import draw_earrings
from ppe_core.accessories.eyelids import draw_eyelids
from ppe_core.accessories.glasses import draw_glasses
from ppe_core.accessories.layers import SIZE, Layer, lay
from ppe_core.accessories.makeup import draw_makeup
from ppe_core.accessories.mouth import draw_open_mouth
from ppe_core.editing.appearance import hidden_in, texture_of, toning_of
from ppe_core.editing.keeping import allowed_area
from ppe_core.editing.models import Models
from ppe_core.editing.steps import Step, Steps
from ppe_core.editing.ways import ways_of
from ppe_core.faces import Face
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.networks.generators.base import resize
from ppe_core.parts.matting import blur, ramp
from ppe_core.parts.outline import widened
from ppe_core.parts.parser import Parsing
from ppe_core.parts.zones import GRID
from ppe_core.photos.frames import sample
from ppe_core.photos.patches import Patch, apply_patches
from ppe_core.photos.photo import Photo
from ppe_core.prompts.grammar import Term
from ppe_core.prompts.shapes import Shape
from ppe_core.prompts.worn import Worn, worn_thing
from ppe_core.shapes.catalogue import field_of, fitted_to, zone_of
from ppe_core.shapes.fields import Field, added
from ppe_core.shapes.warping import moved_cells, sources, warp

# From the skin outwards.
_ORDER = ("mouth", "lids", "eye makeup", "earrings", "glasses")


@dataclass(frozen=True, eq=False)
class Stage:
    """The picture as one step left it, before any colour."""

    picture: Photo
    parsing: Parsing
    covered_later: Tensor
    """(256, 256): where a later step put hair or a hat."""


@dataclass(frozen=True, eq=False)
class Finish:
    patches: tuple[Patch, ...]
    regions: dict[Term, Tensor]
    """(64, 64), for each of the last step's terms that is drawn or warped."""
    shapes: dict[Term, tuple[Shape, ...]]
    """Likewise, as far as they went."""

    @property
    def nbytes(self) -> int:
        return sum(patch.nbytes for patch in self.patches)


def finish(
    models: Models,
    subject: Face,
    picture: Photo,
    stages: Callable[[int], Stage],
    steps: Steps,
    real: Photo | None,
) -> Finish:
    """`stages` takes a step's index. `real` is the photo that `picture` was made from, if any."""
    patches: list[Patch] = []
    regions: dict[Term, Tensor] = {}
    image, last = picture.image, len(steps) - 1
    texture = texture_of(models, subject, real) if real else None
    for index, term, worn in _still_worn(models, steps):
        step, stage = steps[index], stages(index)
        face = stage.parsing
        strength = min(abs(step.factor) / DEFAULT_FACTOR, 1)
        shown = strength * allowed_area(step, face) * (1 - hidden_in(models, real) if real else 1)
        layer = _layer(worn, face, stage.picture).within(shown * (1 - stage.covered_later))
        patch = lay(image, picture.frame, layer, texture)
        toning = real and toning_of(models, real)
        patches.append(toning.applied(patch, image) if toning and not worn.colour else patch)
        image = apply_patches(image, patches[-1:])
        if index == last:
            regions[term] = widened(resize(layer.cover[None, None], GRID)[0].gt(0).float())[0]
    fields, shapes = [], {}
    for index, step in enumerate(steps):
        for term, ways in ways_of(step, models.is_fitted).items():
            if not ways.shapes:
                continue
            face, scale = stages(index).parsing, abs(step.factor) / DEFAULT_FACTOR
            scaled = (replace(shape, amount=scale * shape.amount) for shape in ways.shapes)
            fitted = tuple(fitted_to(face, shape, picture.frame.across) for shape in scaled)
            fields.append(added([_held(step, face, shape) for shape in fitted]))
            if index == last:
                shapes[term], cells = fitted, moved_cells(fields[-1], GRID)
                regions[term] = cells.maximum(regions.get(term, cells))
    if fields:
        patches.append(warp(image, picture.frame, sources(added(fields))))
    return Finish(tuple(patches), regions, shapes)


def _still_worn(models: Models, steps: Steps) -> list[tuple[int, Term, Worn]]:
    """With each one's step. A later step that names the thing takes it off or replaces it."""
    worn: list[tuple[int, Term, Worn]] = []
    for index, step in enumerate(steps):
        for term, ways in ways_of(step, models.is_fitted).items():
            # Makeup goes on in layers.
            if not (ways.worn and ways.worn.thing == "eye makeup"):
                worn = [w for w in worn if w[2].thing != worn_thing(term) or w[0] == index]
            if ways.attribute and ways.attribute.name in ("smile", "laugh", "open mouth"):
                worn = [w for w in worn if w[2].thing != "mouth" or w[0] == index]
            if ways.worn and step.factor:
                worn.append((index, term, ways.worn))
    return sorted(worn, key=lambda each: _ORDER.index(each[2].thing))


def _layer(worn: Worn, face: Parsing, picture: Photo) -> Layer:
    if worn.thing == "mouth":
        return draw_open_mouth(face)
    if worn.thing == "lids":
        one = "left" if "left" in worn.kinds else "right"
        aligned = picture.frame.cut(picture.image, SIZE)[0][0] / 2 + 0.5
        return draw_eyelids(face, aligned, (one,) if "wink" in worn.kinds else ("left", "right"))
    drawers = {"glasses": draw_glasses, "earrings": draw_earrings, "eye makeup": draw_makeup}
    return drawers[worn.thing](worn, face)


def _held(step: Step, face: Parsing, shape: Shape) -> Field:
    """A pose moves the whole head, with what is to be kept."""
    field = field_of(face, shape)
    if step.region is None and not (step.reading.kept and zone_of(shape)):
        return field
    # Over a short way the picture would fold, and spill past the edge.
    area = allowed_area(step, face)[None]
    allowed = (area * ramp(blur(blur(area, 6), 4), 0.6, 1))[None]

    def held(places: Tensor) -> Tensor:
        return (
            field(places)
            * sample(allowed, torch.view_as_real(places).clamp(0, 1), "bilinear")[0, 0]
        )

    return held
