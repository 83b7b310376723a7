"""Evaluate: what an edit did to the picture, on target and off it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ppe_core.clip import Clip
from ppe_core.identity.base import Recogniser

RESAMPLES = 1000
# Below this share of the target's range, an edit did nothing and has no indicator.
MIN_EFFECT = 1e-3


@dataclass(frozen=True)
class Sight:
    """What CLIP and the recogniser see in N pictures."""

    clip: Tensor
    identity: Tensor | None
    recogniser: Recogniser | None

    @classmethod
    def join(cls, parts: Sequence["Sight"]) -> "Sight":
        identity = _joined([part.identity for part in parts])
        return cls(torch.cat([part.clip for part in parts]), identity, parts[0].recogniser)


def _joined(parts: Sequence[Tensor | None]) -> Tensor | None:
    present = [part for part in parts if part is not None]
    return torch.cat(present) if len(present) == len(parts) else None


@torch.no_grad()
def see(images: Tensor, clip: Clip, recogniser: Recogniser | None) -> Sight:
    identity = recogniser.embed(images).cpu() if recogniser else None
    return Sight(clip.embed_images(images).cpu(), identity, recogniser)


@dataclass(frozen=True)
class Scores:
    """One row a face."""

    gain: Tensor
    """(N,): the rise in CLIP's cosine with the target. Negative if the edit went the wrong way."""
    effect: Tensor
    """(N,): the gain as a share of the target's range over the corpus."""
    anchor_changes: Tensor
    """(N, K): each anchor's signed change, as a share of its range."""
    identity: Tensor | None
    """(N,): the recogniser's distance from the original."""

    @property
    def drift(self) -> Tensor:
        return self.anchor_changes.abs().mean(dim=1)

    @classmethod
    def join(cls, parts: Sequence["Scores"]) -> "Scores":
        return cls(
            torch.cat([part.gain for part in parts]),
            torch.cat([part.effect for part in parts]),
            torch.cat([part.anchor_changes for part in parts]),
            _joined([part.identity for part in parts]),
        )


@dataclass(frozen=True)
class Yardstick:
    """Text embeddings, the target's first and then the anchors', with each one's range."""

    texts: Tensor
    ranges: Tensor

    @classmethod
    def over(cls, corpus: Tensor, target: Tensor, anchors: Tensor) -> "Yardstick":
        texts = torch.cat([target[None], anchors])
        lowest, highest = (corpus @ texts.T).aminmax(dim=0)
        return cls(texts, (highest - lowest).clamp(min=1e-6))

    def score(self, before: Sight, after: Sight) -> Scores:
        changes = (after.clip - before.clip) @ self.texts.T
        shares = changes / self.ranges
        identity = None
        if after.recogniser and before.identity is not None and after.identity is not None:
            identity = after.recogniser.distance(before.identity, after.identity).clamp(min=0)
        return Scores(changes[:, 0], shares[:, 0], shares[:, 1:], identity)


def indicator(drift: Tensor, effect: Tensor) -> Tensor:
    """PPE's indicator over the last axis of faces; lower is better.

    It is a ratio of means, so one face that barely moved cannot swamp it. It is infinite for an
    edit that does nothing or goes the wrong way.
    """
    mean_effect = effect.mean(dim=-1)
    return torch.where(mean_effect > MIN_EFFECT, drift.mean(dim=-1) / mean_effect, torch.inf)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. None stands for undefined."""

    value: float | None
    low: float | None
    high: float | None


def mean(values: Tensor) -> Tensor:
    return values.mean(dim=-1)


def estimate(statistic: Callable[..., Tensor], *per_face: Tensor) -> Estimate:
    """A percentile bootstrap over faces. All columns are resampled together."""
    count = len(per_face[0])
    picks = torch.randint(count, (RESAMPLES, count), generator=torch.Generator().manual_seed(0))
    resampled = statistic(*(values[picks] for values in per_face)).sort().values
    low, high = resampled[RESAMPLES // 40], resampled[-1 - RESAMPLES // 40]
    return Estimate(finite(statistic(*per_face)), finite(low), finite(high))


def finite(value: Tensor) -> float | None:
    """JSON has no infinity."""
    return float(value) if value.isfinite() else None
