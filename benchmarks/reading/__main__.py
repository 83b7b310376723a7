"""Prints each prompt, what its writer meant, and what the editor would do, for a labeller.

python -m benchmarks.reading [SET]

A set is a file here, with a kind, a prompt and its meaning on each line. One that was looked at
while the grammar changed is a development set from then on.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from skimage import color

from ppe_core import Editor, InputError, Step
from ppe_core.editing.ways import Ways, require_drawable, ways_of
from ppe_core.prompts.colours import Colouring
from ppe_core.prompts.hairstyles import Hairstyle
from ppe_core.prompts.people import split_people
from ppe_core.prompts.rewriting import normalise

LEGEND = """\
Shapes: a positive amount is more, wider, longer, higher, to the viewer's right, or (nod, gaze
down) downwards. Hair length: 0 bald, 1 short, 3 to the chin, 3.35 to the shoulders, 4 long. "By the
general mapper" draws whatever the quoted words say.
"""
_DEGREES = ("", " (strong)", " (slight)")


def reading(editor: Editor, prompt: str) -> str:
    try:
        parts = split_people(normalise(prompt))
        steps = [(who, Step(words)) for who, words in parts]
        return " || ".join(
            f"on {'all but ' * who.excepted}{who.words}: {_step(editor, step)}"
            if who
            else _step(editor, step)
            for who, step in steps
        )
    except InputError as error:
        return f"no picture, and the message: {error}"


def _step(editor: Editor, step: Step) -> str:
    require_drawable(step)
    known = editor.models.target(step.prompt).about_faces.prompt
    said = [
        ", ".join(_ways(ways)) or f"“{term}” by the general mapper"
        if term in known
        else f"message: left out “{term}”"
        for term, ways in ways_of(step, True).items()
    ]
    doubt = [f"message: {step.reading.doubt}"] * bool(step.reading.doubt)
    return "; ".join([*said, *map(str, step.reading.kept), *doubt])


def _ways(ways: Ways) -> Iterator[str]:
    if (attribute := ways.attribute) and not (ways.worn and attribute.sign < 0):
        years = f" by about {attribute.years} years" if attribute.years else ""
        how = "add or increase" if attribute.sign > 0 else "remove or reduce"
        yield f"{how} {attribute.name}{years}{_DEGREES[attribute.degree]}"
    if ways.hairstyle:
        yield from _hair(ways.hairstyle)
    if ways.colouring:
        yield _colour(ways.colouring)
    if worn := ways.worn:
        tint = f" in {_hex(np.array(worn.colour))}" if worn.colour else ""
        yield f"draw {' '.join(sorted(worn.kinds))}{tint}{_DEGREES[worn.degree]}"
    yield from (f"{shape.name} {shape.amount:+.1f}" for shape in ways.shapes)
    if ways.unmet:
        yield f"message: cannot choose “{' '.join(ways.unmet)}”"


def _hair(style: Hairstyle) -> Iterator[str]:
    if style.hat:
        tint = f" in {_hex(color.lab2rgb(style.hat_colour))}" if style.hat_colour else ""
        yield f"put on {style.text}{tint}" if style.hat > 0 else "take off the hat"
    elif style.text:
        yield f"style: {style.text}" + (
            "" if style.length is None else f" of length {style.length}"
        )
    yield from [("", "longer", "shorter")[style.longer]] * bool(style.longer)
    yield from [("", "with bangs", "no bangs")[style.bangs]] * bool(style.bangs)
    yield from [f"message: the {style.unseen} itself cannot be drawn"] * bool(style.unseen)


def _colour(colouring: Colouring) -> str:
    if colouring.colour:
        to = _hex(color.lab2rgb(colouring.colour))
    elif colouring.lighter:
        to = f"{'lighter' if colouring.lighter > 0 else 'darker'} x{abs(colouring.lighter)}"
    else:
        to = "its natural colour, if grey or painted" if colouring.natural else "a blush"
    return f"colour {colouring.part} {to}" + " (slight)" * (colouring.amount < 0.7)


def _hex(rgb: np.ndarray) -> str:
    return "#" + (255 * rgb).round().astype(np.uint8).tobytes().hex()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="0.3.0")
    path = Path(__file__).with_name(f"{parser.parse_args().set}.tsv")
    editor = Editor.load(identity="none")
    print(LEGEND)
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        for number, (_, prompt, meaning) in enumerate(rows, 1):
            print(f"{number}. {prompt}\n   meant: {meaning}\n   read: {reading(editor, prompt)}")


if __name__ == "__main__":
    main()
