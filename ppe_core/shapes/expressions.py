"""What the brows, eyes and mouth do in each expression, as in the Facial Action Coding System."""

from ppe_core.prompts.attributes import Attribute
from ppe_core.prompts.shapes import Shape

_EXPRESSIONS: dict[str, dict[str, float]] = {
    "anger": {
        "brow slant": -0.65,
        "eye opening": -0.35,
        "mouth corners": -0.45,
        "lip fullness": -0.4,
    },
    "sadness": {"brow slant": 0.8, "eye opening": -0.45, "mouth corners": -1},
    "worry": {"brow slant": 0.9, "mouth corners": -0.5},
    "fear": {"brow slant": 0.7, "brow height": 0.4, "eye opening": 0.9, "mouth corners": -0.7},
    "disgust": {"brow slant": -0.5, "eye opening": -0.7, "nose length": -0.5, "mouth corners": -1},
    "surprise": {"brow height": 0.9, "eye opening": 0.75, "jaw drop": 1},
    "pout": {"lip fullness": 1, "mouth width": -0.9},
    "smirk": {"smirk": 1},
}
# For a name, a sign and whether it is slight. The generator's own change is too faint in these.
_SLIGHT = {
    ("smile", 1, True): Shape("mouth corners", 0.55),
    ("smile", -1, False): Shape("mouth corners", -0.3),
}


def shapes_for(attribute: Attribute) -> tuple[Shape, ...]:
    if (attribute.name, attribute.sign) == ("closed eyes", -1):
        return (Shape("eye opening", 0.8),)
    if shape := _SLIGHT.get((attribute.name, attribute.sign, attribute.degree < 0)):
        return (shape,)
    # Taking an expression off goes to a plain face, and not to the opposite one.
    scale = 1 + 0.25 * attribute.degree if attribute.sign > 0 else -0.4
    shapes = _EXPRESSIONS.get(attribute.name, {})
    return tuple(Shape(name, scale * amount) for name, amount in shapes.items())
