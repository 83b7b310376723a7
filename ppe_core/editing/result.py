"""What a request gave, as plain data: pictures, numbers and messages, with no model inside."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ppe_core.editing.steps import INSTANT, PICTURES, Request, Steps, people_of
from ppe_core.errors import InputError, MissingAtlasError
from ppe_core.faces import Face
from ppe_core.layers import Rows, change_per_row, describe_layers, l1_norm, l2_norm
from ppe_core.parts.zones import NAMES
from ppe_core.photos.patches import apply_patches, changed_mask, see_through
from ppe_core.values import ComparedByValue

_PHRASES = {
    "measured": "by measure",
    "donor": "from a donor",
    "recolouring": "by recolouring",
    "drawing": "by drawing on it",
    "warp": "by a warp",
}


@dataclass(frozen=True, eq=False)
class Picture(ComparedByValue):
    latent: Tensor = field(repr=False)
    """float32 (18, 512)."""
    pixels: Tensor = field(repr=False)
    """uint8 (size, size, 3). It is shared with other results: leave it as it is."""
    detail: Tensor | None = field(default=None, repr=False)
    """For an inversion, the offset to the features that it was drawn with."""

    @property
    def image(self) -> Image.Image:
        """RGB, at the generator's size."""
        return Image.fromarray(self.pixels.numpy())


@dataclass(frozen=True, eq=False)
class Change(ComparedByValue):
    """One thing that a prompt names, as the focused picture has it."""

    prompt: str
    mapper: str
    """The way: a mapper's name, "measured", "donor", "recolouring", "drawing" or "warp"."""
    rows: Rows
    parts: tuple[str, ...]
    mask: Tensor = field(repr=False)
    """(64, 64) from 0 to 1."""

    @property
    def region(self) -> Image.Image:
        return _as_image(self.mask)


@dataclass(frozen=True)
class Measures:
    scores: dict[str, dict[str, Any]] | None
    """None for a generator with no atlas, and `missing` then says why."""
    recogniser: str
    missing: str = ""


@dataclass(frozen=True, eq=False)
class Result(ComparedByValue):
    """It describes the last step, except where a member says otherwise."""

    request: Request
    provenance: dict[str, str]
    prompt: str
    """As it was understood."""
    left_out: tuple[str, ...]
    """The parts of the prompt that CLIP does not relate to a face."""
    ways: dict[str, tuple[str, ...]]
    """For each change that the focused picture makes with no mapper, the ways that it takes."""
    mapper: str
    """"instant", or the name of the trained mapper that was used."""
    rows: Rows
    """The rows that the masked picture may change."""
    direction: Tensor = field(repr=False)
    """M(w), (18, 512): the same for baseline and masked."""
    latents: dict[str, Tensor] = field(repr=False)
    """Of the original, baseline and masked pictures."""
    outputs: dict[str, Any] = field(repr=False)

    def output(self, name: str) -> Any:
        if name not in self.outputs:
            raise InputError(f"This result has no '{name}'. Add it to the request's outputs.")
        return self.outputs[name]

    @property
    def face(self) -> Face:
        return self.request.face

    @property
    def steps(self) -> Steps:
        return tuple(self.request.steps)

    @property
    def factor(self) -> float:
        return self.steps[-1].factor

    @property
    def start(self) -> Picture:
        """The face before any step."""
        return self.output("start")

    @property
    def original(self) -> Picture:
        """The focused picture of the steps before."""
        return self.output("original")

    @property
    def baseline(self) -> Picture:
        """Eq. 1."""
        return self.output("baseline")

    @property
    def masked(self) -> Picture:
        """Eq. 2-3."""
        return self.output("masked")

    @property
    def focused(self) -> Picture:
        """Each change inside its region. Its latent holds those that are moves of the latent."""
        return self.output("focused")

    @property
    def pictures(self) -> dict[str, Picture]:
        return {name: self.output(name) for name in PICTURES}

    @property
    def photo(self) -> Image.Image | None:
        """Every step in the whole photo that the face came from, if it came from one."""
        photo = self.face.photo
        if photo and photo.original.mode == "RGBA":
            return see_through(photo.original, photo.image, self.output("photo"))
        return apply_patches(photo.image, self.output("photo")) if photo else None

    @property
    def people(self) -> list[int]:
        """Who in the photo the step is on, by their numbers from the left."""
        return people_of(self.face, self.steps[-1])

    @property
    def photo_region(self) -> Image.Image | None:
        """White where `photo` may differ from the user's."""
        photo = self.face.photo
        return changed_mask(photo.image.size, self.output("photo")) if photo else None

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.output("changes")[-1]

    @property
    def region_mask(self) -> Tensor:
        """(64, 64) from 0 to 1: where the focused picture may differ from the original."""
        return torch.stack([change.mask for change in self.changes]).amax(dim=0)

    @property
    def region(self) -> Image.Image:
        return _as_image(self.region_mask)

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of the face that the automatic region covers, such as "hair" and "forehead"."""
        return tuple(name for name in NAMES if any(name in c.parts for c in self.changes))

    @property
    def caution(self) -> str:
        """Empty, unless the edit is seen to have failed."""
        return self.output("caution")

    @property
    def summary(self) -> str:
        mapper = "the instant mapper" if self.mapper == INSTANT else f"the mapper {self.mapper}"
        ignored = "".join(
            f" Left out “{part}”: it names nothing in a face." for part in self.left_out
        )
        what, generator = f"“{self.prompt}” at factor {self.factor:g}", self.provenance["generator"]
        made = "; ".join(
            f"“{term}” {' and '.join(_PHRASES[name] for name in names)}"
            for term, names in self.ways.items()
        )
        ways = f" The focused picture makes {made}." if made else ""
        remark = self.face.photo.remark(self.people) if self.face.photo else ""
        return f"{what}, by {mapper}, on {generator}.{ways}{ignored} {remark}".strip()

    @property
    def settings(self) -> dict[str, Any]:
        used = {"prompt": self.prompt, "layers": describe_layers(self.rows), "mapper": self.mapper}
        return self.settings_of("original") | self.steps[-1].settings | used

    def settings_of(self, picture: str) -> dict[str, Any]:
        """What a saved picture says of itself: only what went into it."""
        if picture not in ("start", "original"):
            return {"picture": picture, **self.settings}
        earlier = [step.settings for step in self.steps[:-1]] if picture == "original" else []
        source = {"face": self.face.name, "origin": self.face.origin, **self.provenance}
        return source | {"earlier_steps": earlier} if earlier else source

    def norms(self) -> dict[str, dict[str, Any]]:
        """L1, L2 and the change in each row, for baseline and masked."""
        changes = {n: self.latents[n] - self.latents["original"] for n in ("baseline", "masked")}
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
        measures: Measures = self.output("scores")
        if measures.scores is None:
            raise MissingAtlasError(measures.missing)
        return deepcopy(measures.scores)

    def report(self) -> dict[str, Any]:
        """Settings, norms and scores. The scores are None for a generator with no atlas."""
        measures: Measures = self.output("scores")
        return {
            "settings": self.settings,
            "norms": self.norms(),
            "scores": deepcopy(measures.scores),
            "recogniser": measures.recogniser,
        }


def _as_image(mask: Tensor) -> Image.Image:
    # Rounded up, so that black means unchanged.
    return Image.fromarray((255 * mask - 1e-3).ceil().clamp(min=0).byte().numpy())
