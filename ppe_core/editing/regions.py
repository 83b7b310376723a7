"""Finds where each move belongs in the picture."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ppe_core.attributes.areas import new_edges
from ppe_core.attributes.recipes import Recipe
from ppe_core.attributes.tone import skin_gain
from ppe_core.editing.keeping import kept_area
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move, apply_all, cleared_by
from ppe_core.editing.painted import region_mask
from ppe_core.editing.planning import all_moves
from ppe_core.editing.steps import Step, Steps, cache_key
from ppe_core.faces import Face
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.networks.generators.base import resize
from ppe_core.parts.outline import blurred, covered, region_of, widened
from ppe_core.parts.selection import choose_parts, with_forehead
from ppe_core.parts.zones import GRID, zones_of


@dataclass(frozen=True, eq=False)
class LocalMove:
    """A move that holds in a region only. Masks are (64, 64), from 0 to 1."""

    move: Move
    parts: tuple[str, ...]
    """Empty for a painted region."""
    region: Tensor
    parts_after: Tensor | None
    """The part labels once it is made."""
    gain: Tensor | None = None
    """(3, 64, 64): the factor on each colour that keeps the skin's tone."""


def local_moves(models: Models, face: Face, steps: Steps) -> tuple[LocalMove, ...]:
    """One for each of `all_moves`."""

    def locate() -> tuple[LocalMove, ...]:
        done, painted = local_moves(models, face, steps[:-1]), steps[-1].region
        for move in all_moves(models, face, steps)[len(done) :]:
            if painted is None:
                done += (_keeping(models, face, steps[-1], _locate(models, face, done, move)),)
            else:
                done += (LocalMove(move, (), region_mask(painted), None),)
        return done

    return models.cache.get("small", ("regions", *cache_key(face, steps)), locate) if steps else ()


def last_step(models: Models, face: Face, steps: Steps) -> tuple[LocalMove, ...]:
    return local_moves(models, face, steps)[len(all_moves(models, face, steps[:-1])) :]


def extents(moves: tuple[LocalMove, ...]) -> Tensor:
    """(N, 64, 64): where each holds by now. Red hair follows the hair into later bangs."""
    masks = [local.region for local in moves]
    for index, later in enumerate(moves):
        for earlier in range(index):
            shared = [part for part in later.parts if part in moves[earlier].parts]
            if shared and later.parts_after is not None:
                grown = widened(covered(shared, later.parts_after[None])[None])[0]
                masks[earlier] = torch.maximum(masks[earlier], grown * (later.region > 0))
    return torch.stack(masks)


def _keeping(models: Models, face: Face, step: Step, local: LocalMove) -> LocalMove:
    if not step.reading.kept:
        return local
    kept = kept_area(step, models.parse(models.draw_small(local.move.start, face)))
    cells = (resize(kept[None, None], GRID)[0] > 0.25).float()
    return replace(local, region=local.region * (1 - cells.maximum(blurred(cells)))[0])


def _locate(models: Models, face: Face, earlier: tuple[LocalMove, ...], move: Move) -> LocalMove:
    if move.recipe:
        return _by_recipe(models, face, earlier, move, move.recipe)
    parts, target = _choose_parts(models, face, move), move.target
    # The outline is that of these parts as the earlier moves left them.
    before = apply_all(face.latent, (e.move for e in earlier if set(e.parts) & set(parts)))
    removal = any(term.sign * move.factor < 0 for term in target.prompt)
    old, new, labels = _compare(models, face, before, move.apply(before))
    return LocalMove(move, parts, region_of(parts, old, new, labels, removal), labels[1])


def _by_recipe(
    models: Models, face: Face, earlier: tuple[LocalMove, ...], move: Move, recipe: Recipe
) -> LocalMove:
    under = [each.move for each in earlier if set(each.parts) & set(recipe.zones)]
    old, new = (
        models.draw_small(apply_all(face.latent, moves), face, cleared_by(moves))
        for moves in (under, [*under, move])
    )
    before, after = models.parse(old), models.parse(new)
    area = recipe.area(before, after) * bool(move.rows)
    if recipe.scraps and move.rows:
        area = area.maximum(recipe.scraps(before) * new_edges(new, old))
    # Faint probabilities are everywhere, and a region has to end.
    region = blurred(resize((area > 0.5).float()[None, None], GRID)[0])[0]
    skin = (
        before.of("skin", "nose")
        * after.of("skin", "nose")
        * (1 - area if recipe.shades_skin else 1)
    )
    gain = skin_gain(old, new, skin, after.of("skin", "nose", "neck"))
    return LocalMove(move, recipe.zones, (1.3 * region).clamp(max=1), zones_of(after), gain)


def _choose_parts(models: Models, face: Face, move: Move) -> tuple[str, ...]:
    # At the usual factor, so that moving the slider does not choose again.
    start, target = move.start, move.target
    usual = replace(move, factor=DEFAULT_FACTOR).apply(start)

    def choose() -> tuple[str, ...]:
        if torch.equal(start, usual):
            return ()
        before, after, labels = _compare(models, face, start, usual)
        if target.usual_parts:
            return with_forehead(target.usual_parts, labels)
        texts, removing = target.text_directions, target.signs[:, 0] < 0
        return choose_parts(models.clip, before, after, labels, texts, removing, target.parts)

    return models.cache.get("small", ("parts", *face.key, start, usual, target.prompt), choose)


def _compare(
    models: Models, face: Face, before: Tensor, after: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Two small pictures, and the parts in each."""
    old, new = models.draw_small(before, face), models.draw_small(after, face)
    return old, new, torch.stack([zones_of(models.parse(picture)) for picture in (old, new)])
