"""Each shape by its name: its field on a face, and the part that has to show for it to be seen."""

import cmath
from collections.abc import Callable

from ppe_core.parts.parser import Parsing
from ppe_core.prompts.shapes import Shape
from ppe_core.shapes import features, pose
from ppe_core.shapes.fields import Field, points

# The head's turn, as the nose's offset, past which a warp would fold the far cheek.
MAX_YAW = 0.23
MAX_AMOUNT = 2.0

_FIELDS: dict[str, tuple[Callable[[Parsing, float], Field], str]] = {
    "face width": (features.face_width, "jaw"),
    "jaw width": (features.jaw_width, "jaw"),
    "jaw angle": (features.jaw_angle, "jaw"),
    "chin width": (features.chin_width, "jaw"),
    "chin length": (features.chin_length, "jaw"),
    "beard length": (features.beard_length, "jaw"),
    "cheekbones": (features.cheekbones, "cheeks"),
    "forehead height": (features.forehead_height, "forehead"),
    "nose size": (features.nose_size, "nose"),
    "nose width": (features.nose_width, "nose"),
    "nose length": (features.nose_length, "nose"),
    "lip fullness": (features.lip_fullness, "mouth"),
    "mouth width": (features.mouth_width, "mouth"),
    "mouth corners": (features.mouth_corners, "mouth"),
    "jaw drop": (features.jaw_drop, "mouth"),
    "smirk": (features.smirk, "mouth"),
    "eye size": (features.eye_size, "eyes"),
    "eye opening": (features.eye_opening, "eyes"),
    "eye spacing": (features.eye_spacing, "eyes"),
    "brow height": (features.brow_height, "eyebrows"),
    "brow arch": (features.brow_arch, "eyebrows"),
    "brow slant": (features.brow_slant, "eyebrows"),
    "brow thickness": (features.brow_thickness, "eyebrows"),
    "gaze across": (pose.gaze_across, "eyes"),
    "gaze down": (pose.gaze_down, "eyes"),
    "turn": (pose.turn, ""),
    "nod": (pose.nod, ""),
    "tilt": (pose.tilt, ""),
}


def zone_of(shape: Shape) -> str:
    """Empty for the whole head."""
    return _FIELDS[shape.name][1] if shape.name in _FIELDS else "eyes" * ("eyes" in shape.name)


def fitted_to(face: Parsing, shape: Shape, across: complex) -> Shape:
    """As far as it has to go, or can go, on this face. `across` is its frame's, in the picture."""
    yaw = float(face.nose_offset[0])
    name, amount = shape.name, shape.amount
    match name:
        case "ahead":
            name, amount = "turn", -yaw / pose.TURN * min(amount, 1)
        case "eyes ahead":
            eyes = [points(face, f"{side} eye") for side in ("left", "right")]
            aside = points(face, "irises").mean() - sum(eye[[0, 3]].mean() for eye in eyes) / 2
            name, amount = "gaze across", -float(aside.real) / 0.02 * min(amount, 1)
        case "upright":
            name, amount = "tilt", -cmath.phase(across) / pose.TILT * min(amount, 1)
        case "turn":
            room = max(MAX_YAW - yaw * (1 if amount > 0 else -1), 0) / pose.TURN
            amount = max(min(amount, room), -room)
    return Shape(name, max(min(amount, MAX_AMOUNT), -MAX_AMOUNT))


def field_of(face: Parsing, shape: Shape) -> Field:
    return _FIELDS[shape.name][0](face, shape.amount)
