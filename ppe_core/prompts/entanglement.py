"""Predict: which attributes come along with a prompt, in a corpus of faces."""

from collections.abc import Collection

import torch
from torch import Tensor

from ppe_core.prompts.vocabulary import Vocabulary

NEAREST = 100
RANK_CAP = 40
ANCHORS = 10
# An attribute that the rank finds must have more lift than this share of them all.
CONFIRMED = 0.75


def predict(
    text_direction: Tensor, own_categories: Collection[str], vocabulary: Vocabulary, corpus: Tensor
) -> list[int]:
    """Indices into the vocabulary, most entangled first, one a category.

    `corpus` is (N, 512) CLIP embeddings of faces. A face's product with `text_direction` says how
    much nearer it is to the prompt than to a plain "face", so the highest are those that have it.
    """
    closeness = corpus @ vocabulary.embeddings.T
    having = (corpus @ text_direction).topk(max(1, min(NEAREST, len(corpus) // 4))).indices
    by_rank = entanglement_scores(closeness[having].mean(dim=0), closeness.mean(dim=0))
    # PPE's score cannot fall below 1 / the overall rank, so it never finds an attribute that is
    # near every face, as "female" is. Lift has no such blind spot; the two take turns.
    lifts = lift(vocabulary.classify(corpus), having)
    # A rank also rises where the words are alike and the faces are not, as "cap" and "earrings".
    by_rank = by_rank.masked_fill(lifts < lifts.quantile(CONFIRMED), torch.inf)
    in_turn = torch.stack([by_rank.argsort(stable=True), (-lifts).argsort(stable=True)], dim=1)
    anchors, taken = [], set(own_categories)
    for index in in_turn.flatten().tolist():
        if vocabulary.categories[index] not in taken:
            taken.add(vocabulary.categories[index])
            anchors.append(index)
    return anchors[:ANCHORS]


def entanglement_scores(among_having: Tensor, among_all: Tensor) -> Tensor:
    """PPE's score, from each attribute's mean cosine. Lower is more entangled."""
    return _ranks(among_having) / _ranks(among_all).clamp(max=RANK_CAP)


def lift(probabilities: Tensor, having: Tensor) -> Tensor:
    """How much higher each column's mean is in the rows `having`, as a share of the most that so
    many rows could give. In standard deviations, half the faces could never rival a rare few."""
    usual, most = probabilities.mean(dim=0), probabilities.topk(len(having), dim=0).values
    return (probabilities[having].mean(dim=0) - usual) / (most.mean(dim=0) - usual + 1e-6)


def _ranks(closeness: Tensor) -> Tensor:
    return torch.argsort(closeness.argsort(descending=True, stable=True)) + 1
