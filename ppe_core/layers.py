"""Layer masks and the paper's Equations 1 to 3."""

import math
import re
from collections.abc import Iterable
from numbers import Real

import torch
from torch import Tensor

from ppe_core.errors import InputError

ROWS = 18
WIDTH = 512
ALPHA = 0.1
MAX_FACTOR = 10.0
DEFAULT_FACTOR = 3.0
GROUPS = {"coarse": range(0, 4), "medium": range(4, 8), "fine": range(8, 18)}

Rows = tuple[int, ...]
ALL_ROWS: Rows = tuple(range(ROWS))

_NAMED: dict[str, Iterable[int]] = {**GROUPS, "all": ALL_ROWS, "none": ()}
_SPAN = re.compile(r"([0-9]{1,2})(?:[-–]([0-9]{1,2}))?")


def parse_layers(layers: str | Iterable[int | str]) -> Rows:
    """The sorted rows of "coarse,fine", "4-7", "medium, 9" or a list of names and rows."""
    if not isinstance(layers, Iterable):
        layers = repr(layers) if layers is not None else ""
    if not isinstance(layers, str):
        layers = ",".join(map(str, layers)) or "none"
    joined = re.sub(r"\s*([-–])\s*", r"\1", layers.lower())
    parts = re.findall(r"[^\s,]+", joined) or [""]
    return tuple(sorted({row for part in parts for row in _parse_part(part)}))


def _parse_part(part: str) -> Iterable[int]:
    if part in _NAMED:
        return _NAMED[part]
    if span := _SPAN.fullmatch(part):
        first, last = int(span[1]), int(span[2] or span[1])
        if first <= last < ROWS:
            return range(first, last + 1)
    raise InputError(
        f"'{part[:40]}' names no layers. Use auto, or any of coarse, medium, fine, all, none "
        f"and rows from 0 to {ROWS - 1}, such as 'coarse,fine' or '4-7'."
    )


def describe_layers(rows: Rows) -> str:
    """The rows by group name where they fill a group; `parse_layers` reads it back."""
    parts: list[str] = []
    for name, group in GROUPS.items():
        chosen = [str(row) for row in group if row in rows]
        parts += [name] if len(chosen) == len(group) else chosen
    return ",".join(parts) or "none"


def check_factor(factor: object) -> float:
    """The factor as a float, if it is within the limits."""
    if isinstance(factor, Real) and abs(factor) <= MAX_FACTOR and math.isfinite(factor):  # type: ignore[operator]
        return float(factor)
    raise InputError(
        f"The factor must be a number from -{MAX_FACTOR:g} to {MAX_FACTOR:g}, "
        f"not {str(factor)[:40]}. The paper uses {DEFAULT_FACTOR:g}."
    )


def apply_edit(latent: Tensor, direction: Tensor, factor: float, rows: Rows = ALL_ROWS) -> Tensor:
    """Eq. 1 on all rows; Eq. 2-3 on fewer. Both tensors are (..., 18, 512)."""
    active = torch.tensor([row in rows and factor != 0 for row in ALL_ROWS], device=latent.device)
    # Selecting, rather than adding zero, keeps a locked row's every bit.
    return torch.where(active[:, None], latent + ALPHA * factor * direction, latent)


def l1_norm(change: Tensor) -> Tensor:
    """The paper's L1: the mean magnitude of a (..., 18, 512) change."""
    return change.abs().mean(dim=(-2, -1))


def l2_norm(change: Tensor) -> Tensor:
    """The paper's L2: the Frobenius norm of a (..., 18, 512) change."""
    return torch.linalg.matrix_norm(change)


def change_per_row(change: Tensor) -> Tensor:
    """The mean magnitude in each row: (..., 18, 512) to (..., 18)."""
    return change.abs().mean(dim=-1)


def rows_to_groups(latents: Tensor) -> Tensor:
    """(..., 18, 512) to each group's mean, (..., 3, 512)."""
    return torch.stack([latents[..., rows, :].mean(dim=-2) for rows in GROUPS.values()], dim=-2)


def groups_to_rows(per_group: Tensor) -> Tensor:
    """(..., 3, 512) to (..., 18, 512)."""
    return per_group[..., [i for i, rows in enumerate(GROUPS.values()) for _ in rows], :]
