"""What a prompt means to CLIP, and what the atlas knows about it."""

from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.errors import InputError
from ppe_core.mappers.atlas import Atlas
from ppe_core.parts.naming import NamedParts
from ppe_core.parts.selection import SAME_CATEGORY, usual_parts
from ppe_core.prompts.attributes import read_attribute
from ppe_core.prompts.colours import read_colouring
from ppe_core.prompts.entanglement import predict
from ppe_core.prompts.grammar import Prompt, Term
from ppe_core.prompts.hairstyles import read_hairstyle
from ppe_core.prompts.shapes import read_shapes
from ppe_core.prompts.vocabulary import Vocabulary
from ppe_core.prompts.words import words_of

# A phrase is about faces if it is near an attribute, or less near but faces differ much in it.
NEAR, LESS_NEAR, MUCH_SPREAD = 0.39, 0.25, 0.038
_FEATURES = (
    "hair lip lipstick eye eyes brow brows eyebrows nose lips mouth teeth chin jaw cheeks ears "
    "forehead skin beard freckles dimples tan tanned mole scar highlights"
)


class Target:
    """The atlas is fetched only by what needs it: a trained mapper edits without one."""

    def __init__(
        self, prompt: Prompt, phrases: Tensor, vocabulary: Vocabulary, atlas: Callable[[], Atlas]
    ) -> None:
        self.prompt = prompt
        self.phrases = phrases
        self.vocabulary = vocabulary
        self.atlas = atlas
        self.signs = signs = torch.tensor([float(term.sign) for term in prompt])[:, None]
        """(terms, 1): 1 to add, -1 to remove."""
        self.embedding = (signs * phrases).mean(dim=0)
        """(512,): a picture's product with this is its cosine with the prompt."""
        self.text_directions = signs * (phrases - vocabulary.neutral)
        """(terms, 512): how each term differs from a plain "face"."""
        self.categories = {found for p in phrases if (found := vocabulary.category_of(p))}
        self.parts = NamedParts.of([term.phrase for term in prompt], phrases, vocabulary.part_names)

    @cached_property
    def topics(self) -> frozenset[str]:
        """Two prompts with one of these in common are about the same thing."""
        phrases = (term.phrase for term in self.prompt)
        attributes = (each.name for each in map(read_attribute, self.prompt) if each)
        return frozenset([*phrases, *attributes, *self.categories, *self.parts.names])

    @cached_property
    def usual_parts(self) -> set[str]:
        """Where the terms lie on any face; empty if one of them has no such place."""
        known = [
            usual_parts(term.phrase, self.vocabulary.category_of(phrase, SAME_CATEGORY))
            for term, phrase in zip(self.prompt, self.phrases, strict=True)
        ]
        return set().union(*known) if all(known) else set()

    @cached_property
    def terms(self) -> list["Target"]:
        """Each term as a target of its own."""
        return [self._subset([index]) for index in range(len(self.prompt))]

    @cached_property
    def about_faces(self) -> "Target":
        """The terms that CLIP relates to a face. Any other would give an arbitrary edit."""
        attributes = functional.normalize(self.vocabulary.embeddings - self.vocabulary.neutral)
        texts = functional.normalize(self.phrases - self.vocabulary.neutral)
        nearness = (texts @ attributes.T).amax(dim=1)
        spread = (self.atlas().corpus @ texts.T).std(dim=0)
        related = (nearness >= NEAR) | ((nearness >= LESS_NEAR) & (spread >= MUCH_SPREAD))
        related |= torch.tensor([_names_a_feature(term) for term in self.prompt])
        if not related.any():
            raise InputError(
                f"CLIP relates “{self.prompt[0].phrase[:60]}” to nothing that these faces "
                "can show. It reads English: try 'with bangs', 'a smile' or 'blond hair'."
            )
        return self._subset(related.nonzero()[:, 0].tolist())

    def _subset(self, indices: list[int]) -> "Target":
        if len(indices) == len(self.prompt):
            return self
        prompt = tuple(self.prompt[index] for index in indices)
        return Target(prompt, self.phrases[indices], self.vocabulary, self.atlas)

    def anchors_in(self, corpus: Tensor) -> list[int]:
        return predict(self.text_directions.mean(dim=0), self.categories, self.vocabulary, corpus)

    @cached_property
    def anchors(self) -> list[int]:
        """The entangled attributes, as indices into the vocabulary."""
        return self.anchors_in(self.atlas().corpus)

    @property
    def anchor_names(self) -> list[str]:
        return [self.vocabulary.attributes[index] for index in self.anchors]

    @property
    def anchor_embeddings(self) -> Tensor:
        return self.vocabulary.embeddings[self.anchors]


def _names_a_feature(term: Term) -> bool:
    """By its words, as CLIP makes little of a short name such as "a bob"."""
    readings = read_colouring(term.phrase), read_attribute(term), read_shapes(term)
    return any(readings) or bool(
        read_hairstyle(term) or set(words_of(term.phrase)) & set(_FEATURES.split())
    )
