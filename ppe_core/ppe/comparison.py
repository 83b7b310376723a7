"""The paper's experiment: several methods, over many faces, at equal factor and effect."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from ppe_core.editing.scores import Embeddings, Scorer, Scores, indicator
from ppe_core.layers import GROUPS, MAX_FACTOR, change_per_row, l1_norm, l2_norm
from ppe_core.ppe.evaluate import estimate, mean
from ppe_core.progress import Progress, silent

BATCH = 8
PILOT_FACES = 16
SEARCH_ROUNDS = 5
GAIN_TOLERANCE = 0.04

EditFunction = Callable[[int, float], tuple[Tensor, Tensor]]
"""From a face's index and a factor, the (18, 512) change and the (1, 3, 256, 256) picture."""


@dataclass(frozen=True)
class Trial:
    """One method at one factor, over the faces."""

    factor: float
    changes: Tensor
    scores: Scores

    @property
    def gain(self) -> float:
        return float(self.scores.gain.mean())

    def per_face(self) -> dict[str, Tensor]:
        per_row = change_per_row(self.changes)
        columns = {
            "l1": l1_norm(self.changes),
            "l2": l2_norm(self.changes),
            **{name: per_row[:, rows].mean(dim=1) for name, rows in GROUPS.items()},
            "gain": self.scores.gain,
            "drift": self.scores.drift,
        }
        identity = self.scores.identity
        return columns if identity is None else columns | {"identity": identity}

    def summary(self) -> dict[str, Any]:
        columns = self.per_face()
        estimates = {name: estimate(mean, values) for name, values in columns.items()}
        estimates["indicator"] = estimate(indicator, self.scores.drift, self.scores.effect)
        return {
            "factor": self.factor,
            "identity": None,
            **{name: asdict(value) for name, value in estimates.items()},
            "per_face": {name: values.tolist() for name, values in columns.items()},
        }


@dataclass(frozen=True)
class Comparison:
    """The faces as they were, and what to measure their edits with."""

    originals: Sequence[Embeddings]
    embed: Callable[[Tensor], Embeddings]
    scorer: Scorer

    def run(
        self,
        method: EditFunction,
        factor: float,
        count: int | None = None,
        progress: Progress = silent,
    ) -> Trial:
        """On the first `count` faces, or on all."""
        indices = range(len(self.originals))[:count]
        changes: list[Tensor] = []
        scores = []
        for start in range(0, len(indices), BATCH):
            batch = indices[start : start + BATCH]
            change, pictures = zip(*(method(index, factor) for index in batch), strict=True)
            before = Embeddings.join([self.originals[index] for index in batch])
            changes += change
            scores.append(self.scorer.score(before, self.embed(torch.cat(pictures))))
            progress(f"factor {factor:.2f}", batch.stop, len(indices))
        return Trial(factor, torch.stack(changes), Scores.join(scores))

    def at_gain(
        self, method: EditFunction, gain: float, known: Trial, progress: Progress = silent
    ) -> Trial:
        """The method at the factor where its mean gain is `gain`, or as near as it gets."""
        if _near(known.gain, gain):
            return known
        # A few faces find the factor cheaply; they aim at the same share of their own gain.
        pilot_gain = float(known.scores.gain[:PILOT_FACES].mean())
        first_guess = None
        if len(self.originals) > PILOT_FACES and min(pilot_gain, known.gain) > 0:
            first_guess = _search(
                lambda factor: self.run(method, factor, PILOT_FACES, progress),
                gain * pilot_gain / known.gain,
                (known.factor, pilot_gain),
            ).factor
        return _search(
            lambda factor: self.run(method, factor, None, progress),
            gain,
            (known.factor, known.gain),
            first_guess,
        )


def _near(gain: float, wanted: float) -> bool:
    return abs(gain - wanted) <= GAIN_TOLERANCE * wanted


def _search(
    run: Callable[[float], Trial],
    wanted: float,
    known: tuple[float, float],
    first_guess: float | None = None,
) -> Trial:
    points = [(0.0, 0.0), known]
    trials: list[Trial] = []
    for _ in range(SEARCH_ROUNDS):
        factor = next_factor(points, wanted) if trials or not first_guess else first_guess
        trials.append(run(factor))
        points.append((factor, trials[-1].gain))
        if _near(trials[-1].gain, wanted) or (abs(factor) == MAX_FACTOR and points[-1][1] < wanted):
            break
    return min(trials, key=lambda trial: abs(trial.gain - wanted))


def next_factor(points: Iterable[tuple[float, float]], wanted: float) -> float:
    """Where the line through the (factor, gain) points first reaches `wanted`, within the limit."""
    ordered = sorted(points, key=lambda point: abs(point[0]))
    for (low, low_gain), (high, high_gain) in pairwise(ordered):
        if low_gain < wanted <= high_gain:
            return low + (high - low) * (wanted - low_gain) / (high_gain - low_gain)
    factor, gain = ordered[-1]
    growth = min(2.0, 1.05 * wanted / gain) if gain > 0 else 2.0
    return max(-MAX_FACTOR, min(MAX_FACTOR, factor * growth))
