"""The one way from a request to a result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ppe_core.editing.addressing import addressed
from ppe_core.editing.animation import animate
from ppe_core.editing.changes import changes_of
from ppe_core.editing.check import faint
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move, apply_all
from ppe_core.editing.people import alone, everyones_patches, subject
from ppe_core.editing.planning import all_moves, masked_latent, whole_move
from ppe_core.editing.result import Change, Measures, Picture, Result
from ppe_core.editing.scores import embed_cached, scores_of
from ppe_core.editing.steps import OUTPUTS, PICTURES, Request, Steps, people_of
from ppe_core.editing.suitability import unsuitable
from ppe_core.editing.surface import Surface, draw_focused
from ppe_core.editing.verdict import faults_of, settled
from ppe_core.editing.ways import require_drawable, ways_of
from ppe_core.errors import MissingAtlasError
from ppe_core.faces import Face
from ppe_core.layers import apply_edit
from ppe_core.networks.generators.base import from_pixels
from ppe_core.photos.detail import remaining
from ppe_core.photos.patches import Patch
from ppe_core.prompts.grammar import describe

# The caution is about the first of these that a request asks for.
_CHECKED = ("photo", "focused", "masked", "baseline")


def render(models: Models, request: Request) -> Result:
    models.checked(request.face)
    request = replace(request, steps=addressed(models, request.face.photo, tuple(request.steps)))
    for step in request.steps:
        people_of(request.face, step)
        require_drawable(step)
    face, steps = subject(models, request.face, tuple(request.steps))
    move = whole_move(models, face, steps)
    original = masked_latent(models, face, steps[:-1])
    latents = {
        "original": original.clone(),
        "baseline": apply_edit(original, move.direction, move.factor),
        "masked": move.apply(original),
    }
    renderer = _Renderer(models, request, face, steps, move, latents)
    checked = next((name for name in _CHECKED if name in request.outputs), _CHECKED[0])
    ways = ways_of(steps[-1], models.is_fitted)
    return Result(
        request,
        models.provenance,
        describe(move.target.prompt),
        tuple(term.phrase for term in steps[-1].terms if term not in move.target.prompt),
        {str(term): tuple(way.names) for term, way in ways.items() if way.names},
        move.mapper,
        move.rows,
        move.direction.clone(),
        latents,
        {name: renderer.output(name, checked) for name in OUTPUTS if name in request.outputs},
    )


@dataclass(frozen=True)
class _Renderer:
    models: Models
    request: Request
    face: Face
    """Of the person whom the pictures show, as are the steps."""
    steps: Steps
    move: Move
    latents: dict[str, Tensor]

    @cached_property
    def ready(self) -> Steps:
        return settled(self.models, self.face, self.steps)

    def output(self, name: str, checked: str) -> Any:
        match name:
            case "photo":
                return self.patches()
            case "changes":
                return tuple(self.changes(count + 1) for count in range(len(self.request.steps)))
            case "scores":
                return self.measures()
            case "caution":
                return f"{self.caution(checked)} {self.unsuitable()}".strip()
            case "animation":
                return animate(self.models, self.request.face, tuple(self.request.steps))
        latent = self.latents.get(name, self.face.latent)
        if name == "focused":
            latent = self.focused_latent()
        return Picture(latent.clone(), self.pixels(name), self.detail(latent))

    def focused_latent(self) -> Tensor:
        if not any(step.automatic for step in self.steps):
            return self.latents["masked"]
        return apply_all(self.face.latent, all_moves(self.models, self.face, self.ready))

    def detail(self, latent: Tensor) -> Tensor | None:
        if not (detail := self.models.detail(self.face)):
            return None
        features = self.models.features(latent)
        return remaining(*detail, features, None)[0].to("cpu", torch.float16)

    def pixels(self, name: str) -> Tensor:
        drawn = {"start": (), "original": self.steps[:-1], "focused": self.steps}
        if name in drawn:
            return draw_focused(
                self.models, self.face, settled(self.models, self.face, drawn[name])
            )
        return self.models.draw(self.latents[name], self.face)

    def small(self, name: str) -> Tensor:
        return from_pixels(self.pixels(name)[None])

    def patches(self) -> tuple[Patch, ...]:
        face, steps = self.request.face, tuple(self.request.steps)
        return everyones_patches(self.models, face, face.photo, steps) if face.photo else ()

    def changes(self, count: int) -> tuple[Change, ...]:
        face, steps = subject(self.models, self.request.face, tuple(self.request.steps[:count]))
        return changes_of(Surface(self.models, face), settled(self.models, face, steps))

    def measures(self) -> Measures:
        recogniser = self.models.identity.get()
        name = recogniser.name if recogniser else "unavailable"
        try:
            self.models.atlas()
        except MissingAtlasError as error:
            return Measures(None, name, str(error))
        before, *after = (embed_cached(self.models, self.small(n), recogniser) for n in PICTURES)
        scores = [scores_of(self.move.target, before, each) for each in after]
        return Measures(dict(zip(PICTURES[1:], scores, strict=True)), name)

    def unsuitable(self) -> str:
        people = people_of(self.request.face, self.request.steps[-1])
        faces = (alone(self.models, self.request.face, (), person)[0] for person in people)
        return " ".join(dict.fromkeys(filter(None, (unsuitable(self.models, f) for f in faces))))

    def caution(self, picture: str) -> str:
        models, face, step = self.models, self.face, self.steps[-1]
        if picture in ("baseline", "masked"):
            before, after = models.draw_small(self.latents["original"], face), self.small(picture)
            faults = list(faint(models, step, [self.move], before, after))
        else:
            faults = faults_of(
                Surface(models, face, face.photo if picture == "photo" else None), self.ready
            )
        messages = dict.fromkeys([step.reading.doubt, *(fault.message for fault in faults)])
        return " ".join(filter(None, messages))
