"""Says when a face is one that cannot be edited well, and why."""

from ppe_core.attributes.measures import ParsedPicture, yaw
from ppe_core.editing.models import Models
from ppe_core.faces import Face
from ppe_core.photos.frames import FACE_CORNERS
from ppe_core.photos.texture import edge_strengths

MIN_WIDTH = 32
# Edges at 128 px against those at 64 px. Sharp photos have over 0.7.
MIN_SHARPNESS = 0.43
# Nineteen in twenty generated faces are turned less.
MAX_YAW = 0.23


def unsuitable(models: Models, face: Face) -> str:
    """Empty for most faces."""
    if face.detail and not models.detail(face):
        return (
            f"{face.name} was inverted on another generator, so only a rough likeness is drawn. "
            "Use that generator, or invert the photo again."
        )
    if not face.photo:
        return ""
    picture = face.photo.crop[0]
    width = round(face.photo.frame.side * float(abs(FACE_CORNERS[1] - FACE_CORNERS[0])))
    # The fault would be the copy's, and not the photo's.
    if face.photo.scale < 0.99 and width < 2 * MIN_WIDTH:
        return ""
    *_, fine, coarse = edge_strengths(picture)
    if width < MIN_WIDTH:
        return f"The face is only {width} px wide, too small to edit well. Use a larger photo."
    if fine < MIN_SHARPNESS * coarse:
        return "The face is too blurred to edit well. Use a sharper photo."
    if abs(yaw(ParsedPicture(picture, models.parse(picture), models.embed))) > MAX_YAW:
        return "The face is turned too far aside to edit well. Use a more frontal photo."
    return ""
