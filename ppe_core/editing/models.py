"""The networks behind one editor. Each is loaded when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ppe_core.attributes import directions
from ppe_core.cache import Cache
from ppe_core.errors import InputError, MissingAtlasError
from ppe_core.faces import Face
from ppe_core.files.fitted import find_fitted
from ppe_core.hairstyles import donors
from ppe_core.limits import MAX_TOKENS, prompt_too_long
from ppe_core.mappers.atlas import Atlas, find_atlas
from ppe_core.mappers.target import Target
from ppe_core.networks.clip import Clip, load_clip
from ppe_core.networks.generators.base import Generator, Tap, from_pixels, to_pixels, untouched
from ppe_core.networks.generators.spaces import FFHQ, require_drawable, space_of
from ppe_core.networks.identity.choice import RecogniserChoice
from ppe_core.parts.parser import FaceParser, Parsing, load_parser
from ppe_core.parts.zones import NAMES
from ppe_core.photos.detail import Detail, adding, features_of
from ppe_core.photos.inversion import Inverter
from ppe_core.photos.photo import Photo
from ppe_core.progress import Progress
from ppe_core.prompts.colours import in_words
from ppe_core.prompts.grammar import read_prompt
from ppe_core.prompts.vocabulary import Vocabulary, embed_phrases, shipped_hierarchy


@dataclass(frozen=True)
class Fitted:
    """What `ppe atlas` fits to a generator beside its atlas."""

    directions: dict[str, Tensor]
    """Name to (18, 512), zero in the rows that do not draw the thing."""
    donors: donors.Donors


class Models:
    def __init__(
        self, generator: Generator, title: str, identity: RecogniserChoice, progress: Progress
    ) -> None:
        self.generator = generator
        self.title = title
        self.identity = identity
        self.progress = progress
        self.cache = Cache()
        self.inverter = Inverter(generator, lambda: self.space, lambda: self.clip)
        self._atlas: Atlas | None = None

    @cached_property
    def space(self) -> str:
        return space_of(self.generator)

    @property
    def provenance(self) -> dict[str, str]:
        """What every stored file records of its generator."""
        fingerprint = self.generator.fingerprint
        return {"generator": self.title, "fingerprint": fingerprint, "space": self.space}

    @cached_property
    def clip(self) -> Clip:
        return load_clip(self.generator.device, progress=self.progress)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.embed(shipped_hierarchy(), NAMES, self.clip)

    @cached_property
    def parser(self) -> FaceParser:
        return load_parser(self.generator.device)

    def atlas(self) -> Atlas:
        self._atlas = self._atlas or find_atlas(self.space, self.title)
        return self._atlas

    @cached_property
    def _fitted(self) -> Fitted | None:
        kinds = directions.KIND, donors.KIND
        found, bank = (find_fitted(kind, self.space, self.space == FFHQ) for kind in kinds)
        return Fitted(found, donors.Donors(**bank)) if found and bank else None

    @property
    def is_fitted(self) -> bool:
        return self._fitted is not None

    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise MissingAtlasError(f"{self.title} has no donors. Build them with 'ppe atlas'.")
        return self._fitted

    def reload_atlas(self) -> None:
        self._atlas = None
        vars(self).pop("_fitted", None)
        self.cache.forget()

    def checked(self, face: Face) -> Face:
        """The face, if this generator can draw it."""
        if not isinstance(face, Face):
            raise InputError(
                "Give one Face: from sample(), an item of read_faces(), or Face(latent)."
            )
        require_drawable(self.generator, self.space, face.latent, face.space, face.name)
        return face

    def target(self, text: str) -> Target:
        prompt = read_prompt(text)
        if self.clip.count_tokens(text) > MAX_TOKENS:
            raise prompt_too_long()

        def embed() -> Target:
            phrases = embed_phrases(self.clip, [in_words(term.phrase) for term in prompt])
            return Target(prompt, phrases, self.vocabulary, self.atlas)

        return self.cache.get("small", ("target", prompt), embed)

    def invert(self, photo: Photo, name: str, progress: Progress) -> Face:
        latent, detail = self.cache.get(
            "faces", photo.key, lambda: self.inverter.invert(photo, progress)
        )
        return Face(latent, name, self.space, photo, "photo", detail)

    def detail(self, face: Face) -> tuple[Detail, Tensor] | None:
        """With the features that it is added to. Two generators may share W, but never those."""
        if not (face.detail and face.detail.generator == self.generator.fingerprint):
            return None
        own = self.features(face.latent)
        if face.detail.offset.shape != own.shape[1:]:
            raise InputError(f"The detail of {face.name} has the wrong shape. Invert it again.")
        return face.detail, own

    def features(self, latent: Tensor) -> Tensor:
        """At the level that a detail is added to."""
        return self.cache.get(
            "pixels", ("features", latent), lambda: features_of(self.generator, latent)
        )

    def tap(self, face: Face, cleared: Tensor | None = None) -> Tap:
        """Adds the face's detail to whichever edit of it is drawn."""
        detail = self.detail(face)
        return adding(*detail, cleared) if detail else untouched

    @torch.no_grad()
    def draw(
        self, latent: Tensor, face: Face | None = None, cleared: Tensor | None = None
    ) -> Tensor:
        """uint8 (size, size, 3), with the detail of `face`. It is shared: leave it as it is."""
        generator = self.generator
        if face is None or (tap := self.tap(face, cleared)) is untouched:
            return self.cache.get(
                "pixels", ("draw", latent), lambda: generator.draw(latent[None])[0]
            )
        return self.cache.get(
            "pixels",
            ("draw", latent, *face.key, cleared),
            lambda: to_pixels(generator.synthesize(latent[None], tap))[0].cpu(),
        )

    def draw_small(
        self, latent: Tensor, face: Face | None = None, cleared: Tensor | None = None
    ) -> Tensor:
        """(1, 3, 256, 256) in [-1, 1]. It is shared too."""
        key = ("small", latent, *(face.key if face and face.detail else ()), cleared)
        return self.cache.get(
            "pixels", key, lambda: from_pixels(self.draw(latent, face, cleared)[None])
        )

    def parse(self, picture: Tensor) -> Parsing:
        """Of an aligned (1, 3, 256, 256) picture."""
        return self.cache.get("pixels", ("parse", picture), lambda: self.parser.parse(picture))

    @torch.no_grad()
    def embed(self, picture: Tensor) -> Tensor:
        """CLIP's (1, 512) for a (1, 3, 256, 256) picture."""
        return self.cache.get(
            "small", ("embed", picture), lambda: self.clip.embed_images(picture).cpu()
        )
