"""Labels the outer parts: seeds teach a probe, the probe prompts SAM, and SAM teaches the probe."""

from collections.abc import Sequence
from functools import cache, partial

import torch
from torch import Tensor

from ppe_core.builders.parser.probe import enlarged, fit_probe, probe_logits
from ppe_core.builders.parser.sam import OUTLINED, Sam
from ppe_core.builders.parser.seeds import TAGGED_PARTS, Tags
from ppe_core.builders.parser.stages import Stages, Tensors
from ppe_core.parts.classes import OUTER_PARTS

FIRST_ROUND = 192
# An outline that overlaps the probe's part by less is of something else.
MIN_OVERLAP = 0.4
# The most that each teacher adds to, or takes from, a part's logit.
PROBE_SAY, SAM_SAY, SEED_SAY = 5.0, 4.0, 2.5


def label_outer_parts(
    stages: Stages, pictures: Tensor, features: Tensor, allowed: Tensor, tags: Sequence[Tags]
) -> Tensor:
    """uint8 (N, SIZE, SIZE) indices of OUTER_PARTS."""
    sam = cache(Sam)

    def probe(name: str, targets: Tensor, linear: bool) -> Tensor:
        def fit() -> Tensors:
            fitted = fit_probe(stages, name, features[: len(targets)], targets, linear)
            return {"logits": probe_logits(fitted, features)}

        return stages.once(name, fit)["logits"]

    def outline(logits: Tensor, rows: slice) -> Tensors:
        found = [
            sam().outlines(pictures[i, None] / 127.5 - 1, _fused(logits[i], allowed[i], tags[i]))
            for i in range(rows.start, rows.stop)
        ]
        outlines, overlaps = map(torch.stack, zip(*found, strict=True))
        return {"outlines": outlines.half(), "overlaps": overlaps}

    def fuse(logits: Tensor, found: Tensors) -> Tensor:
        trusted = found["outlines"] * (found["overlaps"] > MIN_OVERLAP)[:, :, None, None]
        return torch.stack([_fused(*row) for row in zip(logits, allowed, tags, trusted)])  # noqa: B905

    logits = probe("Fitting the first probe", allowed, linear=True)
    found = stages.in_chunks("Outlining a sample", FIRST_ROUND, partial(outline, logits))
    logits = probe("Fitting the second probe", _one_hot(fuse(logits, found)), linear=False)
    found = stages.in_chunks("Outlining all faces", len(pictures), partial(outline, logits))
    logits = probe("Fitting the last probe", _one_hot(fuse(logits, found)), linear=False)
    return fuse(logits, found)


def _fused(logits: Tensor, allowed: Tensor, tags: Tags, outlines: Tensor | None = None) -> Tensor:
    scores = enlarged(logits.log_softmax(dim=0)).clamp(min=-PROBE_SAY) + SEED_SAY * allowed
    if outlines is not None:
        for outline, (name, parts) in zip(enlarged(outlines), OUTLINED.items(), strict=True):
            # SAM often outlines only one garment of several.
            floor = -1 if name == "clothes" else -SAM_SAY
            scores[[OUTER_PARTS.index(part) for part in parts]] += (2 * outline).clamp(
                floor, SAM_SAY
            )
    for tag, part in TAGGED_PARTS.items():
        if tags[tag] is False:
            scores[OUTER_PARTS.index(part)] = -torch.inf
    # Where every part has been pushed to the floor, a tie goes to the background.
    return scores.max(dim=0).indices.to(torch.uint8)


def _one_hot(labels: Tensor) -> Tensor:
    return labels[:, None] == torch.arange(len(OUTER_PARTS), dtype=torch.uint8)[:, None, None]
