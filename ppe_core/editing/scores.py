"""What an edit did to a picture, on target and off it: PPE's measures for each face."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.mappers.target import Target
from ppe_core.networks.clip import Clip
from ppe_core.networks.identity.base import Recogniser

# Below this share of the target's range, an edit did nothing and has no indicator.
MIN_EFFECT = 1e-3


@dataclass(frozen=True)
class Embeddings:
    """What CLIP and the recogniser see in N pictures."""

    clip: Tensor
    identity: Tensor | None
    recogniser: Recogniser | None

    @classmethod
    def join(cls, parts: Sequence["Embeddings"]) -> "Embeddings":
        identity = _joined([part.identity for part in parts])
        return cls(torch.cat([part.clip for part in parts]), identity, parts[0].recogniser)


def _joined(parts: Sequence[Tensor | None]) -> Tensor | None:
    present = [part for part in parts if part is not None]
    return torch.cat(present) if len(present) == len(parts) else None


@torch.no_grad()
def embed(images: Tensor, clip: Clip, recogniser: Recogniser | None) -> Embeddings:
    identity = recogniser.embed(images).cpu() if recogniser else None
    return Embeddings(clip.embed_images(images).cpu(), identity, recogniser)


@torch.no_grad()
def embed_cached(models: Models, picture: Tensor, recogniser: Recogniser | None) -> Embeddings:
    """As `embed`, for one picture that is likely to be measured again."""
    identity = None
    if recogniser:
        key = ("identity", picture)
        identity = models.cache.get("small", key, lambda: recogniser.embed(picture).cpu())
    return Embeddings(models.embed(picture), identity, recogniser)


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
class Scorer:
    """Text embeddings, the target's first and then the anchors', with each one's range."""

    texts: Tensor
    ranges: Tensor

    @classmethod
    def over(cls, corpus: Tensor, target: Tensor, anchors: Tensor) -> "Scorer":
        texts = torch.cat([target[None], anchors])
        lowest, highest = (corpus @ texts.T).aminmax(dim=0)
        return cls(texts, (highest - lowest).clamp(min=1e-6))

    @classmethod
    def of(cls, target: Target) -> "Scorer":
        return cls.over(target.atlas().corpus, target.embedding, target.anchor_embeddings)

    def score(self, before: Embeddings, after: Embeddings) -> Scores:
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


def scores_of(target: Target, before: Embeddings, after: Embeddings) -> dict[str, Any]:
    """One picture's, as plain numbers."""
    scores = Scorer.of(target).score(before, after)
    return {
        "gain": float(scores.gain),
        "drift": float(scores.drift),
        "indicator": finite(indicator(scores.drift, scores.effect)),
        "identity": None if scores.identity is None else float(scores.identity),
        "anchors": dict(zip(target.anchor_names, scores.anchor_changes[0].tolist(), strict=True)),
    }


def finite(value: Tensor) -> float | None:
    """JSON has no infinity."""
    return float(value) if value.isfinite() else None
