"""The library's front door. It only wires the other modules together."""

from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

import torch
from PIL import Image

from ppe_core.builders.atlas import build_atlas
from ppe_core.editing.edit import Edit
from ppe_core.editing.models import Models
from ppe_core.editing.painted import PaintedRegion, read_region
from ppe_core.editing.reference import part_masks, with_reference
from ppe_core.editing.renderer import render
from ppe_core.editing.result import Result
from ppe_core.editing.steps import AUTO, INSTANT, Request, Step, normalise_layers
from ppe_core.errors import InputError
from ppe_core.faces import Face, Faces, read_faces
from ppe_core.files.latents import locate_latents
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.limits import MAX_SEED
from ppe_core.mappers.trained import open_mapper, own_mapper
from ppe_core.networks.generators.base import Generator, resize, to_pixels
from ppe_core.networks.generators.loading import load_generator
from ppe_core.networks.identity.choice import RecogniserChoice
from ppe_core.parts.mattes import PartMasks
from ppe_core.photos.inversion import name_of, open_photo
from ppe_core.photos.photo import Person, Photo
from ppe_core.photos.reading import PhotoSource
from ppe_core.ppe import experiment
from ppe_core.ppe.predict import entangled_attributes
from ppe_core.ppe.prevent import train_mapper
from ppe_core.ppe.recipe import Recipe
from ppe_core.progress import Progress, silent
from ppe_core.prompts.grammar import read_prompt

GALLERY_SIZE = 128

MapperChoice = str | Path | TrainedMapper | None


