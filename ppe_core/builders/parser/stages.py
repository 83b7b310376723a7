"""Keeps each stage's results on disk, so that a stopped rebuild goes on where it was."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ppe_core.files import store
from ppe_core.progress import Progress

CHUNK = 64

Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Stages:
    folder: Path
    progress: Progress

    def once(self, task: str, compute: Callable[[], Tensors]) -> Tensors:
        return store.cached(self.folder / f"{task.lower().replace(' ', '-')}.safetensors", compute)

    def in_chunks(self, task: str, count: int, compute: Callable[[slice], Tensors]) -> Tensors:
        """`compute` gives a row of each tensor for each example in its slice."""
        chunks = []
        for start in range(0, count, CHUNK):
            self.progress(task, start, count)
            rows = slice(start, min(start + CHUNK, count))
            chunks.append(self.once(f"{task} {start} {rows.stop}", partial(compute, rows)))
        self.progress(task, count, count)
        return {name: torch.cat([chunk[name] for chunk in chunks]) for name in chunks[0]}
