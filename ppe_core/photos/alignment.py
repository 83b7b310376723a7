"""Finds the faces in a photo, at any tilt, and frames each as FFHQ does."""

import cmath
import math
from dataclasses import dataclass

import torch
from PIL import Image
from torch import Tensor

from ppe_core.photos.frames import Frame, as_tensor, sample, shrunk
from ppe_core.photos.mtcnn import Mtcnn

# The photo's longer side in each search, and the turns tried, in degrees. A search runs only if
# the ones before it found nothing.
SEARCHES = ((360, (0, 45, -45, 90, -90, 180)), (1280, (0, 40, -40)), (3200, (0,)))
SMALLEST_FACE = 24
MAX_CANDIDATES = 24
REFINING_ROUNDS = 3
MIN_PROBABILITY = 0.9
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

    def overlaps(self, other: "_Detection") -> bool:
        reach = 0.3 * max(self.frame.side, other.frame.side)
        return abs(self.frame.centre - other.frame.centre) < reach


def ffhq_frame(landmarks: Tensor) -> Frame:
    """From five landmarks, by FFHQ's rule. Its factors are adjusted to where MTCNN puts them, so
    that a generated face is framed as it was drawn."""
    left_eye, right_eye, _, left_lip, right_lip = landmarks.tolist()
    eyes, between = (left_eye + right_eye) / 2, right_eye - left_eye
    down = (left_lip + right_lip) / 2 - eyes
    side = max(3.92 * abs(between), 3.53 * abs(down), 1)
    return Frame(eyes + 0.115 * down, cmath.rect(side, cmath.phase(between - 1j * down)))


def find_faces(detector: Mtcnn, image: Image.Image) -> list[Frame]:
    """Largest first."""
    for longest, turns in SEARCHES:
        small = shrunk(image, longest)
        rough = [frame for turn in turns for frame in _search(detector, small, turn)]
        rough = sorted(rough, key=lambda frame: -frame.side)[:MAX_CANDIDATES]
        detections = [_refined(detector, small, frame) for frame in rough]
        faces: list[_Detection] = []
        for detection in sorted(detections, key=lambda detection: -detection.probability):
            if detection.probability >= MIN_PROBABILITY and not any(map(detection.overlaps, faces)):
                faces.append(detection)
        if faces:
            frames = [face.frame.scaled(max(image.size) / max(small.size)) for face in faces]
            largest, *others = sorted(frames, key=lambda frame: -frame.side)
            return [_snapped(_refined(detector, image, largest).frame, image), *others]
        if small is image and longest > SEARCHES[0][0]:
            break
    return []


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
