"""What the parser tells apart, and which points it finds. Left and right are the viewer's."""

PARTS = (
    "background",
    "clothes",
    "neck",
    "hair",
    "hat",
    "skin",
    "left brow",
    "right brow",
    "left eye",
    "right eye",
    "irises",
    "nose",
    "lips",
    "teeth",
    "mouth",
    "facial hair",
    "ears",
    "glasses",
)
# The small parts that count as skin when the whole head is in view.
INNER_PARTS = PARTS[PARTS.index("left brow") : PARTS.index("mouth") + 1]
OUTER_PARTS = tuple(part for part in PARTS if part not in INNER_PARTS)

# Each group's points, by their numbers in MediaPipe's face mesh.
MESH_POINTS = {
    # From the left ear, by the chin, to the right ear.
    "jaw": (234, 93, 132, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 361, 323, 454),
    # From left to right. It lies below the hairline.
    "forehead": (21, 103, 10, 332, 251),
    # From the outer end to the inner one.
    "left brow": (70, 63, 105, 66, 107),
    "right brow": (300, 293, 334, 296, 336),
    # The outer corner, the upper lid, the inner corner, then back along the lower lid.
    "left eye": (33, 160, 158, 133, 153, 144),
    "right eye": (263, 387, 385, 362, 380, 373),
    "irises": (468, 473),
    # Down the bridge to the tip, then the left wing, the base and the right wing.
    "nose": (168, 197, 5, 4, 129, 2, 358),
    # Clockwise from the left corner: the outer edge, and then the inner one.
    "lips": (61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91),
    "mouth": (78, 81, 13, 311, 308, 402, 14, 178),
}
MESH_ORDER = tuple(point for points in MESH_POINTS.values() for point in points)
LANDMARKS = {
    name: slice(MESH_ORDER.index(points[0]), MESH_ORDER.index(points[-1]) + 1)
    for name, points in MESH_POINTS.items()
}
"""Each group's rows in a parsing's landmarks."""
