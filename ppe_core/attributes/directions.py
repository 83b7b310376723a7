"""Directions in W: how faces differ as they show more of one thing."""

from functools import cache

from torch import Tensor

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED

KIND = "directions"


@cache
def age_text() -> Tensor:
    """CLIP's (512,) from young to old. It is kept with the shipped directions, and suits any W."""
    return store.load(SHIPPED / f"{KIND}.safetensors", KIND)[0]["age text"].float()
