"""Makes the move for an everyday attribute, by drawing and measuring the face on its way."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.attributes.recipes import Recipe
from ppe_core.attributes.search import find_shift
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move, apply_all, cleared_by
from ppe_core.editing.ways import MEASURED
from ppe_core.faces import Face
from ppe_core.layers import ALL_ROWS, ALPHA, DEFAULT_FACTOR
from ppe_core.mappers.target import Target
from ppe_core.networks.generators.base import resize
from ppe_core.photos import detail
from ppe_core.prompts.attributes import Attribute


def measured_move(
    models: Models,
    face: Face,
    earlier: Sequence[Move],
    target: Target,
    attribute: Attribute,
    recipe: Recipe,
    factor: float,
) -> Move:
    """`earlier` has the moves that it builds on."""
    start, bare = apply_all(face.latent, earlier).clone(), cleared_by(earlier)
    picture = models.draw_small(start, face, bare)
    before, cleared = ParsedPicture(picture, models.parse(picture), models.embed), None
    if recipe.taken_off and face.detail:
        area = recipe.taken_off(before)
        cleared = (1.5 * resize(area[None, None], detail.SIZE)[0, 0]).minimum(area.max())
        bare = cleared if bare is None else torch.maximum(bare, cleared)

    @torch.no_grad()
    def look(latent: Tensor) -> ParsedPicture:
        drawn = models.generator.preview(latent[None], models.tap(face, bare)).clamp(-1, 1).cpu()
        return ParsedPicture(drawn, models.parser.parse(drawn), models.embed)

    def search() -> Tensor:
        return find_shift(recipe, models.fitted().directions, start, before, look)

    shift = models.cache.get("small", ("shift", attribute, start, bare, *face.key), search)
    rows = tuple(row for row in ALL_ROWS if shift[row].any())
    cleared = cleared * min(factor / DEFAULT_FACTOR, 1) if cleared is not None and rows else None
    direction = shift / (ALPHA * DEFAULT_FACTOR)
    return Move(target, MEASURED, start, direction, rows, factor, recipe, cleared)
