"""What is asked for, as plain data: a picture is a face and a sequence of steps."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np

from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.files.mapper_checkpoint import TrainedMapper
from ppe_core.layers import DEFAULT_FACTOR, ROWS, WIDTH, check_factor, describe_layers, parse_layers
from ppe_core.limits import MAX_VARIANT, check_step_count
from ppe_core.parts.zones import GRID
from ppe_core.prompts.grammar import Prompt, Reading, describe, read_prompt, reading_of

AUTO = "auto"
INSTANT = "instant"
EVERYONE = "all"
PICTURES = ("original", "baseline", "masked", "focused")
USUAL_OUTPUTS = (*PICTURES, "start", "photo", "changes", "scores", "caution")
OUTPUTS = (*USUAL_OUTPUTS, "animation")


@dataclass(frozen=True, eq=False)
class Step:
    """Two steps are equal if they ask for the same, however their prompts were typed."""

    prompt: str
    factor: float = DEFAULT_FACTOR
    layers: str = AUTO
    mapper: TrainedMapper | str | None = None
    """None takes a shipped mapper where one fits, and the instant one elsewhere."""
    region: bytes | None = field(default=None, repr=False)
    """64x64 grey levels in the aligned face's frame. None finds the region."""
    person: int | str | None = None
    """In a photo: a number from the left, or "all". None is the face's own person."""
    variant: int = 0
    """Which take of a hairstyle or a hat."""
    reference: bytes | None = field(default=None, repr=False)
    """The float16 latent of the face whose hairstyle it takes."""
    attempt: int = field(default=0, repr=False)
    """Set while it is drawn, when a first try fails its check."""

    def __post_init__(self) -> None:
        read_prompt(self.prompt)
        object.__setattr__(self, "factor", check_factor(self.factor))
        object.__setattr__(self, "layers", normalise_layers(self.layers))
        if not (isinstance(self.mapper, TrainedMapper) or self.mapper in (None, INSTANT)):
            raise InputError("A step's mapper is None, 'instant' or a trained mapper.")
        sized = isinstance(self.region, bytes) and len(self.region) == GRID**2
        if not (self.region is None or sized):
            raise InputError(
                f"A step's region is {GRID}x{GRID} bytes. Use Editor.step to read one."
            )
        if isinstance(self.person, Integral) and not isinstance(self.person, bool):
            object.__setattr__(self, "person", int(self.person))
        if not (self.person in (None, EVERYONE) or (type(self.person) is int and self.person >= 0)):
            raise InputError("A step's person is a whole number from 0, or 'all'.")
        whole = isinstance(self.variant, Integral) and not isinstance(self.variant, bool)
        if not (whole and 0 <= self.variant <= MAX_VARIANT):
            raise InputError(f"A variant is a whole number from 0 to {MAX_VARIANT}.")
        object.__setattr__(self, "variant", int(self.variant))
        if self.reference is not None and not _is_latent(self.reference):
            raise InputError("A step's reference is a latent's bytes. Use Editor.step to make one.")

    @cached_property
    def reading(self) -> Reading:
        return reading_of(self.prompt)

    @cached_property
    def terms(self) -> Prompt:
        return read_prompt(self.prompt)

    @property
    def automatic(self) -> bool:
        """Naming a mapper or layers asks for the masked edit, and for no other way."""
        return self.mapper is None and self.layers == AUTO

    @cached_property
    def key(self) -> Hashable:
        """Stands for the step in a cache, without holding a mapper's weights."""
        mapper = self.mapper
        named = (mapper.name, mapper.fingerprint) if isinstance(mapper, TrainedMapper) else mapper
        asked = self.terms, self.reading.kept, self.factor, self.layers, named, self.region
        return *asked, self.person, self.variant, self.reference, self.attempt

    @property
    def settings(self) -> dict[str, object]:
        return (
            {
                "prompt": describe(self.terms + self.reading.kept),
                "factor": self.factor,
                "layers": self.layers,
                "mapper": self.mapper.name
                if isinstance(self.mapper, TrainedMapper)
                else self.mapper,
                "region": AUTO if self.region is None else "own",
            }
            | ({} if self.person is None else {"person": self.person})
            | ({"variant": self.variant} if self.variant else {})
            | ({"reference": "own"} if self.reference else {})
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


Steps = tuple[Step, ...]


def _is_latent(content: object) -> bool:
    sized = isinstance(content, bytes) and len(content) == 2 * ROWS * WIDTH
    return sized and bool(np.isfinite(np.frombuffer(content, "<f2")).all())  # type: ignore[call-overload]


def normalise_layers(layers: str | Sequence[int | str]) -> str:
    automatic = isinstance(layers, str) and layers.strip().lower() == AUTO
    return AUTO if automatic else describe_layers(parse_layers(layers))


@dataclass(frozen=True)
class Request:
    face: Face
    steps: Sequence[Step]
    """Oldest first."""
    outputs: Collection[str] = USUAL_OUTPUTS
    """Only these are drawn or measured."""

    def __post_init__(self) -> None:
        if not (isinstance(self.steps, Sequence) and all(isinstance(s, Step) for s in self.steps)):
            raise InputError("Give a list of steps, from edit.steps, read_steps() or Step().")
        check_step_count(len(self.steps))
        if not set(self.outputs) <= set(OUTPUTS):
            raise InputError(f"A request's outputs are a list of {', '.join(OUTPUTS)}.")
        object.__setattr__(self, "steps", tuple(self.steps))
        object.__setattr__(self, "outputs", frozenset(self.outputs))


def people_of(face: Face, step: Step) -> list[int]:
    """Whom a step is on. A face with no photo is person 0."""
    photo = face.photo
    if photo is None:
        if step.person not in (None, EVERYONE, 0):
            raise InputError(
                f"{face.name} is not a group photo, so it has no person {step.person}."
            )
        return [0]
    if step.person == EVERYONE:
        return [person.number for person in photo.people()]
    return [photo.person if step.person is None else photo.of(int(step.person)).person]


def cache_key(face: Face, steps: Steps) -> tuple[Hashable, ...]:
    """All that decides the aligned picture."""
    return *face.key, *(step.key for step in steps)
