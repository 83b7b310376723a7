"""CLIP ViT-B/16 and dlib. The product is never trained or optimised against either."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ppe_core import Editor, Face
from ppe_core.editing.scores import Embeddings, Scorer, embed
from ppe_core.files import sources, store
from ppe_core.files.folders import cache_folder
from ppe_core.networks.clip import load_clip
from ppe_core.networks.identity.dlib_recogniser import DlibRecogniser
from ppe_core.parts.zones import NAMES
from ppe_core.prompts.vocabulary import Vocabulary, embed_phrases, shipped_hierarchy

POOL_SEEDS = range(10_000, 10_256)
FACES = 24
_PEOPLE = ("a man", "a woman", "a little boy", "a little girl", "a baby")


class Judges:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.clip = load_clip(editor.generator.device, sources.JUDGE_CLIP)
        self.dlib = DlibRecogniser()
        self._originals: dict[str, tuple[Tensor, Tensor]] = {}
        self.vocabulary = Vocabulary.embed(shipped_hierarchy(), NAMES, self.clip)
        path = cache_folder() / "benchmarks" / editor.generator.fingerprint / "pool.safetensors"
        self.pool = store.cached(path, self._embed_pool)["pool"]

    def _embed_pool(self) -> dict[str, Tensor]:
        pictures = (self.original(self.editor.sample(seed)) for seed in POOL_SEEDS)
        return {"pool": torch.cat([self.embed(picture).clip for picture in pictures])}

    def original(self, face: Face) -> Tensor:
        return self.editor.models.draw_small(face.latent)

    def embed(self, images: Tensor) -> Embeddings:
        return embed(images, self.clip, None)

    def embed_original(self, face: Face) -> tuple[Tensor, Tensor]:
        """Each judge's embedding of the unedited face."""
        if face.name not in self._originals:
            picture = self.original(face)
            self._originals[face.name] = self.embed(picture).clip, self.dlib.embed(picture)
        return self._originals[face.name]

    def adults(self) -> list[Face]:
        """The pool's first twelve men and first twelve women, in turn."""
        kinds = (self.pool @ self.clip.embed_texts([f"a photo of {p}" for p in _PEOPLE]).T).argmax(
            1
        )
        men, women = ((kinds == kind).nonzero()[: FACES // 2, 0] for kind in (0, 1))
        return self._faces(torch.stack([men, women], dim=1).flatten().tolist())

    def _faces(self, places: Sequence[int]) -> list[Face]:
        return [self.editor.sample(POOL_SEEDS[place]) for place in places]

    def text(self, phrase: str) -> Tensor:
        return embed_phrases(self.clip, [phrase])[0]

    def scorer(self, phrase: str, category: str) -> Scorer:
        """Drift is over every attribute outside the category."""
        outside = [name != category for name in self.vocabulary.categories]
        return Scorer.over(self.pool, self.text(phrase), self.vocabulary.embeddings[outside])
