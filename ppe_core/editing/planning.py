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
    """One for each change in each step, oldest first. The focused picture is drawn from these."""

    def plan() -> tuple[Move, ...]:
        moves, step = all_moves(models, face, steps[:-1]), steps[-1]
        target = target_of(models, step)
        # A trained mapper knows its prompt only as a whole.
        for term in [target] if isinstance(step.mapper, TrainedMapper) else target.terms:
            moves += (_find(models, face, moves, step, term),)
        return moves

    return models.cache.get("small", ("moves", *cache_key(face, steps)), plan) if steps else ()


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
