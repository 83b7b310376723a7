"""One edit: its pictures, and what can be measured on them. Nothing is computed until asked for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image
from torch import Tensor

from ppe_core.darkroom import Darkroom
from ppe_core.errors import MissingAtlasError
from ppe_core.faces import Face
from ppe_core.files.results import edit_files, write_results
from ppe_core.layers import (
    DEFAULT_FACTOR,
    Rows,
    apply_edit,
    change_per_row,
    describe_layers,
    l1_norm,
    l2_norm,
)
from ppe_core.photos.paste import paste, reach
from ppe_core.pictures import Picture
from ppe_core.ppe.evaluate import finite, indicator
from ppe_core.prompts import describe
from ppe_core.targets import Target

# A rise in cosine, for each unit of factor, below which an edit cannot be seen.
FAINT_GAIN = 0.002


@dataclass(frozen=True, eq=False)
class Edit:
    face: Face
    factor: float
    rows: Rows
    """The rows that the masked and focused pictures may change."""
    mapper: str
    """"instant", or the name of the trained mapper that was used."""
    direction: Tensor
    """M(w), (18, 512): the same for all three edited pictures."""
    target: Target
    left_out: tuple[str, ...]
    """The parts of the prompt that CLIP does not relate to a face."""
    _darkroom: Darkroom
    _own_region: Tensor | None

    @property
    def prompt(self) -> str:
        """The prompt as it was understood."""
        return describe(self.target.prompt)

    @cached_property
    def original(self) -> Picture:
        return self._darkroom.picture(self.face.latent)

    @cached_property
    def baseline(self) -> Picture:
        """Eq. 1."""
        return self._darkroom.picture(apply_edit(self.face.latent, self.direction, self.factor))

    @cached_property
    def masked(self) -> Picture:
        """Eq. 2-3."""
        latent = apply_edit(self.face.latent, self.direction, self.factor, self.rows)
        return self._darkroom.picture(latent)

    @cached_property
    def focused(self) -> Picture:
        """The masked edit inside `region`, and the original outside it. Its latent is masked's."""
        choice = (self._own_region, self.direction, self.rows, self.target.prompt)
        return self._darkroom.blend(
            self.face.latent, self.masked.latent, lambda: self.region_mask, choice
        )

    @cached_property
    def photo(self) -> Image.Image | None:
        """The focused edit in the whole photo that the face came from, if it came from one."""
        if self.face.photo is None:
            return None
        return paste(self.face.photo, self.original.pixels, self.focused.pixels, self.region_mask)

    @property
    def photo_region(self) -> Image.Image | None:
        """White where `photo` may differ from the user's."""
        return reach(self.face.photo, self.region_mask) if self.face.photo else None

    @cached_property
    def region_mask(self) -> Tensor:
        """(64, 64) from 0 to 1: where the focused picture may differ from the original."""
        if self._own_region is not None:
            return self._own_region
        removal = any(term.sign * self.factor < 0 for term in self.target.prompt)
        return self._darkroom.region(
            self.parts, self.face.latent, self.masked.latent, removal
        ).clone()

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The parts of the face that the automatic region covers, such as "hair" and "forehead"."""
        # Chosen at the usual factor, so that moving the slider does not choose again.
        usual = apply_edit(self.face.latent, self.direction, DEFAULT_FACTOR, self.rows)
        return self._darkroom.choose_parts(self.face.latent, usual, self.target)

    @property
    def region(self) -> Image.Image:
        """`region_mask` as a greyscale picture."""
        return Image.fromarray((255 * self.region_mask).round().byte().numpy())

    @property
    def pictures(self) -> dict[str, Picture]:
        return {name: getattr(self, name) for name in ("original", "baseline", "masked", "focused")}

    @property
    def settings(self) -> dict[str, Any]:
        return {
            **self.settings_of("original"),
            "prompt": self.prompt,
            "factor": self.factor,
            "layers": describe_layers(self.rows),
            "mapper": self.mapper,
            "region": "auto" if self._own_region is None else "own",
        }

    def settings_of(self, picture: str) -> dict[str, Any]:
        """What a saved picture says of itself. The original's do not change with the edit."""
        if picture != "original":
            return {"picture": picture, **self.settings}
        return {"face": self.face.name, **self._darkroom.provenance}

    @property
    def summary(self) -> str:
        mapper = "the instant mapper" if self.mapper == "instant" else f"the mapper {self.mapper}"
        ignored = "".join(
            f" Left out “{part}”: it names nothing in a face." for part in self.left_out
        )
        what = f"“{self.prompt}” at factor {self.factor:g}"
        remark = self.face.photo.remark if self.face.photo else ""
        return f"{what}, by {mapper}, on {self._darkroom.title}.{ignored} {remark}".strip()

    @property
    def caution(self) -> str:
        """Empty, unless CLIP sees that the edit failed."""
        if self.factor < 1 or not self.rows:
            return ""
        gain = (self.masked.sight.clip - self.original.sight.clip) @ self.target.embedding
        if gain >= FAINT_GAIN * min(self.factor, DEFAULT_FACTOR):
            return ""
        return (
            "CLIP sees little of the prompt in this edit: the face may have it already, or need "
            "more layers, or the generator may not be able to draw it here."
        )

    def norms(self) -> dict[str, dict[str, Any]]:
        """L1, L2 and the change in each row, for baseline and masked."""
        changes = {n: self.pictures[n].latent - self.face.latent for n in ("baseline", "masked")}
        return {
            name: {
                "l1": float(l1_norm(change)),
                "l2": float(l2_norm(change)),
                "per_row": change_per_row(change).tolist(),
            }
            for name, change in changes.items()
        }

    def scores(self) -> dict[str, dict[str, Any]]:
        """PPE's measures of each edited picture. Identity is None without a recogniser."""
        yardstick, results = self.target.yardstick, {}
        for name in ("baseline", "masked", "focused"):
            scores = yardstick.score(self.original.sight, self.pictures[name].sight)
            changes = scores.anchor_changes[0].tolist()
            results[name] = {
                "gain": float(scores.gain),
                "drift": float(scores.drift),
                "indicator": finite(indicator(scores.drift, scores.effect)),
                "identity": None if scores.identity is None else float(scores.identity),
                "anchors": dict(zip(self.target.anchor_names, changes, strict=True)),
            }
        return results

    def report(self) -> dict[str, Any]:
        """Settings, norms and scores. The scores are None for a generator with no atlas."""
        try:
            scores = self.scores()
        except MissingAtlasError:
            scores = None
        recogniser = self.original.sight.recogniser
        return {
            "settings": self.settings,
            "norms": self.norms(),
            "scores": scores,
            "recogniser": recogniser.name if recogniser else "unavailable",
        }

    def save(self, folder: str | Path, force: bool = False) -> None:
        """Writes the pictures, `report.json` and `latents.npz`, as `ppe edit` does."""
        write_results(Path(folder).expanduser(), edit_files(self), force)
