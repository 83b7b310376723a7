"""L-BFGS with a capped step in place of a line search, which bfloat16's rounding would derail."""

from collections import deque

from torch import Tensor

MEMORY = 50
FIRST_STEP, MAX_STEP = 0.03, 0.08


class Lbfgs:
    def __init__(self) -> None:
        self._pairs: deque[tuple[Tensor, Tensor]] = deque(maxlen=MEMORY)
        self._last: tuple[Tensor, Tensor] | None = None

    def cost_changed(self) -> None:
        """The next gradient is another function's, so it says nothing of the curvature."""
        self._last = None

    def next(self, position: Tensor, gradient: Tensor) -> Tensor:
        """Both are vectors. Steps are measured by their root mean square."""
        if self._last:
            move, gradient_change = position - self._last[0], gradient - self._last[1]
            if move @ gradient_change > 0:
                self._pairs.append((move, gradient_change))
        self._last = position, gradient
        step = self._newton(gradient) if self._pairs else FIRST_STEP * gradient / _size(gradient)
        return position - step * (MAX_STEP / _size(step)).clamp(max=1)

    def _newton(self, gradient: Tensor) -> Tensor:
        shares = []
        for move, gradient_change in reversed(self._pairs):
            shares.append(move @ gradient / (move @ gradient_change))
            gradient = gradient - shares[-1] * gradient_change
        move, gradient_change = self._pairs[-1]
        step = gradient * (move @ gradient_change) / (gradient_change @ gradient_change)
        for move, gradient_change in self._pairs:
            step = step + move * (shares.pop() - gradient_change @ step / (move @ gradient_change))
        return step


def _size(vector: Tensor) -> Tensor:
    return vector.square().mean().sqrt().clamp(min=1e-12)
