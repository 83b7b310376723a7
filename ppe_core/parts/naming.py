"""Which parts of a face a phrase is about, from its words and CLIP's text space."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import torch
from torch import Tensor
from torch.nn import functional

from ppe_core.parts.zones import NAMES, among, usual_layout

# "Bangs" and "a ponytail" are this near to a part; "a smile" and "older" are near none.
NAMED = 0.27
LEAD = 0.04
# A second part counts as named too, if it is this near against the first.
NEARLY = 0.6
# "Narrow eyes" is this near to "eyes": the part's name is most of its meaning.
SPELT_OUT = 0.5
_TOUCHING = {
    "clothes": ("neck",),
    "neck": ("jaw", "clothes"),
    "hair": ("forehead",),
    "forehead": ("hair", "eyebrows"),
    "eyebrows": ("eyes", "forehead"),
    "eyes": ("eyebrows",),
    "cheeks": ("jaw", "nose", "neck"),
    "ears": ("neck",),
    "mouth": ("jaw",),
    "jaw": ("mouth", "cheeks", "neck"),
}
_TOUCHES = torch.stack([among(*_TOUCHING.get(name, ())) for name in NAMES], dim=1).float()


@dataclass(frozen=True)
class NamedParts:
    """Each tensor is (parts, terms)."""

    similarity: Tensor

    @classmethod
    def of(cls, texts: Sequence[str], phrases: Tensor, part_names: Tensor) -> "NamedParts":
        centre = part_names.mean(dim=0)
        names, phrases = (functional.normalize(e - centre) for e in (part_names, phrases))
        similarity = names @ phrases.T
        # A colour pulls "red hair" far from "hair". "Facial hair" has the word too, but no lead.
        worded = torch.tensor([[name in text.split() for text in texts] for name in NAMES])
        leading = similarity - similarity.topk(2, dim=0).values[1] >= LEAD
        return cls(torch.where(worded & leading, similarity.clamp(min=NAMED), similarity))

    @property
    def named(self) -> Tensor:
        return self.similarity >= (NEARLY * self.similarity.amax(dim=0)).clamp(min=NAMED)

    @property
    def names(self) -> list[str]:
        """The parts that any term names."""
        return list(compress(NAMES, self.named.any(dim=1)))

    @property
    def foremost(self) -> Tensor:
        return self.named & (self.similarity == self.similarity.amax(dim=0))

    @property
    def spelt_out(self) -> Tensor:
        return self.foremost & (self.similarity >= SPELT_OUT)

    @property
    def allowed(self) -> Tensor:
        """The named parts and those that touch them; all parts, for a term that names none."""
        return self.named | (_TOUCHES @ self.named.float() > 0) | ~self.named.any(dim=0)

    def usual_area(self) -> Tensor:
        """(32, 32) booleans: where the allowed parts lie on most faces, or may grow."""
        allowed = self.allowed.any(dim=1)
        if allowed[NAMES.index("hair")]:
            allowed |= among("background", "clothes", "ears")
        return allowed[usual_layout()]
