"""Turns steps into moves: a direction and its rows for each change that a prompt names."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.editing.steps import AUTO, INSTANT, Step, Steps, cache_key
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.layers import ALL_ROWS, Rows, apply_edit, parse_layers
from ppe_core.mappers.calibration import calibrated_direction
from ppe_core.mappers.instant import InstantMapper
from ppe_core.mappers.levels import trained_direction
from ppe_core.mappers.target import Target
from ppe_core.mappers.trained import shipped_mapper
from ppe_core.networks.generators.mobile import MobileStyleGAN
from ppe_core.parts.parser import PARTS
from ppe_core.prompts.colours import Colouring, read_colouring, without_colour
from ppe_core.prompts.grammar import Term

MIN_BEARD_AREA = 0.01


@dataclass(frozen=True, eq=False)
class Move:
    """A move of the latent towards a target."""

    target: Target
    mapper: str
    start: Tensor
    """The latent that the direction was found for."""
    direction: Tensor
    rows: Rows
    factor: float

    def apply(self, latent: Tensor) -> Tensor:
        """Eq. 2-3."""
        return apply_edit(latent, self.direction, self.factor, self.rows)


def apply_all(latent: Tensor, moves: Iterable[Move]) -> Tensor:
    for move in moves:
        latent = move.apply(latent)
    return latent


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
            colouring = colours.get(term.prompt[0])
            if colouring is None:
                moves += (_find(models, face, moves, step, term),)
            # "A grey beard" on a shaven face grows the beard first.
            elif colouring.part == "facial hair":
                beard = _find(
                    models, face, moves, step, models.target(without_colour(term.prompt[0].phrase))
                )
                moves += () if _has_beard(models, beard.start) else (beard,)
        return moves

    return models.cache.get("small", ("moves", *cache_key(face, steps)), plan) if steps else ()


def step_moves(models: Models, face: Face, steps: Steps) -> tuple[Move, ...]:
    """Those of the last step."""
    return all_moves(models, face, steps)[len(all_moves(models, face, steps[:-1])) :]


def colourings(step: Step) -> dict[Term, Colouring]:
    """The changes that are made by recolouring. Naming a mapper or layers asks for the latent."""
    if step.mapper is not None or step.layers != AUTO:
        return {}
    return {t: found for t in step.terms if t.sign > 0 and (found := read_colouring(t.phrase))}


def _has_beard(models: Models, latent: Tensor) -> bool:
    def area() -> float:
        found = models.parser.parse(models.draw_small(latent)).probabilities.argmax(dim=0)
        return float((found == PARTS.index("facial hair")).float().mean())

    return models.cache.get("small", ("beard", latent), area) >= MIN_BEARD_AREA


def target_of(models: Models, step: Step) -> Target:
    target = models.target(step.prompt)
    trained = isinstance(step.mapper, TrainedMapper)
    return target if trained else target.about_faces


def _find(models: Models, face: Face, earlier: Iterable[Move], step: Step, target: Target) -> Move:
    # "No beard" must see an earlier beard. Unrelated moves would only take the latent off W.
    start = apply_all(face.latent, (m for m in earlier if m.target.topics & target.topics)).clone()
    inverted = face.origin == "photo" and isinstance(models.generator, MobileStyleGAN)
    mapper = step.mapper
    # The shipped mappers have seen only generated faces, and overshoot on an inversion.
    if mapper is None and not inverted:
        mapper = shipped_mapper(target.prompt, models.generator, models.space)
    if isinstance(mapper, TrainedMapper):
        name, direction = mapper.name, _trained(models, mapper, start)
        rows = _suitable_rows(models, target) if step.layers == AUTO else ()
    else:
        name, (direction, rows) = INSTANT, _instant(models, target, start, inverted)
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


def _instant(models: Models, target: Target, latent: Tensor, inverted: bool) -> tuple[Tensor, Rows]:
    def search() -> tuple[Tensor, Rows]:
        instant = _instant_mapper(models, target)
        if inverted:
            picture = models.draw_small(latent)
            return calibrated_direction(instant, models.generator, models.clip, latent, picture)
        return instant.direction(latent), instant.rows

    return models.cache.get("small", ("direction", target.prompt, latent, inverted), search)


def _instant_mapper(models: Models, target: Target) -> InstantMapper:
    return models.cache.get("search", (target.prompt,), lambda: InstantMapper(target))


def _suitable_rows(models: Models, target: Target) -> Rows:
    """All of them, where a trained mapper does something that the atlas knows nothing of."""
    with suppress(InputError):
        return _instant_mapper(models, target.about_faces).rows
    return ALL_ROWS
