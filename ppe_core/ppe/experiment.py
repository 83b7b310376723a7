"""Sets up a comparison for a prompt: picks the faces, runs each way of editing, keeps examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from PIL import Image
from torch import Tensor

from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.layers import describe_layers
from ppe_core.limits import MAX_EVALUATED_FACES
from ppe_core.pictures import Picture, from_pixels
from ppe_core.ppe.comparison import Bench, Method
from ppe_core.ppe.evaluate import MIN_EFFECT
from ppe_core.progress import Progress

if TYPE_CHECKING:
    from ppe_core.editor import Editor, MapperChoice
    from ppe_core.edits import Edit

# How many faces are looked at for each one wanted, before giving up on a filter.
SEARCH_DEPTH = 10
EXAMPLE_SIZE = 384
_SEXES = {"men": "a photo of a man", "women": "a photo of a woman"}
_CHILDREN = ("a photo of a little boy", "a photo of a little girl", "a photo of a baby")


@dataclass(frozen=True)
class Way:
    """One way of editing: which of an edit's pictures, with which layers and mapper."""

    picture: str
    layers: str = "auto"
    mapper: "MapperChoice" = None


@dataclass(frozen=True)
class Evaluation:
    results: dict[str, Any]
    """What `ppe evaluate` writes as JSON."""
    examples: dict[str, dict[str, Image.Image]]
    """For the first of the "men" and of the "women": the original and each way's picture."""


def classified(editor: "Editor", faces: Sequence[Face], only: str | None) -> Iterator[Face]:
    """The faces that CLIP takes for "men" or for "women"; with None, all of them."""
    if only is None:
        yield from faces
        return
    if only not in _SEXES:
        raise InputError("Faces can be limited to 'men' or to 'women'.")
    labels = [_SEXES[only], *(text for sex, text in _SEXES.items() if sex != only), *_CHILDREN]
    texts = editor.clip.embed_texts(labels)
    for face in faces:
        picture = editor.generator.preview(editor.checked(face).latent[None])
        if (editor.clip.embed_images(picture).cpu() @ texts.T).argmax() == 0:
            yield face


def choose_faces(
    editor: "Editor", pool: Sequence[Face], count: int, only: str | None, progress: Progress
) -> list[Face]:
    if not 2 <= count <= MAX_EVALUATED_FACES:
        raise InputError(f"An evaluation takes 2 to {MAX_EVALUATED_FACES:,} faces, not {count}.")
    faces: list[Face] = []
    for face in islice(classified(editor, pool[: count * SEARCH_DEPTH], only), count):
        faces.append(face)
        progress("Choosing faces", len(faces), count)
    if len(faces) < 2:
        raise InputError("Fewer than two of these faces fit. Give more faces, or drop the filter.")
    return faces


def run_experiment(
    editor: "Editor",
    prompt: str,
    faces: Sequence[Face],
    ways: Mapping[str, Way],
    factor: float,
    progress: Progress,
) -> dict[str, Any]:
    """Each way at `factor`, then at the factor where it gains as much as the weakest did."""
    first = {name: _edit(editor, prompt, way, faces[0], factor) for name, way in ways.items()}
    target = next(iter(first.values())).target
    yardstick, originals = target.yardstick, []
    for face in faces:
        originals.append(editor.darkroom.picture(editor.checked(face).latent).sight)
        progress("Drawing the originals", len(originals), len(faces))
    bench = Bench(originals, editor.darkroom.see, yardstick)
    methods = {name: as_method(editor, prompt, way, faces) for name, way in ways.items()}

    def named(name: str) -> Progress:
        return lambda task, done, total: progress(f"{name}, {task}", done, total)

    same_factor = {n: bench.run(method, factor, None, named(n)) for n, method in methods.items()}
    gain = min(trial.gain for trial in same_factor.values())
    same_effect = None
    if gain > MIN_EFFECT * float(yardstick.ranges[0]):
        same_effect = {
            name: bench.at_gain(methods[name], gain, trial, named(name)).summary()
            for name, trial in same_factor.items()
        }
    recogniser = originals[0].recogniser
    return {
        **editor.darkroom.provenance,
        "prompt": next(iter(first.values())).prompt,
        "faces": [face.name for face in faces],
        "anchors": target.anchor_names,
        "recogniser": recogniser.name if recogniser else "unavailable",
        "ways": {
            name: {
                "picture": ways[name].picture,
                "mapper": edit.mapper,
                "layers": "all" if ways[name].picture == "baseline" else describe_layers(edit.rows),
            }
            for name, edit in first.items()
        },
        "equal_factor": {name: trial.summary() for name, trial in same_factor.items()},
        "equal_effect": same_effect,
    }


def as_method(editor: "Editor", prompt: str, way: Way, faces: Sequence[Face]) -> Method:
    def method(index: int, factor: float) -> tuple[Tensor, Tensor]:
        picture = _picture(editor, prompt, way, faces[index], factor)
        return picture.latent - faces[index].latent, from_pixels(picture.pixels[None])

    return method


def draw_examples(
    editor: "Editor", prompt: str, pool: Sequence[Face], ways: Mapping[str, Way], factor: float
) -> dict[str, dict[str, Image.Image]]:
    examples = {}
    for sex in _SEXES:
        for face in islice(classified(editor, pool[: 3 * SEARCH_DEPTH], sex), 1):
            picture = partial(_picture, editor, prompt, face=face, factor=factor)
            images = {
                n: picture(way).image for n, way in {"original": Way("original"), **ways}.items()
            }
            examples[sex] = {n: im.resize((EXAMPLE_SIZE, EXAMPLE_SIZE)) for n, im in images.items()}
    return examples


def _edit(editor: "Editor", prompt: str, way: Way, face: Face, factor: float) -> "Edit":
    return editor.edit(face, prompt, factor=factor, layers=way.layers, mapper=way.mapper)


def _picture(editor: "Editor", prompt: str, way: Way, face: Face, factor: float) -> Picture:
    return _edit(editor, prompt, way, face, factor).pictures[way.picture]
