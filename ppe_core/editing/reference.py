"""Takes a part's colour from another face or photo."""

from functools import partial

from ppe_core.editing.colouring import Surface
from ppe_core.editing.models import Models
from ppe_core.errors import InputError
from ppe_core.faces import Face
from ppe_core.parts.mattes import PartMap, PartMasks
from ppe_core.photos.parsing import parse_photo
from ppe_core.photos.photo import Photo
from ppe_core.prompts.colours import split_part
from ppe_core.prompts.grammar import Term, describe, read_prompt
from ppe_core.recolouring.dye import median_colour

_NOUNS = {"facial hair": "beard", "irises": "eyes"}
_LIKENESS = {"same", "like", "that", "those", "as", "from", "reference", "copy", "match"}


def part_masks(models: Models, source: Face | Photo) -> PartMasks:
    if isinstance(source, Photo):
        found = parse_photo(source, models.generator.device, models.progress)
        parts = PartMap.of(found.box, found.probabilities)
        return PartMasks(source.image, found.box, partial(parts.matte, source.image))
    surface = Surface(models, models.checked(source), source.photo)
    return PartMasks(surface.image(()), surface.parts(()).box, partial(surface.matte, ()))


def with_colours_of(reference: PartMasks, prompts: list[str]) -> list[str]:
    """With a hex code for each part that is named alone, so that a step needs no photo."""
    read = [read_prompt(prompt) for prompt in prompts]
    coloured = [tuple(_coloured(term, reference) for term in terms) for terms in read]
    if coloured == read:
        raise InputError(
            "A reference gives the colour of a part. Name one by itself: hair, beard, brows, lips "
            "or eyes."
        )
    return list(map(describe, coloured))


def _coloured(term: Term, reference: PartMasks) -> Term:
    part, others = split_part(term.phrase)
    if part is None or set(others) - _LIKENESS or term.sign < 0:
        return term
    matte = reference.matte(part)
    if not matte.found:
        raise InputError(f"Found no {part} in the reference. Choose one that shows more of it.")
    return Term(f"{median_colour(reference.image, matte)} {_NOUNS.get(part, part)}", 1)
