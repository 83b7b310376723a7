"""L-BFGS with a capped step in place of a line search, which bfloat16's rounding would derail."""

from collections import deque

from torch import Tensor

MEMORY = 50
FIRST_STEP, MAX_STEP = 0.03, 0.08


class Descent:
    def __init__(self) -> None:
        self._pairs: deque[tuple[Tensor, Tensor]] = deque(maxlen=MEMORY)
        self._last: tuple[Tensor, Tensor] | None = None

    def cost_changed(self) -> None:
        """The next slope is another function's, so it says nothing of the curvature."""
        self._last = None

    def next(self, position: Tensor, slope: Tensor) -> Tensor:
        """Both are vectors. Steps are measured by their root mean square."""
        if self._last:
            move, turn = position - self._last[0], slope - self._last[1]
            if move @ turn > 0:
                self._pairs.append((move, turn))
        self._last = position, slope
        step = self._newton(slope) if self._pairs else FIRST_STEP * slope / _size(slope)
        return position - step * (MAX_STEP / _size(step)).clamp(max=1)

    def _newton(self, slope: Tensor) -> Tensor:
        shares = []
        for move, turn in reversed(self._pairs):
            shares.append(move @ slope / (move @ turn))
            slope = slope - shares[-1] * turn
        move, turn = self._pairs[-1]
        step = slope * (move @ turn) / (turn @ turn)
        for move, turn in self._pairs:
            step = step + move * (shares.pop() - turn @ step / (move @ turn))
        return step


def _size(vector: Tensor) -> Tensor:
    return vector.square().mean().sqrt().clamp(min=1e-12)
