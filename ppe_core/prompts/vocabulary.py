"""Phrases as CLIP embeds them, and the attributes that Predict chooses from."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED, cache_folder
from ppe_core.networks.clip import Clip

HIERARCHY = SHIPPED / "hierarchy.json"
# Every face has one attribute of each of these categories.
EXHAUSTIVE = ("gender", "age", "eye colour", "eye opening", "mouth", "skin tone", "skin texture")
MIN_SIMILARITY = 0.4
CLIP_TEMPERATURE = 100
# Nouns and adjectives need different frames; their mean serves both.
FRAMES = ("a face with {}", "a photo of a person with {}", "{} face", "a portrait, {}")
NEUTRAL_FRAMES = ("a face", "a photo of a person", "face", "a portrait")


@dataclass(frozen=True)
class Vocabulary:
    """The hierarchy's attributes, with their CLIP embeddings."""

    attributes: list[str]
    categories: list[str]
    embeddings: Tensor
    neutral: Tensor
    part_names: Tensor

    @classmethod
    def embed(
        cls, hierarchy: Mapping[str, Sequence[str]], parts: Sequence[str], clip: Clip
    ) -> "Vocabulary":
        attributes = [attribute for members in hierarchy.values() for attribute in members]
        categories = [category for category, members in hierarchy.items() for _ in members]
        texts = hashlib.sha256(
            repr([attributes, parts, FRAMES, NEUTRAL_FRAMES]).encode()
        ).hexdigest()
        embedded = store.cached(
            cache_folder() / f"vocabulary-{clip.fingerprint}-{texts[:12]}.safetensors",
            lambda: {
                "embeddings": embed_phrases(clip, attributes),
                "neutral": embed_neutral(clip),
                "part_names": embed_phrases(clip, parts),
            },
        )
        return cls(attributes, categories, **embedded)

    def classify(self, corpus: Tensor) -> Tensor:
        """(faces, attributes): each attribute's probability against the rest of its category."""
        logits = (
            CLIP_TEMPERATURE * (corpus - corpus.mean(dim=0)) @ (self.embeddings - self.neutral).T
        )
        same = torch.tensor([[a == b for a in self.categories] for b in self.categories]).float()
        # In the others the plain "face", whose logit is 0, is a choice too. Without it, a face with
        # no beard would have to have stubble, and a bare head a cap.
        optional = torch.tensor([category not in EXHAUSTIVE for category in self.categories])
        return logits.exp() / (logits.exp() @ same + optional)

    def category_of(self, phrase: Tensor, least: float = MIN_SIMILARITY) -> str | None:
        """The category of the attribute that means nearly the same, if there is one."""
        centre = self.embeddings.mean(dim=0)
        similarity = functional.cosine_similarity(self.embeddings - centre, phrase - centre)
        return self.categories[int(similarity.argmax())] if similarity.max() >= least else None


def embed_phrases(clip: Clip, phrases: Sequence[str]) -> Tensor:
    """(N, 512) unit vectors: each phrase, as said of a face."""
    texts = [frame.format(phrase) for phrase in phrases for frame in FRAMES]
    embeddings = clip.embed_texts(texts).view(len(phrases), len(FRAMES), -1)
    return functional.normalize(embeddings.mean(dim=1), dim=-1)


def embed_neutral(clip: Clip) -> Tensor:
    """(512,): the frames with nothing in them."""
    return functional.normalize(clip.embed_texts(NEUTRAL_FRAMES).mean(dim=0), dim=-1)


@cache
def shipped_hierarchy() -> dict[str, list[str]]:
    """Category to attributes, as `ppe rebuild hierarchy` made them."""
    return dict(json.loads(HIERARCHY.read_text(encoding="utf-8")))
