"""The focused edit against trained PPE mappers, at equal gain by an independent judge.

python -m benchmarks.leakage [--steps]

The gain is half of what the trained mapper reaches at factor 3. With --steps, the instant
mapper's own pictures are measured too, to show what each addition brings.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from app.terminal import progress_bars
from benchmarks.judges import Judges
from benchmarks.rivals import trained
from benchmarks.timing import table
from ppe_core import Editor, Face
from ppe_core.editing.scores import Embeddings
from ppe_core.files.mapper_checkpoint import read_mapper
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.ppe.comparison import Comparison
from ppe_core.ppe.experiment import Method


@dataclass(frozen=True)
class Case:
    prompt: str
    category: str
    box: tuple[float, float, float, float]
    """Top, bottom, left and right, as shares of the picture."""
    box_is_feature: bool = True

    def away(self, size: int) -> Tensor:
        """The pixels that the prompt gives no reason to change."""
        top, bottom, left, right = (round(edge * size) for edge in self.box)
        inside = torch.zeros(size, size, dtype=torch.bool)
        inside[top:bottom, left:right] = True
        return ~inside if self.box_is_feature else inside


CASES = (
    Case("bangs", "forehead hair", (0, 0.5, 0.1, 0.9)),
    # Hair can be anywhere but over the middle of the face.
    Case("blond hair", "hair colour", (0.44, 0.86, 0.33, 0.67), box_is_feature=False),
    Case("glasses", "eyewear", (0.37, 0.62, 0.15, 0.85)),
    Case("beard", "facial hair", (0.53, 1, 0.18, 0.82)),
    Case("smile", "expression", (0.55, 0.97, 0.22, 0.78)),
    Case("lipstick", "makeup", (0.65, 0.85, 0.33, 0.67)),
)
RIVAL, OURS = "trained PPE, all rows", "focused, as by default"
RIVAL_STEPS = 1000
MEASURES = ("drift", "pixels away", "dlib")


def measure(
    judges: Judges, faces: Sequence[Face], case: Case, methods: dict[str, Method]
) -> dict[str, dict[str, float]]:
    originals = torch.cat([judges.original(face) for face in faces])
    seen = [judges.embed_original(face) for face in faces]
    embeddings = [Embeddings(clip, None, None) for clip, _ in seen]
    identities = torch.cat([identity for _, identity in seen])
    comparison = Comparison(embeddings, judges.embed, judges.scorer(case.prompt, case.category))
    wanted, results = None, {}
    for name, method in methods.items():
        edit = method.on(judges.editor.models, faces)
        usual = comparison.run(edit, DEFAULT_FACTOR)
        wanted = wanted or usual.gain / 2
        trial = comparison.at_gain(edit, wanted, usual)
        pictures = torch.cat([edit(index, trial.factor)[1] for index in range(len(faces))])
        levels = 127.5 * (pictures - originals).abs()
        results[name] = {
            "factor": trial.factor,
            "gain": trial.gain,
            "drift": float(trial.scores.drift.mean()),
            "pixels away": float(levels[..., case.away(levels.shape[-1])].mean()),
            "dlib": float(judges.dlib.distance(identities, judges.dlib.embed(pictures)).mean()),
        }
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", action="store_true")
    arguments = parser.parse_args()
    judges = Judges(Editor.load(identity="none"))
    faces, ratios = judges.adults(), []
    for case in CASES:
        with progress_bars() as progress:
            rival = trained(judges.editor, case.prompt, RIVAL_STEPS, progress)
        instant = judges.editor.step(case.prompt, mapper="instant")
        methods = {RIVAL: Method("baseline", judges.editor.step(case.prompt, mapper=rival))}
        if arguments.steps:
            methods["instant, all rows"] = Method("baseline", instant)
            methods["instant, automatic layers"] = Method("masked", instant)
            methods["instant, automatic layers, region lock"] = Method("focused", instant)
        methods[OURS] = Method("focused", judges.editor.step(case.prompt))
        results = measure(judges, faces, case, methods)
        rows = [[name, *(f"{v:.3f}" for v in values.values())] for name, values in results.items()]
        print(
            f"\n{read_mapper(rival).summary}\n{table([case.prompt, *results[RIVAL]], rows)}",
            flush=True,
        )
        ratios.append({n: [r[m] / results[RIVAL][m] for m in MEASURES] for n, r in results.items()})

    per_prompt = [
        [c.prompt, *(f"{x:.2f}" for x in r[OURS])] for c, r in zip(CASES, ratios, strict=True)
    ]
    print(f"\n{table(['Focused over trained', *MEASURES], per_prompt)}")
    means = {name: torch.tensor([r[name] for r in ratios]).mean(dim=0) for name in ratios[0]}
    rows = [[name, *(f"{x:.2f}" for x in values)] for name, values in means.items()]
    print(f"\n{table(['Mean ratio', *MEASURES], rows)}")


if __name__ == "__main__":
    main()
