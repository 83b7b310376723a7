"""Takes a part's colour, or a hairstyle, from another face or photo."""

from collections.abc import Callable
from functools import partial

from ppe_core.editing.models import Models
from ppe_core.editing.surface import Surface
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.parts.mattes import PartMap, PartMasks
from ppe_core.photos.parsing import parse_photo
from ppe_core.photos.photo import Photo
from ppe_core.prompts.colours import split_part
from ppe_core.prompts.grammar import Term, describe, reading_of
from ppe_core.prompts.words import telling, words_of
from ppe_core.recolouring.dye import median_colour

_NOUNS = {"facial hair": "beard", "irises": "eyes"}
_LIKENESS = {"same", "like", "that", "those", "as", "from", "reference", "copy", "match"}
_CUT = {"hairstyle", "haircut", "hairdo", "cut"}
HAIRSTYLE = Term("hairstyle", 1)


def part_masks(models: Models, source: Face | Photo) -> PartMasks:
    if isinstance(source, Photo):
        found = parse_photo(source, models.generator.device, models.progress)
        parts = PartMap.of(found.box, found.probabilities)
        return PartMasks(source.image, found.box, partial(parts.matte, source.image))
    surface = Surface(models, models.checked(source), source.photo)
    return PartMasks(surface.image(()), surface.parts(()).box, partial(surface.matte, ()))


def takes_from_reference(prompt: str) -> bool:
    return any(any(_wanted(term)) for term in reading_of(prompt).terms)


def with_reference(
    prompt: str, parts: Callable[[], PartMasks], face: Callable[[], Face]
) -> tuple[str, bytes | None]:
    """A step's prompt and reference, which need no photo: a colour becomes a hex code, and a cut
    is the reference's latent."""
    if not takes_from_reference(prompt):
        raise InputError(
            "A reference gives a part its look. Name one by itself: hair, hairstyle, hair colour, "
            "beard, brows, lips or eyes."
        )
    reading, terms, latent = reading_of(prompt), [], None
    for term in reading.terms:
        part, cut = _wanted(term)
        if cut:
            terms.append(HAIRSTYLE)
            latent = face().latent.numpy().astype("<f2").tobytes()
        if part and (colour := _colour(parts(), part, needed=not cut)):
            terms.append(colour)
        if not (part or cut):
            terms.append(term)
    return describe((*terms, *reading.kept)), latent


def _wanted(term: Term) -> tuple[str | None, bool]:
    """The part whose colour is taken, and whether the cut is."""
    words = set(words_of(term.phrase)) - _LIKENESS
    if term.sign < 0:
        return None, False
    if words & {*_CUT, "style"} and set(telling(list(words))) <= {*_CUT, "hair"}:
        return None, True
    part, others = split_part(term.phrase)
    if part is None or set(others) - _LIKENESS:
        return None, False
    return part, part == "hair" and not words & {"colour", "color"}


def _colour(reference: PartMasks, part: str, needed: bool) -> Term | None:
    if (matte := reference.matte(part)).found:
        return Term(f"{median_colour(reference.image, matte)} {_NOUNS.get(part, part)}", 1)
    if needed:
        raise InputError(f"Found no {part} in the reference. Choose one that shows more of it.")
    return None
