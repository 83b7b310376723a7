"""Turns "the man on the left" in a prompt into a step on that person."""

from dataclasses import replace

import torch

from ppe_core.editing.models import Models
from ppe_core.editing.steps import EVERYONE, Step, Steps
from ppe_core.errors import InputError
from ppe_core.photos.photo import Photo, largest_of
from ppe_core.prompts.people import Who, split_people
from ppe_core.prompts.rewriting import normalise

# In CLIP's cosine: how far the best match must be ahead of the next.
CLEAR_LEAD = 0.008


def addressed(models: Models, photo: Photo | None, steps: Steps) -> Steps:
    """One step for each person that a prompt names. On a single face, the names are passed over."""
    if not photo or len(photo.frames) == 1:
        return steps
    return tuple(each for step in steps for each in _split(models, photo, step))


def _split(models: Models, photo: Photo, step: Step) -> list[Step]:
    named = [(who, words) for who, words in split_people(normalise(step.prompt)) if who]
    if step.person is not None or not named:
        return [step]
    steps = []
    for who, words in named:
        people = [_person(models, photo, who)]
        if who.excepted:
            people = [each.number for each in photo.people() if each.number not in people]
        steps += [replace(step, prompt=words, person=person) for person in people]
    return steps


def _person(models: Models, photo: Photo, who: Who) -> int | str:
    count = len(photo.people())
    if who.everyone:
        return EVERYONE
    if who.index is not None and -count <= who.index < count:
        return who.index % count
    if who.place == "middle" and count % 2:
        return count // 2
    if who.place == "front":
        return largest_of(photo.frames)
    if who.place == "back":
        return min(range(count), key=lambda number: photo.frames[number].side)
    if who.look:
        seen = torch.cat([models.embed(photo.of(number).crop[0]) for number in range(count)])
        wanted, anyone = models.clip.embed_texts(
            [f"a photo of a {w}" for w in (who.look, "person")]
        )
        (best, second), (number, _) = (seen @ (wanted - anyone)).topk(2)
        if best - second >= CLEAR_LEAD:
            return int(number)
    raise InputError(
        f"It is not clear which of the {count} people “{who.words}” is. Count from one side, as in "
        "'the second from the left'."
    )
