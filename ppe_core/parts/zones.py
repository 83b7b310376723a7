"""The zones that a region is made of: the parser's parts, with the skin divided by landmarks."""

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.networks.generators.base import resize
from ppe_core.parts.classes import LANDMARKS, PARTS
from ppe_core.parts.parser import Parsing

GRID = 64
ZONES = {
    "background": ("background",),
    "clothes": ("clothes",),
    "neck": ("neck",),
    "hair": ("hair", "hat"),
    "forehead": (),
    "eyebrows": ("left brow", "right brow"),
    "eyes": ("left eye", "right eye", "irises", "glasses"),
    "nose": ("nose",),
    "cheeks": (),
    "ears": ("ears",),
    "mouth": ("lips", "teeth", "mouth"),
    "jaw": ("facial hair",),
}
NAMES = list(ZONES)
HEAD = [name for name in NAMES if name not in ("background", "clothes")]

# In shares of the picture's side.
ABOVE_BROWS, ABOVE_EYES, BELOW_EYES = 0.015, 0.04, 0.07

# Where the zones lie on an average face. The instant mapper's directions depend on every cell.
_LETTERS = "bcnhfweokamj"
_USUAL_LAYOUT = """
bbbbbbbhhhhhhhhhhhhhhhhhhbbbbbbb
bbbbbbbhhhhhhhhhhhhhhhhhhbbbbbbb
bbbbbbhhhhhhhhhhhhhhhhhhhhbbbbbb
bbbbbbhhhhhhhhhhhhhhhhhhhhbbbbbb
bbbbbhhhhhhhhhhhhhhhhhhhhhhbbbbb
bbbbbhhhhhhhhhhhhhhhhhhhhhhbbbbb
bbbbhhhhhhhhhhhhhhhhhhhhhhhhbbbb
bbbbhhhhhhhhffffffffhhhhhhhhbbbb
bbbbhhhhhhffffffffffffhhhhhhbbbb
bbbbhhhhhhffffffffffffhhhhhhbbbb
bbbbhhhhhhffffffffffffhhhhhhbbbb
bbbbhhhhhwwffffffffffwwhhhhhbbbb
bbbbhhhhhwwwwwwffwwwwwwhhhhhbbbb
bbbbhhhhewwwwwwewwwwwwwehhhhbbbb
bbbaaaeeeeeeeeeeeeeeeeeeeeaaabbb
bbaaaaaeeeeeeeeeeeeeeeeeeaaaaabb
baaaaaaeeeeeeeeeeeeeeeeeaaaaaaab
aaaaaaaaeeeeeeeooeeeeeeeaaaaaaaa
aaaaaaaakkkkkooooookkkkkaaaaaaaa
aaaaaaaakkkkkooooookkkkkaaaaaaaa
aaaaaaakkkkkkooooookkkkkkaaaaaaa
aaaaaaakkkkkkjjjjjjkkkkkkaaaaaaa
aaaaaakkjjjjjmmmmmmjjjjjkkaaaaaa
aaaaajjjjjjjmmmmmmmmjjjjjjjaaaaa
ccaajjjjjjjjjmmmmmmjjjjjjjjjaacc
ccccjjjjjjjjjmmmmmmjjjjjjjjjcccc
ccccccjjjjjjjjjjjjjjjjjjjjcccccc
cccccccjjjjjjjjjjjjjjjjjjccccccc
cccccccccjjjjjjjjjjjjjjccccccccc
ccccccccccnnjjjjjjjjnncccccccccc
ccccccccccnnnnnnnnnnnncccccccccc
ccccccccccnnnnnnnnnnnncccccccccc
"""


def among(*names: str) -> Tensor:
    """One boolean for each of `NAMES`."""
    return torch.tensor([name in names for name in NAMES])


def usual_layout() -> Tensor:
    """(32, 32) indices into `NAMES`."""
    return torch.tensor([list(map(_LETTERS.index, row)) for row in _USUAL_LAYOUT.split()])


def zones_of(parsing: Parsing) -> Tensor:
    """uint8 (64, 64) indices into `NAMES`."""
    parts = resize(parsing.probabilities[None], GRID)[0]
    scores = torch.stack(
        [parts[[PARTS.index(p) for p in zone]].sum(dim=0) for zone in ZONES.values()]
    )

    def height(*groups: str) -> Tensor:
        return torch.cat([parsing.landmarks[LANDMARKS[group], 1] for group in groups])

    eyes, y = height("left eye", "right eye").mean(), (torch.arange(GRID) + 0.5) / GRID
    # Going down the face, each of these starts at its height.
    starts = {
        "eyebrows": height("left brow", "right brow").min() - ABOVE_BROWS,
        "eyes": eyes - ABOVE_EYES,
        "cheeks": eyes + BELOW_EYES,
        "jaw": height("nose").max(),
    }
    rows = torch.full((GRID,), NAMES.index("forehead"))
    for name, start in starts.items():
        rows[y >= start] = NAMES.index(name)
    skin = functional.one_hot(rows, len(NAMES)).T[:, :, None] * parts[PARTS.index("skin")]
    labels = (scores + skin).argmax(dim=0)
    # Glasses cross the bridge of the nose, and CLIP is content with half a pair.
    bridge = (labels == NAMES.index("nose")) & (rows == NAMES.index("eyes"))[:, None]
    return torch.where(bridge, NAMES.index("eyes"), labels).byte()
