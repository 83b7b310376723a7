"""CUDA graphs. Drawing one face is hundreds of small kernels, and launching them is the cost."""

import threading
from collections.abc import Callable

import torch
from torch import Tensor

from ppe_core.layers import ROWS, WIDTH

WARM_UP_RUNS = 2


class GraphReplay:
    """Records `draw` once for one latent, then replays it for each latent of a batch."""

    def __init__(self, draw: Callable[[Tensor], Tensor], device: torch.device) -> None:
        self._draw = draw
        self._device = device
        self._latent = torch.zeros(1, ROWS, WIDTH, device=device)
        self._recording: tuple[torch.cuda.CUDAGraph, Tensor] | None = None
        # A graph has one input and one output buffer.
        self._lock = threading.Lock()

    def __call__(self, latents: Tensor) -> Tensor:
        with self._lock, torch.cuda.device(self._device):
            graph, drawn = self._recording = self._recording or self._record()
            result = torch.empty(len(latents), *drawn.shape[1:], dtype=drawn.dtype, pin_memory=True)
            for latent, picture in zip(latents.to(self._device), result, strict=True):
                self._latent.copy_(latent)
                graph.replay()
                picture.copy_(drawn[0], non_blocking=True)
            torch.cuda.current_stream().synchronize()
            return result

    def _record(self) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        for _ in range(WARM_UP_RUNS):
            self._draw(self._latent)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            drawn = self._draw(self._latent)
        return graph, drawn
