"""The dark of a dropped jaw. The generator fills an open mouth with teeth."""

from ppe_core.accessories.layers import Layer, drawn, enlarged, places, soft
from ppe_core.parts.matting import ramp
from ppe_core.parts.parser import Parsing
from ppe_core.shapes.fields import oval, points

THROAT, TONGUE = (0.11, 0.04, 0.045), (0.42, 0.17, 0.18)
# In shares of the frame: how much of the upper teeth still shows.
UPPER_TEETH = 0.0095


def draw_open_mouth(face: Parsing) -> Layer:
    mouth = points(face, "mouth")
    inside = soft(drawn([mouth]), 0.003).maximum(
        ramp(enlarged(face.of("teeth", "mouth")), 0.2, 0.6)
    )
    offsets = places() - mouth[2]
    below = ramp(offsets.imag + 2 * offsets.real**2, UPPER_TEETH, UPPER_TEETH + 0.004)
    tongue = oval(places(), mouth[6], 0.055, 0.5 * float((mouth[6] - mouth[2]).imag) + 0.002, 0.1)
    return Layer.paint(0.95 * inside * below, THROAT).under(Layer.paint(inside * tongue, TONGUE))
