"""Steps on several people in one photo. Each is edited alone, and the changes add up."""

from dataclasses import replace

from ppe_core.editing.models import Models
from ppe_core.editing.steps import Steps, people_of
from ppe_core.editing.surface import Surface
from ppe_core.editing.verdict import settled
from ppe_core.faces import Face
from ppe_core.photos.patches import Patch, added_up
from ppe_core.photos.photo import Photo


def alone(models: Models, face: Face, steps: Steps, person: int) -> tuple[Face, Steps]:
    """One person's face, and the steps that are on them."""
    own = tuple(replace(step, person=None) for step in steps if person in people_of(face, step))
    if face.photo and person != face.photo.person:
        face = models.invert(face.photo.of(person), face.name, models.progress)
    return face, own


def subject(models: Models, face: Face, steps: Steps) -> tuple[Face, Steps]:
    """Whom the aligned pictures show: the last step's person, or of several the face's own."""
    people = people_of(face, steps[-1])
    own = face.photo.person if face.photo else 0
    return alone(models, face, steps, own if own in people else people[0])


def everyones_patches(models: Models, face: Face, photo: Photo, steps: Steps) -> tuple[Patch, ...]:
    """`photo` is the face's own, at any size."""
    each = []
    for person in sorted({person for step in steps for person in people_of(face, step)}):
        own_face, own_steps = alone(models, face, steps, person)
        each.append(
            Surface(models, own_face, photo.of(person)).patches(
                settled(models, own_face, own_steps)
            )
        )
    return added_up(photo.image, each)
