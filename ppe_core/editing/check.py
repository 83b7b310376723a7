"""Says when CLIP sees nothing of a change that no measure of our own can check."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from ppe_core.editing.faults import STRONGER, Fault
from ppe_core.editing.models import Models
from ppe_core.editing.moves import Move
from ppe_core.editing.steps import Step
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.prompts.grammar import describe

# A rise in cosine, for each unit of factor, below which an edit cannot be seen.
FAINT_GAIN = 0.002


def faint(
    models: Models, step: Step, moves: Sequence[Move], before: Tensor, after: Tensor
) -> Iterator[Fault]:
    """For two 256 px pictures."""
    # A recipe measures the whole face, of which a painted region may show nothing.
    doubtful = step.region is not None or torch.equal(before, after)
    mapped = [move for move in moves if move.rows and (doubtful or not move.recipe)]
    if step.factor < 1 or not mapped:
        return
    shift = (models.embed(after) - models.embed(before))[0]
    least = FAINT_GAIN * min(step.factor, DEFAULT_FACTOR)
    if unseen := [describe(m.target.prompt) for m in mapped if shift @ m.target.embedding < least]:
        what = "the prompt" if len(moves) == 1 else " or ".join(f"“{each}”" for each in unseen)
        more = "more layers" if step.region is None else "more layers or another region"
        yield Fault(
            f"CLIP sees little of {what} in this edit: the face may have it already, or need "
            f"{more}, or the generator may not be able to draw it here.",
            STRONGER,
        )
