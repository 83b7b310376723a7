"""A loop from the unedited face to the result and back, one step after another."""

from dataclasses import replace

from PIL import Image

from ppe_core.editing.models import Models
from ppe_core.editing.people import alone, everyones_patches
from ppe_core.editing.steps import Steps
from ppe_core.editing.surface import draw_focused
from ppe_core.editing.verdict import settled
from ppe_core.faces import Face
from ppe_core.files.images import encode_animation
from ppe_core.photos.frames import shrunk
from ppe_core.photos.patches import apply_patches

FACE_SIZE, PHOTO_SIZE = 512, 960
FRAMES, MIN_FRAMES_A_STEP = 15, 2
FRAME_MS, PAUSE_MS = 70, 900


def animate(models: Models, face: Face, steps: Steps) -> bytes:
    """A WebP. Each frame is the edit at a share of its factor, not a cross-fade."""
    photo = face.photo and face.photo.shrunk(PHOTO_SIZE)

    def frame(shown: Steps) -> Image.Image:
        if photo:
            return apply_patches(photo.image, everyones_patches(models, face, photo, shown))
        pixels = draw_focused(models, face, settled(models, *alone(models, face, shown, 0)))
        return shrunk(Image.fromarray(pixels.numpy()), FACE_SIZE)

    count, frames = max(MIN_FRAMES_A_STEP, FRAMES // len(steps)), [frame(())]
    for index, step in enumerate(steps):
        for done in range(1, count + 1):
            partial = replace(step, factor=step.factor * (done / count))
            frames.append(frame((*steps[:index], partial)))
    one_way = [PAUSE_MS] + [FRAME_MS] * (len(frames) - 2)
    settings = {
        "picture": "photo" if photo else "focused",
        "face": face.name,
        **models.provenance,
        "steps": [step.settings for step in steps],
    }
    return encode_animation(frames + frames[-2:0:-1], 2 * one_way, settings)
