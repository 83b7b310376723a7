"""What tests measure on pictures."""

import numpy as np

from ppe_core.networks.generators.base import from_pixels


def embedded(editor, picture):
    return editor.models.embed(from_pixels(picture.pixels[None]))


def shift(editor, before, after, towards, away):
    """Towards one sentence and away from another, neither of which the edit was given."""
    texts = editor.models.clip.embed_texts([towards, away])
    return float((embedded(editor, after) - embedded(editor, before)) @ (texts[0] - texts[1]))


def person_distance(editor, first, second):
    """dlib's; 0.6 is another person."""
    dlib = editor.models.identity.get()
    return float(dlib.distance(*(dlib.embed(from_pixels(p.pixels[None])) for p in (first, second))))


def difference(image, other):
    return np.abs(np.asarray(image, int) - np.asarray(other, int)).max(axis=-1)
