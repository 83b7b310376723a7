"""Repeats the paper's experiment, bangs on men, and writes docs/paper.md.

python -m benchmarks.paper [--generator G] [--latents FILE] [--mapper FILE] [--identity I]
"""

import argparse
from pathlib import Path
from typing import Any

import torch

from app import report
from app.terminal import progress_bars
from benchmarks.rivals import trained
from benchmarks.sheets import save_sheet
from benchmarks.timing import table
from ppe_core import Editor, Faces
from ppe_core.files.writing import write_file
from ppe_core.limits import MAX_SEED
from ppe_core.ppe.evaluate import estimate, mean
from ppe_core.ppe.experiment import Method, choose_faces, run_experiment

STEPS = 500
PROMPT = "with bangs"
PAPER = {"l1": (0.152, 0.041), "l2": (23.10, 13.20)}
DENSE, SOFT, MASKED = "PPE, L2", "PPE, L1", "PPE, masked"
SHEET_FACES = 8

_PAGE = """\
# The paper's experiment

`python -m benchmarks.paper` writes this page. The paper, *Training-Free Disentangled Text-Guided
Image Editing via Sparse Latent Constraints*, adds bangs to men at factor 3 with PPE's mapper, and
then locks every row but 4–7.

Here the faces are {count} men as CLIP classifies them, from {source}, drawn by {generator}.
{mappers} Identity is measured by {recogniser}. Brackets give 95% intervals over the faces.

## Table III

The paper's generator, faces and mapper scale may all differ from these, so compare the ratios.

{table_three}

## Which claims hold

A difference counts when its 95% interval, paired by face, leaves out zero.

{claims}

Zeroing 14 rows must lower both norms, and it weakens the edit too. Only the rows at equal effect
say anything about the picture.

## The four methods

StyleCLIP is the same training with no entanglement loss. When the identity term is off too, little
holds the face in place, so it fares worse than a published StyleCLIP mapper would.

Gain and drift are measured by the CLIP
that the mappers were trained against, and drift on the anchors that PPE's loss holds still:
{anchors}.

{equal_factor}

{equal_effect}

![The first men at factor 3, by each method]({sheet})

## The true setup

With StyleGAN2 config-f, the CelebA-HQ latents, ArcFace and PPE's published mapper:

```sh
python -m benchmarks.paper --generator stylegan2 --latents celeba-hq --identity arcface \\
    --mapper weights/mapper_bangs.pdparams
```

[Models](models.md) says where each file comes from.
"""


def _table_three(trials: dict[str, Any]) -> str:
    rows = []
    for key, paper in PAPER.items():
        ours = tuple(trials[method][key]["value"] for method in (DENSE, MASKED))
        cells = [(f"{a:.3g}", f"{b:.3g}", f"**{b / a:.2f}**") for a, b in (paper, ours)]
        rows.append([report.MEASURES[key], *cells[0], *cells[1]])
    columns = [
        f"{who} {what}" for who in ("Paper's", "Our") for what in ("baseline", "masked", "ratio")
    ]
    return table(["", *columns], rows)


def _claim(
    text: str, trials: dict[str, Any] | None, key: str, method: str, other: str = DENSE
) -> list[str]:
    """The claim is that `method` is lower than `other` in `key`."""
    if not trials or not trials[method][key]:
        return [text, "not measured", ""]
    lower, higher = (torch.tensor(trials[name]["per_face"][key]) for name in (method, other))
    gap = estimate(mean, lower - higher)
    verdict = "does not hold: no clear difference"
    if gap.high is not None and gap.high < 0:
        verdict = "holds"
    elif gap.low is not None and gap.low > 0:
        verdict = "does not hold: the opposite"
    return [text, f"**{verdict}**", f"{lower.mean() / higher.mean():.2f}"]


def _claims(results: dict[str, Any]) -> str:
    factor, effect = results["equal_factor"], results["equal_effect"]
    keeps = factor[MASKED]["gain"]["value"] / factor[DENSE]["gain"]["value"]
    adds = "holds" if factor[MASKED]["gain"]["low"] > 0 else "does not hold"
    rows = [
        _claim("The mask lowers L1", factor, "l1", MASKED),
        _claim("The mask lowers L2", factor, "l2", MASKED),
        ["Rows 4–7 alone still add bangs", f"**{adds}**", f"{keeps:.2f} of the gain"],
        _claim("The mask lowers drift, at equal factor", factor, "drift", MASKED),
        _claim("The mask protects identity, at equal factor", factor, "identity", MASKED),
        _claim("The mask lowers drift, at equal effect", effect, "drift", MASKED),
        _claim("The mask protects identity, at equal effect", effect, "identity", MASKED),
        _claim("L1 drifts less than L2, at equal effect", effect, "drift", SOFT),
        _claim("The mask drifts less than L1, at equal effect", effect, "drift", MASKED, SOFT),
        _claim(
            "PPE drifts less than StyleCLIP, at equal effect", effect, "drift", DENSE, "StyleCLIP"
        ),
    ]
    return table(["Claim", "Here", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator", default="mobile")
    parser.add_argument("--latents")
    parser.add_argument("--mapper", type=Path, help="stands in for our own L2 mapper")
    parser.add_argument("--identity", default="dlib")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--out", type=Path, default=Path("docs/paper.md"))
    arguments = parser.parse_args()
    with progress_bars() as progress:
        editor = Editor.load(arguments.generator, identity=arguments.identity, progress=progress)
        pool = Faces("the seeds from 0 up", range(MAX_SEED), editor.sample)
        pool = editor.read_faces(arguments.latents) if arguments.latents else pool
        dense = arguments.mapper or trained(editor, "bangs", STEPS, progress)
        plain = trained(editor, "bangs", STEPS, progress, entanglement=0)
        soft = trained(editor, "bangs", STEPS, progress, "l1")
        methods = {
            name: Method("baseline", editor.step(PROMPT, layers="all", mapper=mapper))
            for name, mapper in {"StyleCLIP": plain, DENSE: dense, SOFT: soft}.items()
        }
        methods[MASKED] = Method("masked", editor.step(PROMPT, layers="medium", mapper=dense))
        faces = choose_faces(editor.models, pool, arguments.count, "men", progress)
        results = run_experiment(editor.models, faces, methods, progress)

    sheet, shown = Path("images", f"{arguments.out.stem}.jpg"), faces[:SHEET_FACES]
    rows = {"original": [editor.render(face) for face in shown]}
    for name, method in methods.items():
        rows[name] = [method.draw(editor.models, face).image for face in shown]
    save_sheet(rows, arguments.out.parent / sheet)

    identity_term = "on" if results["recogniser"] == "ArcFace" else "off"
    mappers = (
        f"The mappers were trained for {STEPS} steps each, with the identity term {identity_term}."
    )
    if arguments.mapper:
        mappers += f" The L2 mapper is instead {arguments.mapper.name}."
    tables = {
        condition: table(*report.table(results, condition))
        if results[condition]
        else report.NO_EQUAL_EFFECT
        for condition in report.CONDITIONS
    }
    page = _PAGE.format(
        count=len(faces),
        source=pool.name,
        generator=results["generator"],
        mappers=mappers,
        recogniser=results["recogniser"],
        anchors=", ".join(results["anchors"]),
        table_three=_table_three(results["equal_factor"]),
        claims=_claims(results),
        sheet=sheet.as_posix(),
        **tables,
    )
    write_file(arguments.out, page.encode())


if __name__ == "__main__":
    main()
