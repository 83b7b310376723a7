"""What a check found wrong with a picture."""

from dataclasses import dataclass

WEAKER, STRONGER = 1, 2
STRENGTHS = (1.0, 0.7, 1.35)
"""Of a move of the latent, for each attempt. An attempt also takes another donor or way."""


@dataclass(frozen=True)
class Fault:
    message: str
    remedy: int = 0
    """The attempt that may mend it, if any."""
