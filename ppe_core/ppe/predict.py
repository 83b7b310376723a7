"""Predict: which attributes come along with a prompt, in a corpus of faces."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.clip import Clip
from ppe_core.files import store
from ppe_core.files.folders import cache_folder
from ppe_core.prompts import FRAMES, NEUTRAL_FRAMES, embed_neutral, embed_phrases
from ppe_core.regions.parts import NAMES

NEAREST = 100
RANK_CAP = 40
ANCHORS = 10
MIN_KINSHIP = 0.4
CLIP_TEMPERATURE = 100


@dataclass(frozen=True)
class Vocabulary:
    """The hierarchy's attributes, with their CLIP embeddings."""

    attributes: list[str]
    categories: list[str]
    embeddings: Tensor
    neutral: Tensor
    part_names: Tensor

    @classmethod
    def embed(cls, hierarchy: Mapping[str, Sequence[str]], clip: Clip) -> "Vocabulary":
        attributes = [attribute for members in hierarchy.values() for attribute in members]
        categories = [category for category, members in hierarchy.items() for _ in members]
        texts = hashlib.sha256(
            repr([attributes, NAMES, FRAMES, NEUTRAL_FRAMES]).encode()
        ).hexdigest()
        embedded = store.cached(
            cache_folder() / f"vocabulary-{clip.fingerprint}-{texts[:12]}.safetensors",
            lambda: {
                "embeddings": embed_phrases(clip, attributes),
                "neutral": embed_neutral(clip),
                "part_names": embed_phrases(clip, NAMES),
            },
        )
        return cls(attributes, categories, **embedded)

    def classify(self, corpus: Tensor) -> Tensor:
        """(faces, attributes): CLIP's chance of each attribute against the rest of its category."""
        logits = (
            CLIP_TEMPERATURE * (corpus - corpus.mean(dim=0)) @ (self.embeddings - self.neutral).T
        )
        same = torch.tensor([[a == b for a in self.categories] for b in self.categories]).float()
        # An attribute alone in its category is set against the plain "face", whose logit is 0.
        return logits.exp() / (logits.exp() @ same + (same.sum(dim=0) == 1))

    def category_of(self, phrase: Tensor) -> str | None:
        """The category of the attribute that means nearly the same, if there is one."""
        centre = self.embeddings.mean(dim=0)
        kinship = functional.cosine_similarity(self.embeddings - centre, phrase - centre)
        return self.categories[int(kinship.argmax())] if kinship.max() >= MIN_KINSHIP else None


def predict(
    aim: Tensor, own_categories: Collection[str], vocabulary: Vocabulary, corpus: Tensor
) -> list[int]:
    """Indices into the vocabulary, most entangled first, one a category.

    `corpus` is (N, 512) CLIP embeddings of faces. A face's product with `aim` says how much
    nearer it is to the prompt than to a plain "face", so the highest are those that have it.
    """
    closeness = corpus @ vocabulary.embeddings.T
    having = (corpus @ aim).topk(max(1, min(NEAREST, len(corpus) // 4))).indices
    by_rank = entanglement_scores(closeness[having].mean(dim=0), closeness.mean(dim=0))
    # PPE's score cannot fall below 1 / the overall rank, so it never finds an attribute that is
    # near every face, as "female" is. Lift has no such blind spot; the two take turns.
    by_lift = -lift(vocabulary.classify(corpus), having)
    in_turn = torch.stack([by_rank.argsort(stable=True), by_lift.argsort(stable=True)], dim=1)
    anchors, taken = [], set(own_categories)
    for index in in_turn.flatten().tolist():
        if vocabulary.categories[index] not in taken:
            taken.add(vocabulary.categories[index])
            anchors.append(index)
    return anchors[:ANCHORS]


def entanglement_scores(among_having: Tensor, among_all: Tensor) -> Tensor:
    """PPE's score, from each attribute's mean cosine. Lower is more entangled."""
    return _ranks(among_having) / _ranks(among_all).clamp(max=RANK_CAP)


def lift(chances: Tensor, having: Tensor) -> Tensor:
    """By how many standard deviations each column's mean is higher in the rows `having`."""
    return (chances[having].mean(dim=0) - chances.mean(dim=0)) / (chances.std(dim=0) + 1e-6)


def _ranks(closeness: Tensor) -> Tensor:
    return torch.argsort(closeness.argsort(descending=True, stable=True)) + 1
