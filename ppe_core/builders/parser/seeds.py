"""Which outer parts each pixel may be, from the mesh, the person matte and CLIP's tags alone.

Most pixels are left with several parts to choose from. Those with one are the seeds.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.builders.parser.polygons import SIZE, area, ellipse, grown, places, polygon, shrunk
from ppe_core.parts.classes import OUTER_PARTS

# A tag is surely absent below the first rank, and surely present above the second.
SURE_RANKS = {
    "hat": (0.6, 0.9),
    "glasses": (0.68, 0.8),
    "sunglasses": (0.9, 0.955),
    "beard": (0.72, 0.9),
    "bald": (0.8, 0.96),
    "long hair": (0.4, 0.6),
}
TAGGED_PARTS = {"hat": "hat", "glasses": "glasses", "beard": "facial hair"}
# Distances between colours in [0, 1]: nearer than the first is skin, and past the second is not.
SKIN_DISTANCES = (0.16, 0.3)
SMOOTH = 0.012
_CHIN, _NOSE_TIP, _FOREHEAD, _BETWEEN_BROWS = 152, 4, 10, 9
# On each side: the face's edge at the ear, the jaw's corner, and which way is outwards.
_SIDES = ((234, 58, -1), (454, 288, 1))


Tags = Mapping[str, bool | None]
"""None where CLIP is unsure."""


class _Allowed:
    def __init__(self) -> None:
        self.parts = torch.ones(len(OUTER_PARTS), SIZE, SIZE, dtype=torch.bool)

    def never(self, part: str, where: Tensor | bool = True) -> None:
        self.parts[OUTER_PARTS.index(part)] &= ~torch.as_tensor(where)

    def only(self, where: Tensor, *parts: str) -> None:
        wanted = torch.tensor([part in parts for part in OUTER_PARTS])
        self.parts = torch.where(where, wanted[:, None, None], self.parts)


def sure_tags(ranks: Mapping[str, float]) -> Tags:
    return {
        tag: None if low <= ranks[tag] <= high else ranks[tag] > high
        for tag, (low, high) in SURE_RANKS.items()
    }


def allowed_parts(picture: Tensor, mesh: Tensor, person: Tensor, tags: Tags) -> Tensor:
    """(len(OUTER_PARTS), SIZE, SIZE) booleans. The picture and the matte are in [0, 1]."""
    allowed, (x, y) = _Allowed(), places()
    if not mesh.any():
        return allowed.parts
    face, body = area(mesh, "face"), shrunk(person > 0.9, 3)
    inside, outside = shrunk(face, 3), ~grown(face, 3)
    skin = (
        picture[:, inside & ~area(mesh, "lower face") & (y > mesh[_BETWEEN_BROWS, 1])]
        .median(dim=1)
        .values
    )
    distance = (picture - skin[:, None, None]).norm(dim=0)
    like_skin, unlike_skin = distance < SKIN_DISTANCES[0], distance > SKIN_DISTANCES[1]
    smooth = _roughness(picture) < SMOOTH
    chin, nose, top, brows = mesh[[_CHIN, _NOSE_TIP, _FOREHEAD, _BETWEEN_BROWS]]

    allowed.never("background", body & ellipse(nose, 0.4, 0.6))
    allowed.never("neck", y < nose[1])
    allowed.never("clothes", y < nose[1] - 0.1)
    allowed.never("skin", outside & (y > nose[1]))
    allowed.never("hat", y > nose[1] + 0.1)
    allowed.never("facial hair", (y < nose[1] - 0.1) | ~grown(area(mesh, "lower face"), 30))
    allowed.never("glasses", ~grown(area(mesh, "lenses"), 30))
    allowed.never("ears", ~(ellipse(mesh[234], 0.14, 0.2) | ellipse(mesh[454], 0.14, 0.2)))
    allowed.only(~grown(person > 0.05, 5) & outside, "background")
    allowed.only(inside, "skin", "hair", "hat", "glasses", "facial hair")

    no_glasses, no_beard = tags["glasses"] is False, tags["beard"] is False
    lower, lenses = grown(area(mesh, "lower face"), 4), grown(area(mesh, "lenses"), 12)
    bare = inside & (no_beard | ~lower) & (no_glasses | ~lenses)
    allowed.only(bare & (y > brows[1]) & (shrunk(face, 14) | like_skin), "skin")
    forehead = grown(face, 8) & (y < brows[1] - 0.03) & (no_glasses | ~lenses)
    allowed.only((bare | forehead) & shrunk(smooth & ~unlike_skin, 2), "skin")
    allowed.only(grown(area(mesh, "lips"), 1), "skin")
    if tags["glasses"]:
        allowed.only(area(mesh, "lenses"), "glasses")
    if tags["beard"]:
        beard = (area(mesh, "chin") | area(mesh, "moustache")) & ~grown(area(mesh, "lips"), 1)
        allowed.only(beard, "facial hair")

    crown = body & (y < top[1] - 0.07) & ((x - top[0]).abs() < 0.25)
    if tags["hat"]:
        allowed.only(grown(body, 2) & (y < top[1] - 0.02), "hat")
    elif tags["bald"]:
        allowed.only(body & (y < top[1] + 0.05) & smooth & ~unlike_skin, "skin")
    elif tags["hat"] is False and tags["bald"] is False:
        allowed.only(crown & (~smooth | (distance > 0.5)), "hair")
        allowed.only(inside & (y < brows[1] - 0.04) & unlike_skin & ~smooth & bare, "hair")

    throat = ellipse(chin + torch.tensor([0.3 * (0.5 - chin[0]), 0.05]), 0.12, 0.05)
    allowed.only(throat & outside & body & ~unlike_skin & no_beard, "neck")
    for ear, jaw, outwards in _SIDES:
        beyond = outwards * (x - mesh[jaw, 0])
        beside = ellipse(mesh[jaw] + torch.tensor([outwards * 0.09, -0.02]), 0.035, 0.06)
        covered = person[beside].mean()
        if covered < 0.2 and not tags["long hair"]:
            shoulder = (y > chin[1]) & (beyond > 0.03) & body & unlike_skin
            allowed.only(shoulder, "clothes")
            allowed.never("hair", (y > mesh[jaw, 1]) & (beyond > -0.2))
            lobe = ellipse(mesh[ear] + torch.tensor([outwards * 0.03, 0.02]), 0.03, 0.05)
            allowed.only(lobe & grown(body, 2) & outside & ~unlike_skin, "ears")
            nape = polygon(
                [mesh[jaw].tolist(), chin.tolist(), [mesh[jaw, 0] - outwards * 0.03, 0.9]]
            )
            allowed.only(nape & outside & body & like_skin & no_beard, "neck")
        elif covered > 0.95 and tags["long hair"] and not tags["hat"] and no_beard:
            length = (beyond > 0.06) & (y < mesh[jaw, 1] + 0.04) & ellipse(nose, 0.42, 0.6)
            at_ear = ellipse(mesh[ear], 0.07, 0.13) & ~unlike_skin
            ends = (beyond > 0.02) & (beyond < 0.1) & (y < chin[1]) & (y > mesh[jaw, 1])
            hair = body & outside & ~at_ear & (y > top[1]) & ~(smooth & ~unlike_skin)
            allowed.only((length | ends) & hair, "hair")

    for tag, part in TAGGED_PARTS.items():
        allowed.never(part, tags[tag] is False)
    return allowed.parts


def _roughness(picture: Tensor) -> Tensor:
    """Fine contrast as a share of the brightness. Strands have more than skin of any tone."""
    grey = (picture.mean(dim=0, keepdim=True) + 0.1).log()
    detail = (grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)).abs()
    return functional.avg_pool2d(detail, 5, 1, 2)[0]
