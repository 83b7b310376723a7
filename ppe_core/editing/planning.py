"""Turns steps into moves: a direction and its rows for each change that a prompt names."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from torch import Tensor

from ppe_core.attributes.recipes import colouring_for, recipe_for
from ppe_core.editing.measured import measured_move
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move, apply_all
from ppe_core.editing.steps import AUTO, INSTANT, Step, Steps, cache_key
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.layers import ALL_ROWS, Rows, parse_layers
from ppe_core.mappers.instant import InstantMapper
from ppe_core.mappers.levels import trained_direction
from ppe_core.mappers.target import Target
from ppe_core.mappers.trained import shipped_mapper
from ppe_core.prompts.attributes import read_attribute
from ppe_core.prompts.colours import Colouring, read_colouring, without_colour
from ppe_core.prompts.grammar import Prompt, Term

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
    """For the focused picture: one for each change that is not a colour, oldest first."""

    def plan() -> tuple[Move, ...]:
        moves, step = all_moves(models, face, steps[:-1]), steps[-1]
        target, colours = target_of(models, step), colourings(step)
        # A trained mapper knows its prompt only as a whole.
        for term in [target] if isinstance(step.mapper, TrainedMapper) else target.terms:
            if step.automatic and _repeats(term.prompt[0], step.terms):
                continue
            colouring = colours.get(term.prompt[0])
            if colouring is None or has_recipe(term.prompt[0]):
                moves += (_best(models, face, moves, step, term),)
            # "A grey beard" on a shaven face grows the beard first.
            elif colouring.part == "facial hair":
                plain = models.target(without_colour(term.prompt[0].phrase))
                if not _has_beard(models, face, apply_all(face.latent, _related(moves, plain))):
                    moves += (_best(models, face, moves, step, plain),)
        return moves

    return models.cache.get("small", ("moves", *cache_key(face, steps)), plan) if steps else ()


def step_moves(models: Models, face: Face, steps: Steps) -> tuple[Move, ...]:
    """Those of the last step."""
    return all_moves(models, face, steps)[len(all_moves(models, face, steps[:-1])) :]


def colourings(step: Step) -> dict[Term, Colouring]:
    """The changes that are made by recolouring, in whole or in part."""
    return {t: found for t in step.terms if step.automatic and (found := _colouring(t))}


def _colouring(term: Term) -> Colouring | None:
    if term.sign > 0 and (named := read_colouring(term.phrase)):
        return replace(named, amount=0.65) if term.degree < 0 else named
    attribute = read_attribute(term)
    return colouring_for(attribute) if attribute else None


def has_recipe(term: Term) -> bool:
    """It may have a colouring too, as age has grey hair."""
    attribute = read_attribute(term)
    return bool(attribute and recipe_for(attribute) and not read_colouring(term.phrase))


def _repeats(term: Term, terms: Prompt) -> bool:
    """As "teeth" does in "a grin with teeth". The last to name an attribute stands for them all."""
    own, later = read_attribute(term), map(read_attribute, terms[terms.index(term) + 1 :])
    return own is not None and any(a and (a.name, a.sign) == (own.name, own.sign) for a in later)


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


def _best(models: Models, face: Face, earlier: Iterable[Move], step: Step, target: Target) -> Move:
    """By measure where a recipe fits, and else by a mapper."""
    related = _related(earlier, target)
    measured = step.automatic and measured_move(models, face, related, target, step.factor)
    return measured or _find(models, face, related, step, target)


def _find(models: Models, face: Face, earlier: Iterable[Move], step: Step, target: Target) -> Move:
    start = apply_all(face.latent, _related(earlier, target)).clone()
    mapper = step.mapper
    if mapper is None:
        mapper = shipped_mapper(target.prompt, models.generator, models.space)
    if isinstance(mapper, TrainedMapper):
        name, direction = mapper.name, _trained(models, mapper, start)
        rows = _suitable_rows(models, target) if step.layers == AUTO else ()
    else:
        name, (direction, rows) = INSTANT, _instant(models, target, start)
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


def _instant(models: Models, target: Target, latent: Tensor) -> tuple[Tensor, Rows]:
    def search() -> tuple[Tensor, Rows]:
        instant = _instant_mapper(models, target)
        return instant.direction(latent), instant.rows

    return models.cache.get("small", ("direction", target.prompt, latent), search)


def _instant_mapper(models: Models, target: Target) -> InstantMapper:
    return models.cache.get("search", (target.prompt,), lambda: InstantMapper(target))


def _suitable_rows(models: Models, target: Target) -> Rows:
    """All of them, where a trained mapper does something that the atlas knows nothing of."""
    with suppress(InputError):
        return _instant_mapper(models, target.about_faces).rows
    return ALL_ROWS
