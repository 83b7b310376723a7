"""Says when the picture that the user gets does not show what was asked."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move
from ppe_core.editing.steps import Step
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.parts.mattes import Matte
from ppe_core.prompts.grammar import describe

# A rise in cosine, for each unit of factor, below which an edit cannot be seen.
FAINT_GAIN = 0.002


def caution(
    models: Models, step: Step, moves: Sequence[Move], before: Tensor, after: Tensor
) -> str:
    """Empty if each move arrived, by its own measure or by CLIP on the 256 px pictures."""
    if step.region is not None and not any(step.region):
        return "The region is empty, so nothing changed in the focused picture."
    if step.factor < 1:
        return ""
    measured = [move.caution for move in moves if move.caution]
    return " ".join([*measured, _faint(models, step, moves, before, after)]).strip()


def _faint(models: Models, step: Step, moves: Sequence[Move], before: Tensor, after: Tensor) -> str:
    # A recipe measures the whole face, of which a painted region may show nothing.
    doubtful = step.region is not None or torch.equal(before, after)
    unmeasured = [move for move in moves if doubtful or not move.recipe]
    if not (mapped := [move for move in unmeasured if move.rows]):
        return ""
    shift = (models.embed(after) - models.embed(before))[0]
    least = FAINT_GAIN * min(step.factor, DEFAULT_FACTOR)
    faint = [describe(m.target.prompt) for m in mapped if shift @ m.target.embedding < least]
    if not faint:
        return ""
    what = "the prompt" if len(moves) == 1 else " or ".join(f"“{prompt}”" for prompt in faint)
    more = "more layers" if step.region is None else "more layers or another region"
    return (
        f"CLIP sees little of {what} in this edit: the face may have it already, or need {more}, "
        "or the generator may not be able to draw it here."
    )


def missing_parts(step: Step, mattes: Mapping[str, Matte]) -> str:
    """Empty if every part that was to be coloured is in the picture."""
    missing = [part for part, matte in mattes.items() if not matte.found]
    if not missing:
        return ""
    where = "" if step.region is None else " in the region"
    return f"Found no {' or '.join(missing)} to colour{where}: it may be covered, or too small."
