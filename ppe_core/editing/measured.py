"""Makes the move for an everyday attribute, by drawing and measuring the face on its way."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ppe_core.attributes.measures import ParsedPicture
from ppe_core.attributes.recipes import recipe_for
from ppe_core.attributes.search import Route, find_route
from ppe_core.editing.models import Models
from ppe_core.editing.moves import MEASURED, Move, apply_all, cleared_by
from ppe_core.faces import Face
from ppe_core.layers import ALL_ROWS, ALPHA, DEFAULT_FACTOR
from ppe_core.mappers.target import Target
from ppe_core.networks.generators.base import resize
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.photos import detail
from ppe_core.prompts.attributes import Attribute, read_attribute


def measured_move(
    models: Models, face: Face, earlier: Sequence[Move], target: Target, factor: float
) -> Move | None:
    """None if no recipe fits the target's one term. `earlier` has the moves that it builds on."""
    attribute = read_attribute(target.prompt[0])
    if attribute and factor < 0:
        attribute = replace(attribute, sign=-attribute.sign)
    if models.space != FFHQ or not attribute or not (recipe := recipe_for(attribute)):
        return None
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

    key = ("route", attribute, start, bare, *face.key)
    route = models.cache.get("small", key, lambda: find_route(recipe, start, before, look))
    return Move(
        target,
        MEASURED,
        start,
        route.shift / (ALPHA * DEFAULT_FACTOR),
        tuple(row for row in ALL_ROWS if route.shift[row].any()),
        abs(factor),
        recipe,
        cleared * min(abs(factor) / DEFAULT_FACTOR, 1) if cleared is not None else None,
        _caution(target, attribute, route),
    )


def _caution(target: Target, attribute: Attribute, route: Route) -> str:
    asked = f"“{target.prompt[0]}”"
    if not route.shift.any():
        return f"The face already fits {asked}, so it was left as it is."
    if not route.arrived:
        return f"The generator could not fully draw {asked} on this face."
    if attribute.unmet:
        kind = " ".join(attribute.unmet)
        return f"The generator cannot choose “{kind}”, so {asked} is of the usual kind."
    return ""