class Editor:
    """Edits faces on one generator. It caches recent work, but nothing about who asked."""

    def __init__(
        self,
        generator: Generator,
        title: str,
        identity: RecogniserChoice,
        progress: Progress = silent,
    ) -> None:
        self.generator = generator
        self.models = Models(generator, title, identity, progress)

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
        return Editor(network, _title(network, generator), self.models.identity)

    def sample(self, seed: int) -> Face:
        """A generated face. The same seed always gives the same one."""
        if not isinstance(seed, Integral) or not 0 <= int(seed) <= MAX_SEED:
            raise InputError(f"A seed must be a whole number from 0 to {MAX_SEED}.")
        latent = self.generator.sample([int(seed)])[0]
        return Face(latent, f"seed {seed}", self.models.space, origin="seed")

    def read_faces(self, path: str | Path) -> Faces:
        """The faces in a latent file; "celeba-hq" names the published test faces."""
        return read_faces(locate_latents(path, self.models.progress))

    def faces_in(self, photo: PhotoSource) -> list[Person]:
        """Left to right. None of them is inverted."""
        return open_photo(photo, name_of(photo), self.models.progress).people()

    def invert(
        self, photo: PhotoSource, progress: Progress | None = None, person: int | None = None
    ) -> Face:
        """A face in a photo: a path, a file's bytes or a PIL image. Edits of it have a `photo`.

        person: a number from `faces_in`. None takes the largest face.
        """
        name, progress = name_of(photo), progress or self.models.progress
        return self.models.invert(open_photo(photo, name, progress, person), name, progress)

    def render(self, face: Face) -> Image.Image:
        """RGB, at the generator's size."""
        return Image.fromarray(self.models.draw(self.models.checked(face).latent, face).numpy())

    def thumbnail(self, face: Face) -> Image.Image:
        """A quick 128 px likeness."""
        generator, latents = self.generator, self.models.checked(face).latent[None]
        # The preview is fitted to sampled faces, and miscolours those that may be inversions.
        plain = bool((latents == latents[0, 0]).all())
        draw = generator.preview if plain else generator.synthesize
        small = resize(draw(latents, self.models.tap(face)), GALLERY_SIZE)
        return Image.fromarray(to_pixels(small)[0].cpu().numpy())

    def parts(self, face: Face | PhotoSource, person: int | None = None) -> PartMasks:
        """A greyscale mask for each part's name: of the photo's size, or else the picture's."""
        if isinstance(face, Face):
            photo = face.photo.of(person) if face.photo and person is not None else None
            return part_masks(self.models, photo or face)
        return part_masks(
            self.models, open_photo(face, name_of(face), self.models.progress, person)
        )

    def run(self, request: Request) -> Result:
        """Every picture and measure of an edit is made here, whichever way it was asked for."""
        return render(self.models, request)

    def step(
        self,
        prompt: str,
        factor: float = DEFAULT_FACTOR,
        layers: str | Sequence[int | str] = AUTO,
        mapper: MapperChoice = None,
        region: PaintedRegion | None = None,
        reference: Face | PhotoSource | None = None,
        photo: Photo | None = None,
        person: int | str | None = None,
        variant: int = 0,
    ) -> Step:
        """Reads what the arguments name on this machine into a step, which then needs no file.

        factor: from -10 to 10; 0 gives the original.
        layers: "auto", or names and rows such as "coarse,fine" or "4-7".
        mapper: "instant", a file, or what `train` returned. None takes the best for the prompt.
        region: a mask over the aligned face or over `photo`, white or 1 where it may change.
        reference: a face or photo to take "hair" from, or the colour of another part.
        person: someone else in the face's photo, by their number from the left, or "all".
        variant: another take of a hairstyle or a hat.
        """
        taken = None
        if (source := reference) is not None:
            prompt, taken = with_reference(
                prompt,
                lambda: self.parts(source),
                lambda: (
                    self.models.checked(source) if isinstance(source, Face) else self.invert(source)
                ),
            )
        if mapper is None:
            mapper = own_mapper(read_prompt(prompt), self.generator, self.models.space)
        elif isinstance(mapper, str | Path) and mapper != INSTANT:
            mapper = open_mapper(Path(mapper).expanduser())
        photo = photo.of(person) if photo and isinstance(person, int) else photo
        painted = None if region is None else read_region(region, photo)
        return Step(
            prompt, factor, normalise_layers(layers), mapper, painted, person, variant, taken
        )

    def edit(
        self,
        face: Face | Edit,
        prompt: str,
        factor: float = DEFAULT_FACTOR,
        layers: str | Sequence[int | str] = AUTO,
        mapper: MapperChoice = None,
        region: PaintedRegion | None = None,
        reference: Face | PhotoSource | None = None,
        person: int | str | None = None,
        variant: int = 0,
    ) -> Edit:
        """One step on a face, or one more on an edit. The arguments are as for `step`."""
        photo = self.models.checked(face.face if isinstance(face, Result) else face).photo
        return self.apply(
            face,
            [self.step(prompt, factor, layers, mapper, region, reference, photo, person, variant)],
        )

    def apply(self, face: Face | Edit, steps: Sequence[Step]) -> Edit:
        """Finds the directions. The pictures are drawn when they are asked for."""
        if not isinstance(face, Result):
            return Edit.lazily(self.run, Request(face, steps))
        added = Request(face.face, steps).steps
        edit = Edit.lazily(self.run, Request(face.face, (*face.steps, *added)))
        return edit.following(face) if isinstance(face, Edit) else edit

    def predict(
        self, prompt: str, faces: Sequence[Face] | None = None, progress: Progress = silent
    ) -> list[str]:
        """The attributes entangled with the prompt, strongest first, in the atlas or in `faces`."""
        return entangled_attributes(self.models, prompt, self._all_checked(faces), progress)

    def train(
        self,
        prompt: str,
        recipe: Recipe | None = None,
        faces: Sequence[Face] | None = None,
        progress: Progress = silent,
        path: Path | None = None,
        force: bool = False,
    ) -> TrainedMapper:
        """PPE's mapper, trained on fresh samples or on `faces`, and saved as `path` if given.

        It resumes after a stop, or a failure to save.
        """
        recipe, faces = recipe or Recipe(), self._all_checked(faces)
        return train_mapper(self.models, prompt, recipe, faces, progress, path, force)

    def evaluate(
        self,
        prompt: str,
        faces: Sequence[Face] | None = None,
        count: int = 24,
        only: str | None = None,
        factor: float = DEFAULT_FACTOR,
        layers: str = AUTO,
        mapper: MapperChoice = None,
        progress: Progress = silent,
    ) -> experiment.Evaluation:
        """Baseline, masked and focused on `count` of `faces`, or of the seeds from 0 up.

        only: "men" or "women", as CLIP classifies them.
        """
        pool = Faces("seeds", range(MAX_SEED), self.sample) if faces is None else faces
        step = self.step(prompt, factor, layers, mapper)
        # Bad settings are refused before the long work.
        self.apply(self.sample(0), [step])
        return experiment.evaluate(self.models, step, pool, count, only, progress)

    def build_atlas(
        self,
        count: int | None = None,
        path: Path | None = None,
        force: bool = False,
        progress: Progress = silent,
    ) -> Path:
        """Draws `count` faces and saves the atlas, by default where this generator finds it."""
        return build_atlas(self.models, count, path, force, progress)

    def _all_checked(self, faces: Sequence[Face] | None) -> Faces | None:
        if faces is None:
            return None
        if not faces:
            raise InputError("The list of faces is empty. Give some, or None.")
        return Faces("faces", range(len(faces)), lambda index: self.models.checked(faces[index]))


def _title(network: Generator, name: str | Path) -> str:
    return (
        network.name if name in ("mobile", "stylegan2") else f"{network.name} ({Path(name).name})"
    )
