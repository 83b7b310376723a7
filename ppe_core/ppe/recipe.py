"""The settings that a mapper is trained with."""

import math
from dataclasses import dataclass

from ppe_core.errors import InputError

MAX_STEPS = 1_000_000
# PPE's weight for the mean square. L1's gives the same pull at the size of a typical edit.
LATENT_WEIGHTS = {"l2": 0.8, "l1": 0.2}


@dataclass(frozen=True)
class Recipe:
    steps: int = 440
    regulariser: str = "l2"
    entanglement_weight: float = 100.0
    """0 gives plain StyleCLIP."""
    identity_weight: float = 0.1
    seed: int = 0
    learning_rate: float = 0.4

    def __post_init__(self) -> None:
        if not (isinstance(self.steps, int) and 1 <= self.steps <= MAX_STEPS):
            raise InputError(f"The steps must be a whole number from 1 to {MAX_STEPS:,}.")
        if self.regulariser not in LATENT_WEIGHTS:
            raise InputError("The regulariser must be l2 or l1.")
        if not all(0 <= w < math.inf for w in (self.entanglement_weight, self.identity_weight)):
            raise InputError("A loss weight must be a finite number, 0 or more.")
        if not 0 < self.learning_rate <= 10:
            raise InputError("The learning rate must be over 0 and at most 10.")
        if not (isinstance(self.seed, int) and 0 <= self.seed < 2**31):
            raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1}.")
