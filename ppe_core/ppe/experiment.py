"""Sets up a comparison for a prompt: picks the faces, runs each method, keeps examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from PIL import Image
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.editing.planning import target_of
from ppe_core.editing.renderer import render
from ppe_core.editing.result import Picture
from ppe_core.editing.scores import MIN_EFFECT, Scorer, embed
from ppe_core.editing.steps import PICTURES, Request, Step
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.layers import describe_layers
from ppe_core.limits import MAX_EVALUATED_FACES
from ppe_core.networks.generators.base import from_pixels
from ppe_core.ppe.comparison import Comparison, EditFunction
from ppe_core.progress import Progress

# How many faces are looked at for each one wanted, before giving up on a filter.
SEARCH_DEPTH = 10
EXAMPLE_SIZE = 384
_SEXES = {"men": "a photo of a man", "women": "a photo of a woman"}
_CHILDREN = ("a photo of a little boy", "a photo of a little girl", "a photo of a baby")


@dataclass(frozen=True)
class Method:
    """One method of editing: a step, and which of its pictures counts."""

    picture: str
    step: Step

    def draw(self, models: Models, face: Face, factor: float | None = None) -> Picture:
        step = self.step if factor is None else replace(self.step, factor=factor)
        return render(models, Request(face, [step], [self.picture])).output(self.picture)

    def on(self, models: Models, faces: Sequence[Face]) -> EditFunction:
        def edit(index: int, factor: float) -> tuple[Tensor, Tensor]:
            picture = self.draw(models, faces[index], factor)
            return picture.latent - faces[index].latent, from_pixels(picture.pixels[None])

        return edit


@dataclass(frozen=True)
class Evaluation:
    results: dict[str, Any]
    """What `ppe evaluate` writes as JSON."""
    examples: dict[str, dict[str, Image.Image]]
    """For the first of the "men" and of the "women": the original and each method's picture."""


def evaluate(
    models: Models,
    step: Step,
    pool: Sequence[Face],
    count: int,
    only: str | None,
    progress: Progress,
) -> Evaluation:
    """The step's baseline, masked and focused pictures, on `count` faces of the pool."""
    methods = {name: Method(name, step) for name in PICTURES}
    edited = {name: methods[name] for name in PICTURES[1:]}
    faces = choose_faces(models, pool, count, only, progress)
    return Evaluation(
        run_experiment(models, faces, edited, progress), _examples(models, pool, methods)
    )


def classified(models: Models, faces: Sequence[Face], only: str | None) -> Iterator[Face]:
    """The faces that CLIP takes for "men" or for "women"; with None, all of them."""
    if only is None:
        yield from faces
        return
    if only not in _SEXES:
        raise InputError("Faces can be limited to 'men' or to 'women'.")
    labels = [_SEXES[only], *(text for sex, text in _SEXES.items() if sex != only), *_CHILDREN]
    texts = models.clip.embed_texts(labels)
    for face in faces:
        picture = models.generator.preview(models.checked(face).latent[None])
        if (models.clip.embed_images(picture).cpu() @ texts.T).argmax() == 0:
            yield face


def choose_faces(
    models: Models, pool: Sequence[Face], count: int, only: str | None, progress: Progress
) -> list[Face]:
    if not 2 <= count <= MAX_EVALUATED_FACES:
        raise InputError(f"An evaluation takes 2 to {MAX_EVALUATED_FACES:,} faces, not {count}.")
    faces: list[Face] = []
    for face in islice(classified(models, pool[: count * SEARCH_DEPTH], only), count):
        faces.append(face)
        progress("Choosing faces", len(faces), count)
    if len(faces) < 2:
        raise InputError("Fewer than two of these faces fit. Give more faces, or drop the filter.")
    return faces


def run_experiment(
    models: Models, faces: Sequence[Face], methods: Mapping[str, Method], progress: Progress
) -> dict[str, Any]:
    """Each method at its step's factor, then at that where it gains as much as the weakest did."""
    first = {n: render(models, Request(faces[0], [m.step], ())) for n, m in methods.items()}
    target, recogniser = target_of(models, next(iter(methods.values())).step), models.identity.get()
    embed_images, originals = partial(embed, clip=models.clip, recogniser=recogniser), []
    for face in faces:
        originals.append(embed_images(models.draw_small(models.checked(face).latent, face)))
        progress("Drawing the originals", len(originals), len(faces))
    comparison = Comparison(originals, embed_images, Scorer.of(target))

    def named(name: str) -> Progress:
        return lambda task, done, total: progress(f"{name}, {task}", done, total)

    same_factor = {
        name: comparison.run(method.on(models, faces), method.step.factor, None, named(name))
        for name, method in methods.items()
    }
    gain = min(trial.gain for trial in same_factor.values())
    same_effect = None
    if gain > MIN_EFFECT * float(comparison.scorer.ranges[0]):
        same_effect = {
            name: comparison.at_gain(
                methods[name].on(models, faces), gain, trial, named(name)
            ).summary()
            for name, trial in same_factor.items()
        }
    return {
        **models.provenance,
        "prompt": next(iter(first.values())).prompt,
        "faces": [face.name for face in faces],
        "anchors": target.anchor_names,
        "recogniser": recogniser.name if recogniser else "unavailable",
        "ways": {
            name: {
                "picture": (picture := methods[name].picture),
                "mapper": result.mapper,
                "layers": "all" if picture == "baseline" else describe_layers(result.rows),
            }
            for name, result in first.items()
        },
        "equal_factor": {name: trial.summary() for name, trial in same_factor.items()},
        "equal_effect": same_effect,
    }


def _examples(
    models: Models, pool: Sequence[Face], methods: Mapping[str, Method]
) -> dict[str, dict[str, Image.Image]]:
    size = EXAMPLE_SIZE, EXAMPLE_SIZE
    return {
        sex: {
            name: method.draw(models, face).image.resize(size) for name, method in methods.items()
        }
        for sex in _SEXES
        for face in islice(classified(models, pool[: 3 * SEARCH_DEPTH], sex), 1)
    }
