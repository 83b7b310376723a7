"""Turns steps into moves: a direction and its rows for each change that a prompt names."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from torch import Tensor

from ppe_core.attributes.recipes import recipe_for
from ppe_core.editing.faults import STRENGTHS
from ppe_core.editing.measured import measured_move
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move, apply_all
from ppe_core.editing.steps import AUTO, INSTANT, Step, Steps, cache_key
from ppe_core.editing.ways import Ways, named_colouring, ways_of
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.layers import ALL_ROWS, Rows, parse_layers
from ppe_core.mappers.instant import InstantMapper
from ppe_core.mappers.levels import trained_direction
from ppe_core.mappers.target import Target
from ppe_core.mappers.trained import shipped_mapper

MIN_BEARD_AREA = 0.01


def whole_move(models: Models, face: Face, steps: Steps) -> Move:
    """The last prompt as one direction, which baseline and masked share."""
    earlier = all_moves(models, face, steps[:-1])
    return _find(models, face, earlier, steps[-1], target_of(models, steps[-1]))


def masked_latent(models: Models, face: Face, steps: Steps) -> Tensor:
    """After each step's masked edit in turn."""
    if not steps:
        return face.latent.clone()
    return models.cache.get(
        "small",
        ("masked", *cache_key(face, steps)),
        lambda: whole_move(models, face, steps).apply(masked_latent(models, face, steps[:-1])),
    )


def all_moves(models: Models, face: Face, steps: Steps) -> tuple[Move, ...]:
    """For the focused picture: one for each change that moves the latent, oldest first."""

    def plan() -> tuple[Move, ...]:
        moves, step = all_moves(models, face, steps[:-1]), steps[-1]
        target, ways = target_of(models, step), ways_of(step, models.is_fitted)
        # A trained mapper knows its prompt only as a whole.
        if isinstance(step.mapper, TrainedMapper):
            return *moves, _find(models, face, moves, step, target)
        for term in sorted(target.terms, key=_turn):
            if (way := ways.get(term.prompt[0])) and (
                move := _move(models, face, moves, step, term, way)
            ):
                moves += (move,)
        return moves

    return models.cache.get("small", ("moves", *cache_key(face, steps)), plan) if steps else ()


def step_moves(models: Models, face: Face, steps: Steps) -> tuple[Move, ...]:
    """Those of the last step."""
    return all_moves(models, face, steps)[len(all_moves(models, face, steps[:-1])) :]


def _move(
    models: Models, face: Face, earlier: Iterable[Move], step: Step, target: Target, ways: Ways
) -> Move | None:
    """By measure where a recipe fits, and by a mapper where no way claims the term."""
    related, factor = _related(earlier, target), step.factor * STRENGTHS[step.attempt]
    if not ways.names:
        move = _find(models, face, related, step, target, stopping=step.automatic)
        return replace(move, factor=factor)
    if not (ways.attribute and (recipe := recipe_for(ways.attribute))):
        return None
    only_coloured = ways.colouring and named_colouring(target.prompt[0])
    if only_coloured and _has_beard(models, face, apply_all(face.latent, related)):
        return None
    # Another way has taken over, and what it replaces has to go altogether.
    factor = step.factor if ways.worn and ways.attribute.sign < 0 else factor
    return measured_move(models, face, related, target, ways.attribute, recipe, abs(factor))


def _turn(target: Target) -> int:
    """Removals come first, so that stubble in place of a beard is not shaved off. A moustache is
    part of a beard, and so goes last."""
    (term,) = target.prompt
    return 2 if term.sign < 0 and "stache" in term.phrase else term.sign


def _has_beard(models: Models, face: Face, latent: Tensor) -> bool:
    beard = models.parse(models.draw_small(latent, face)).of("facial hair") > 0.5
    return bool(beard.float().mean() >= MIN_BEARD_AREA)


def target_of(models: Models, step: Step) -> Target:
    target = models.target(step.prompt)
    trained = isinstance(step.mapper, TrainedMapper)
    return target if trained else target.about_faces


def _related(earlier: Iterable[Move], target: Target) -> list[Move]:
    """ "No beard" must see an earlier beard. Unrelated moves would only take the latent off W."""
    return [move for move in earlier if move.target.topics & target.topics]


def _find(
    models: Models,
    face: Face,
    earlier: Iterable[Move],
    step: Step,
    target: Target,
    stopping: bool = False,
) -> Move:
    start = apply_all(face.latent, _related(earlier, target)).clone()
    mapper = step.mapper
    if mapper is None:
        mapper = shipped_mapper(target.prompt, models.generator, models.space)
    if isinstance(mapper, TrainedMapper):
        name, direction = mapper.name, _trained(models, mapper, start)
        rows = _suitable_rows(models, target) if step.layers == AUTO else ()
    else:
        name, (direction, rows) = INSTANT, _instant(models, target, start, stopping)
    if not direction.isfinite().all():
        raise InputError(f"{name} gives NaN for this face. Use another mapper.")
    rows = rows if step.layers == AUTO else parse_layers(step.layers)
    return Move(target, name, start, direction, rows, step.factor)


def _trained(models: Models, mapper: TrainedMapper, latent: Tensor) -> Tensor:
    if mapper.space not in (None, models.space):
        raise InputError(
            f"{mapper.name} was trained for another generator. Train one for this one."
        )
    return trained_direction(mapper, latent[None])[0]


def _instant(models: Models, target: Target, latent: Tensor, stopping: bool) -> tuple[Tensor, Rows]:
    def search() -> tuple[Tensor, Rows]:
        instant = _instant_mapper(models, target)
        return instant.direction(latent, stopping), instant.rows

    return models.cache.get("small", ("direction", target.prompt, latent, stopping), search)


def _instant_mapper(models: Models, target: Target) -> InstantMapper:
    return models.cache.get("search", (target.prompt,), lambda: InstantMapper(target))


def _suitable_rows(models: Models, target: Target) -> Rows:
    """All of them, where a trained mapper does something that the atlas knows nothing of."""
    with suppress(InputError):
        return _instant_mapper(models, target.about_faces).rows
    return ALL_ROWS
