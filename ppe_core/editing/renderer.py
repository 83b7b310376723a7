"""The one way from a request to a result."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ppe_core.editing.animation import animate
from ppe_core.editing.check import caution, missing_parts
from ppe_core.editing.colouring import Surface, cells_of, draw_focused
from ppe_core.editing.drawing import patched
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move
from ppe_core.editing.people import alone, everyones_patches, subject
from ppe_core.editing.planning import colourings, has_recipe, masked_latent, step_moves, whole_move
from ppe_core.editing.regions import last_step
from ppe_core.editing.result import RECOLOURING, Change, Measures, Picture, Result
from ppe_core.editing.scores import embed_cached, scores_of
from ppe_core.editing.steps import OUTPUTS, PICTURES, Request, Steps, people_of
from ppe_core.editing.suitability import unsuitable
from ppe_core.errors import MissingAtlasError
from ppe_core.faces import Face
from ppe_core.layers import apply_edit
from ppe_core.networks.generators.base import from_pixels
from ppe_core.networks.generators.spaces import FFHQ
from ppe_core.parts.mattes import CLASSES
from ppe_core.parts.zones import ZONES
from ppe_core.photos.detail import remaining
from ppe_core.photos.patches import Patch
from ppe_core.prompts.colours import read_colouring
from ppe_core.prompts.grammar import describe

# The caution is about the first of these that a request asks for.
_CHECKED = ("photo", "focused", "masked", "baseline")


def render(models: Models, request: Request) -> Result:
    models.checked(request.face)
    for step in request.steps:
        people_of(request.face, step)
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
    by_measure = steps[-1].automatic and models.space == FFHQ
    return Result(
        request,
        models.provenance,
        describe(move.target.prompt),
        tuple(term.phrase for term in steps[-1].terms if term not in move.target.prompt),
        tuple(dict.fromkeys(each.part for each in colourings(steps[-1]).values())),
        tuple(str(t) for t in steps[-1].terms if by_measure and has_recipe(t)),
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
        latents = self.latents | {"start": self.face.latent, "focused": self.latents["masked"]}
        return Picture(latents[name].clone(), self.pixels(name), self.detail(latents[name]))

    def detail(self, latent: Tensor) -> Tensor | None:
        if not (detail := self.models.detail(self.face)):
            return None
        features = self.models.features(latent)
        return remaining(*detail, features, None)[0].to("cpu", torch.float16)

    def pixels(self, name: str) -> Tensor:
        drawn = {"start": (), "original": self.steps[:-1], "focused": self.steps}
        if name in drawn:
            return draw_focused(self.models, self.face, drawn[name])
        return self.models.draw(self.latents[name], self.face)

    def small(self, name: str) -> Tensor:
        return from_pixels(self.pixels(name)[None])

    def patches(self) -> tuple[Patch, ...]:
        face, steps = self.request.face, tuple(self.request.steps)
        return everyones_patches(self.models, face, face.photo, steps) if face.photo else ()

    def changes(self, count: int) -> tuple[Change, ...]:
        models = self.models
        face, steps = subject(models, self.request.face, tuple(self.request.steps[:count]))
        changes = [
            Change(
                describe(m.move.target.prompt),
                m.move.mapper,
                m.move.rows,
                m.parts,
                m.region.clone(),
            )
            for m in last_step(models, face, steps)
        ]
        for term, colouring in colourings(steps[-1]).items():
            matte = Surface(models, face).coloured(steps)[-1].mattes[term]
            part = CLASSES.get(colouring.part, ("",))[0]
            zone = next((name for name, parts in ZONES.items() if part in parts), colouring.part)
            changes.append(
                Change(str(term), RECOLOURING, (), (zone,), cells_of(matte, models.generator.size))
            )
        return tuple(sorted(changes, key=lambda change: change.prompt.removeprefix("no ")))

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
        models, face, steps = self.models, self.face, self.steps
        if picture in ("baseline", "masked"):
            before, after = models.draw_small(self.latents["original"], face), self.small(picture)
            return caution(models, steps[-1], [self.move], before, after)
        photo = face.photo if picture == "photo" else None
        surface, missing = Surface(models, face, photo), ""
        if colours := colourings(steps[-1]):
            mattes = surface.coloured(steps)[-1].mattes
            missing = missing_parts(
                steps[-1],
                {colours[t].part: m for t, m in mattes.items() if read_colouring(t.phrase)},
            )
        if not (moves := step_moves(models, face, steps)):
            return missing
        if photo:
            before, after = (
                patched(photo, surface.patches(s)).crop[0] for s in (steps[:-1], steps)
            )
        else:
            before, after = self.small("original"), self.small("focused")
        return f"{missing} {caution(models, steps[-1], moves, before, after)}".strip()
