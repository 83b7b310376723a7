"""The library's front door."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path

import torch
from PIL import Image

from ppe_core.clip import Clip, load_clip
from ppe_core.darkroom import Darkroom
from ppe_core.edits import Edit
from ppe_core.errors import InputError
from ppe_core.faces import MAX_SEED, Face, Faces
from ppe_core.files import store
from ppe_core.files.latents import locate_latents, read_latents
from ppe_core.files.results import refuse_to_replace
from ppe_core.generators.base import Generator, resize, to_pixels
from ppe_core.generators.loading import load_generator
from ppe_core.generators.spaces import looks_inverted, require_drawable
from ppe_core.identity.arcface import ArcFace
from ppe_core.identity.choice import RecogniserChoice
from ppe_core.layers import ALL_ROWS, DEFAULT_FACTOR, Rows, check_factor, parse_layers
from ppe_core.mappers import atlas as atlases
from ppe_core.mappers.base import Mapper
from ppe_core.mappers.instant import InstantMapper
from ppe_core.mappers.levels import LevelsMapper
from ppe_core.mappers.measured import MeasuredMapper
from ppe_core.mappers.shelf import choose_trained
from ppe_core.mappers.survey import embed_faces, resumable_survey
from ppe_core.memo import Memo
from ppe_core.photos.inversion import Inverter, name_of, open_photo
from ppe_core.photos.reading import PhotoSource
from ppe_core.ppe import experiment
from ppe_core.ppe.hierarchy import shipped_hierarchy
from ppe_core.ppe.predict import Vocabulary
from ppe_core.ppe.prevent import Trainer
from ppe_core.ppe.recipe import Recipe
from ppe_core.progress import Progress, silent
from ppe_core.prompts import embed_phrases, read_prompt
from ppe_core.regions.own import OwnRegion, read_region
from ppe_core.targets import Target

PROMPTS_KEPT = 32
THUMBNAIL_SIZE = 128

MapperChoice = str | Path | LevelsMapper | None


class Editor:
    """Edits faces on one generator. It keeps recent results, but nothing about who asked."""

    def __init__(
        self,
        generator: Generator,
        title: str,
        identity: RecogniserChoice,
        progress: Progress = silent,
    ) -> None:
        self.generator = generator
        self.title = title
        self.identity = identity
        self.darkroom = Darkroom(generator, title, lambda: self.clip, identity)
        self._progress = progress
        self._targets: Memo[Target] = Memo(PROMPTS_KEPT)
        self._instant_mappers: Memo[InstantMapper] = Memo(PROMPTS_KEPT)
        self._measured_mappers: Memo[MeasuredMapper] = Memo(PROMPTS_KEPT)
        self._atlas: atlases.Atlas | None = None

    @classmethod
    def load(
        cls,
        generator: str | Path = "mobile",
        device: str | torch.device | None = None,
        identity: str | Path = "arcface",
        progress: Progress = silent,
    ) -> "Editor":
        """Downloads what is missing. CLIP and the atlas load when a prompt first needs them.

        generator: "mobile", "stylegan2" or a checkpoint's path.
        identity: "arcface", "dlib", "none" or an IR-SE50 checkpoint's path.
        """
        network = load_generator(generator, device, progress=progress)
        recogniser = RecogniserChoice(identity, network.device, progress)
        return cls(network, _title(network, generator), recogniser, progress)

    def with_generator(self, generator: str | Path, progress: Progress = silent) -> "Editor":
        """Another editor, which shares this one's device, CLIP and recogniser."""
        network = load_generator(generator, self.generator.device, progress=progress)
        return Editor(network, _title(network, generator), self.identity)

    @property
    def space(self) -> str:
        """Names the W space. Latents, mappers and atlases belong to one."""
        return self.darkroom.space

    @cached_property
    def clip(self) -> Clip:
        return load_clip(self.generator.device, progress=self._progress)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.embed(shipped_hierarchy(), self.clip)

    @cached_property
    def inverter(self) -> Inverter:
        return Inverter(self.generator, self.space, lambda: self.clip)

    def atlas(self) -> atlases.Atlas:
        self._atlas = self._atlas or atlases.find_atlas(self.space, self.title)
        return self._atlas

    def sample(self, seed: int) -> Face:
        """A generated face. The same seed always gives the same one."""
        if not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
            raise InputError(f"A seed must be a whole number from 0 to {MAX_SEED}.")
        return Face(self.generator.sample([int(seed)])[0], f"seed {seed}", self.space)

    def read_faces(self, path: str | Path) -> Faces:
        """The faces in a latent file; "celeba-hq" names the published test faces."""
        return read_latents(locate_latents(path, self._progress))

    def invert(self, photo: PhotoSource, progress: Progress | None = None) -> Face:
        """The largest face in a photo: a path, a file's bytes or a PIL image.

        Edits of this face have a `photo`.
        """
        name, progress = name_of(photo), progress or self._progress
        return self.inverter.invert(open_photo(photo, name, progress), name, progress)

    def checked(self, face: Face) -> Face:
        """The face, if this generator can draw it."""
        if not isinstance(face, Face):
            raise InputError(
                "Give one Face: from sample(), an item of read_faces(), or Face(latent)."
            )
        require_drawable(self.generator, self.space, face)
        return face

    def render(self, face: Face) -> Image.Image:
        """RGB, at the generator's size."""
        return self.darkroom.picture(self.checked(face).latent).image

    def thumbnail(self, face: Face) -> Image.Image:
        """A quick 128 px likeness."""
        generator, latent = self.generator, self.checked(face).latent
        draw = generator.synthesize if looks_inverted(generator, latent) else generator.preview
        return Image.fromarray(
            to_pixels(resize(draw(latent[None]), THUMBNAIL_SIZE))[0].cpu().numpy()
        )

    def edit(
        self,
        face: Face,
        prompt: str,
        factor: float = DEFAULT_FACTOR,
        layers: str | Sequence[int | str] = "auto",
        mapper: MapperChoice = None,
        region: OwnRegion | None = None,
    ) -> Edit:
        """Finds the direction. The pictures are drawn when they are asked for.

        factor: from -10 to 10; 0 gives the original.
        layers: "auto", or names and rows such as "coarse,fine" or "4-7".
        mapper: "instant", a file, or what `train` returned. None takes the best for the prompt.
        region: a square mask for the focused picture, white or 1 where it may change.
        """
        latent, factor = self.checked(face).latent, check_factor(factor)
        automatic = isinstance(layers, str) and layers.strip().lower() == "auto"
        rows = None if automatic else parse_layers(layers)
        own_region = None if region is None else read_region(region)
        asked = self._target(prompt)
        inverted = looks_inverted(self.generator, latent)
        trained = choose_trained(mapper, asked.prompt, self.generator, self.space, inverted)
        target = asked if trained else asked.about_faces
        chosen: Mapper = trained or (self._measured if inverted else self._instant)(target)
        direction = chosen.direction(latent[None])[0]
        if not direction.isfinite().all():
            raise InputError(f"{chosen.name} gives NaN for this face. Use another mapper.")
        return Edit(
            face,
            factor,
            self._automatic_rows(target) if rows is None else rows,
            chosen.name,
            direction,
            target,
            tuple(term.phrase for term in asked.prompt if term not in target.prompt),
            self.darkroom,
            own_region,
        )

    def predict(
        self, prompt: str, faces: Sequence[Face] | None = None, progress: Progress = silent
    ) -> list[str]:
        """The attributes entangled with the prompt, strongest first, in the atlas or in `faces`."""
        target = self._target(prompt).about_faces
        if faces is None:
            return target.anchor_names
        corpus = embed_faces(self.generator, self.clip, self._all_checked(faces), progress)
        return [self.vocabulary.attributes[index] for index in target.anchors_in(corpus)]

    def train(
        self,
        prompt: str,
        recipe: Recipe | None = None,
        faces: Sequence[Face] | None = None,
        progress: Progress = silent,
    ) -> LevelsMapper:
        """PPE's mapper, trained on fresh samples or on `faces`. It resumes after a stop."""
        target, recogniser = self._target(prompt).about_faces, self.identity.get()
        if faces is not None:
            faces = self._all_checked(faces)
        arcface = recogniser if isinstance(recogniser, ArcFace) else None
        trainer = Trainer(
            self.generator, self.space, self.clip, arcface, target, recipe or Recipe(), faces
        )
        return trainer.train(progress)

    def evaluate(
        self,
        prompt: str,
        faces: Sequence[Face] | None = None,
        count: int = 24,
        only: str | None = None,
        factor: float = DEFAULT_FACTOR,
        layers: str = "auto",
        mapper: MapperChoice = None,
        progress: Progress = silent,
    ) -> experiment.Evaluation:
        """Baseline, masked and focused on `count` of `faces`, or of the seeds from 0 up.

        only: "men" or "women", as CLIP classifies them.
        """
        pool = Faces("seeds", range(MAX_SEED), self.sample) if faces is None else faces
        ways = {
            name: experiment.Way(name, layers, mapper) for name in ("baseline", "masked", "focused")
        }
        # Bad settings are refused before the long work.
        self.edit(self.sample(0), prompt, factor, layers, mapper)
        chosen = experiment.choose_faces(self, pool, count, only, progress)
        results = experiment.run_experiment(self, prompt, chosen, ways, factor, progress)
        return experiment.Evaluation(
            results, experiment.draw_examples(self, prompt, pool, ways, factor)
        )

    def build_atlas(
        self,
        count: int | None = None,
        path: Path | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> Path:
        """Surveys `count` faces and saves the atlas, by default where this generator finds it."""
        count = atlases.check_count(count)
        path = path or atlases.own_atlas_path(self.space)
        refuse_to_replace([path], force)
        with resumable_survey(self.generator, self.clip, count, progress) as survey:
            atlas = atlases.fit_atlas(self.generator, survey, progress)
            header = {**self.darkroom.provenance, "faces": count}
            store.write_atomically(path, atlases.atlas_file(atlas, header))
        self._atlas = None
        self._targets, self._instant_mappers = Memo(PROMPTS_KEPT), Memo(PROMPTS_KEPT)
        return path

    def _all_checked(self, faces: Sequence[Face]) -> Faces:
        if not faces:
            raise InputError("The list of faces is empty. Give some, or None.")
        return Faces("faces", range(len(faces)), lambda index: self.checked(faces[index]))

    def _target(self, text: str) -> Target:
        prompt = read_prompt(text, self.clip)

        def embed() -> Target:
            phrases = embed_phrases(self.clip, [term.phrase for term in prompt])
            return Target(prompt, phrases, self.vocabulary, self.atlas)

        return self._targets.get((prompt,), embed)

    def _instant(self, target: Target) -> InstantMapper:
        return self._instant_mappers.get((target.prompt,), lambda: InstantMapper(target))

    def _measured(self, target: Target) -> MeasuredMapper:
        instant = self._instant(target)
        return self._measured_mappers.get(
            (instant,), lambda: MeasuredMapper(instant, self.darkroom, self.clip)
        )

    def _automatic_rows(self, target: Target) -> Rows:
        """All of them, where a trained mapper does something that the atlas knows nothing of."""
        try:
            return self._instant(target.about_faces).rows
        except InputError:
            return ALL_ROWS


def _title(network: Generator, name: str | Path) -> str:
    return (
        network.name if name in ("mobile", "stylegan2") else f"{network.name} ({Path(name).name})"
    )
