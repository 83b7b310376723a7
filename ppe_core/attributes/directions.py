"""The shipped directions in config-f's W: how faces differ as they show more of one thing."""

from functools import cache

from torch import Tensor

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED

KIND = "directions"
SHIPPED_DIRECTIONS = SHIPPED / "directions.safetensors"


@cache
def shipped_directions() -> dict[str, Tensor]:
    """Name to (18, 512), zero in the rows that do not draw the thing. The donors' latents and
    CLIP's (512,) from young to old are kept here too."""
    return {name: t.float() for name, t in store.load(SHIPPED_DIRECTIONS, KIND)[0].items()}
