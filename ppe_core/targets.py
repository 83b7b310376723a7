"""What a prompt means to CLIP, and what the atlas knows about it."""

from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.errors import InputError
from ppe_core.mappers.atlas import Atlas
from ppe_core.ppe.evaluate import Yardstick
from ppe_core.ppe.predict import Vocabulary, predict
from ppe_core.prompts import Prompt
from ppe_core.regions.naming import Naming

# A phrase is about faces if it is near an attribute, or less near but faces differ much in it.
NEAR, LESS_NEAR, MUCH_SPREAD = 0.39, 0.25, 0.038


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
        self.aims = signs * (phrases - vocabulary.neutral)
        """(terms, 512): how each term differs from a plain "face"."""
        self.categories = {found for p in phrases if (found := vocabulary.category_of(p))}
        self.naming = Naming.of([term.phrase for term in prompt], phrases, vocabulary.part_names)

    @cached_property
    def about_faces(self) -> "Target":
        """The terms that CLIP relates to a face. Any other would give an arbitrary edit."""
        attributes = functional.normalize(self.vocabulary.embeddings - self.vocabulary.neutral)
        aims = functional.normalize(self.phrases - self.vocabulary.neutral)
        nearness = (aims @ attributes.T).amax(dim=1)
        spread = (self.atlas().corpus @ aims.T).std(dim=0)
        related = (nearness >= NEAR) | ((nearness >= LESS_NEAR) & (spread >= MUCH_SPREAD))
        if not related.any():
            raise InputError(
                f"CLIP relates “{self.prompt[0].phrase[:60]}” to nothing that these faces "
                "can show. It reads English: try 'with bangs', 'a smile' or 'blond hair'."
            )
        if related.all():
            return self
        prompt = tuple(term for term, keep in zip(self.prompt, related, strict=True) if keep)
        return Target(prompt, self.phrases[related], self.vocabulary, self.atlas)

    def anchors_in(self, corpus: Tensor) -> list[int]:
        return predict(self.aims.mean(dim=0), self.categories, self.vocabulary, corpus)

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

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick.over(self.atlas().corpus, self.embedding, self.anchor_embeddings)
