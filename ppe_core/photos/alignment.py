"""Finds the faces in a photo, at any tilt, and frames each as FFHQ does."""

import cmath
import math
from dataclasses import dataclass, replace

import torch
from PIL import Image, ImageOps
from torch import Tensor

from ppe_core.limits import MAX_PEOPLE
from ppe_core.photos.frames import Frame, as_tensor, sample, shrunk
from ppe_core.photos.mtcnn import Mtcnn

# The photo's longer side in each search, and the turns tried, in degrees. The first two always
# run, and each later one only if nothing has been found.
SEARCHES = (
    (360, (0, 45, -45, 90, -90, 180)),
    (1600, (0,)),
    (1280, (40, -40)),
    (3200, (0,)),
)
SMALLEST_FACE = 24
# A photo is enlarged by at most this, for faces of a few pixels.
MAX_ENLARGEMENT = 1.5
REFINING_ROUNDS = 3
MIN_PROBABILITY, SURE_PROBABILITY = 0.9, 0.995
# Where MTCNN's own box lies in an FFHQ frame, in shares of its side.
_BOX_CENTRE, _BOX_SIDE = 0.5 + 0.55j, 0.72
_JITTERS = (0, 0.025, -0.025, 0.025j, -0.025j)
_MIRRORED_ORDER = [1, 0, 2, 4, 3]
# A square photo whose face is this near to FFHQ's framing was aligned already.
ALIGNED_WITHIN = 0.12


@dataclass(frozen=True)
class _Detection:
    frame: Frame
    probability: float

    @property
    def sure(self) -> bool:
        return self.probability >= SURE_PROBABILITY

    def is_at(self, frame: Frame) -> bool:
        return abs(self.frame.centre - frame.centre) < 0.3 * max(self.frame.side, frame.side)


def ffhq_frame(landmarks: Tensor) -> Frame:
    """From five landmarks, by FFHQ's rule. Its factors are adjusted to where MTCNN puts them, so
    that a generated face is framed as it was drawn."""
    left_eye, right_eye, _, left_lip, right_lip = landmarks.tolist()
    eyes, between = (left_eye + right_eye) / 2, right_eye - left_eye
    down = (left_lip + right_lip) / 2 - eyes
    side = max(3.92 * abs(between), 3.53 * abs(down), 1)
    return Frame(eyes + 0.115 * down, cmath.rect(side, cmath.phase(between - 1j * down)))


def find_faces(detector: Mtcnn, image: Image.Image) -> tuple[Frame, ...]:
    """Left to right. Past the limit on people, the smaller ones are not looked at."""
    faces: list[_Detection] = []
    for index, (longest, turns) in enumerate(SEARCHES):
        if faces and index >= 2:
            break
        small = _at_most(image, longest if index else min(longest, max(image.size)))
        ratio = max(image.size) / max(small.size)
        rough = [frame for turn in turns for frame in _search(detector, small, turn)]
        for frame in sorted(rough, key=lambda frame: -frame.side):
            # Turned searches see one face many times, and only some of those views are upright.
            known = any(face.is_at(frame.scaled(ratio)) and face.sure for face in faces)
            if known or len(faces) > MAX_PEOPLE:
                continue
            found = _refined(detector, small, frame)
            found = replace(found, frame=found.frame.scaled(ratio))
            rivals = [face for face in faces if face.is_at(found.frame)]
            if found.probability >= max([MIN_PROBABILITY, *(face.probability for face in rivals)]):
                faces = [face for face in faces if face not in rivals] + [found]
    frames = (_snapped(_refined(detector, image, face.frame).frame, image) for face in faces)
    return tuple(sorted(frames, key=lambda frame: frame.centre.real))


def _at_most(image: Image.Image, longest: int) -> Image.Image:
    if MAX_ENLARGEMENT * max(image.size) <= longest:
        return ImageOps.scale(image, MAX_ENLARGEMENT)
    return shrunk(image, longest)


def _search(detector: Mtcnn, image: Image.Image, degrees: int) -> list[Frame]:
    turned = image.rotate(degrees, Image.Resampling.BILINEAR, expand=True)
    landmarks = detector.find(as_tensor(turned), SMALLEST_FACE)
    back = cmath.rect(1, math.radians(degrees))
    landmarks = (landmarks - complex(*turned.size) / 2) * back + complex(*image.size) / 2
    return [ffhq_frame(face) for face in landmarks]


def _refined(detector: Mtcnn, image: Image.Image, frame: Frame) -> _Detection:
    """Finds the landmarks again once it is upright. Averaging over shifted and mirrored views makes
    the frame all but independent of the first guess, and of the file's compression."""
    steps = (torch.arange(48) + 0.5) / 48
    centres = _BOX_CENTRE + torch.tensor(_JITTERS)[:, None]
    boxes = centres[:, None] + _BOX_SIDE * (steps + 1j * steps[:, None] - (0.5 + 0.5j))
    probability = 0.0
    for _ in range(REFINING_ROUNDS):
        if not (0 <= frame.centre.real < image.width and 0 <= frame.centre.imag < image.height):
            return _Detection(frame, 0)
        crop = frame.cut(image, 72)[0]
        views = torch.cat([sample(crop, torch.view_as_real(box)) for box in boxes])
        probabilities, landmarks = detector.find_landmarks(torch.cat([views, views.flip(3)]))
        plain, mirrored = landmarks.chunk(2)
        offsets = (plain - mirrored[:, _MIRRORED_ORDER].conj()) / 2
        frame = ffhq_frame(frame.to_photo((centres + _BOX_SIDE * offsets).mean(dim=0)))
        probability = float(probabilities.mean())
    return _Detection(frame, probability)


def _snapped(frame: Frame, image: Image.Image) -> Frame:
    """An aligned photo is taken as it is, rather than resampled and padded for nothing."""
    whole = Frame(complex(*image.size) / 2, image.width)
    offset = 2 * abs(frame.centre - whole.centre) + abs(frame.across - whole.across)
    aligned = image.width == image.height and offset < ALIGNED_WITHIN * whole.side
    return whole if aligned else frame
