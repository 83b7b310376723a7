"""Says which part of a face each pixel shows, and where its landmarks are."""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppe_core.files import store
from ppe_core.files.folders import SHIPPED
from ppe_core.networks.dino import PATCH, Dino
from ppe_core.networks.hardware import fast_dtype
from ppe_core.parts.classes import LANDMARKS, OUTER_PARTS, PARTS
from ppe_core.parts.prototypes import descriptors, foreignness
from ppe_core.parts.unet import CELL, ParserNetworks, expected_places

__all__ = ["KIND", "LANDMARKS", "PARTS", "FaceParser", "Parsing", "load_parser"]

KIND = "parser"
SHIPPED_PARSER = SHIPPED / "parser.safetensors"


@dataclass(frozen=True, eq=False)
class Parsing:
    probabilities: Tensor
    """(len(PARTS), 256, 256), summing to 1."""
    landmarks: Tensor
    """(K, 2): x and y in shares of the side. LANDMARKS names its rows."""

    @property
    def nbytes(self) -> int:
        return self.probabilities.nbytes

    def points(self, group: str) -> Tensor:
        return self.landmarks[LANDMARKS[group]]

    @property
    def nose_offset(self) -> Tensor:
        """(2,): from between the ears to the nose's tip. It grows as the head turns and nods."""
        return self.points("nose")[3] - self.points("jaw")[[0, -1]].mean(dim=0)

    def of(self, *parts: str) -> Tensor:
        """(256, 256): the probability of any of these."""
        return self.probabilities[[PARTS.index(part) for part in parts]].sum(dim=0)


class FaceParser:
    """Pictures are in [-1, 1], on any device. Results are float32, on the CPU."""

    def __init__(self, networks: ParserNetworks, device: torch.device) -> None:
        self.device = device
        self._networks = networks.requires_grad_(False).eval()
        _fold_batch_norms(networks)
        networks.to(device, fast_dtype(device), memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.no_grad()
    def parse(self, picture: Tensor) -> Parsing:
        """An FFHQ-aligned (1, 3, 256, 256) picture."""
        logits, heatmaps = self._networks.face(*self._networks.stem(picture.to(self.device)))
        return Parsing(_probabilities(logits), expected_places(heatmaps)[0].cpu())

    @torch.no_grad()
    def parse_outer(self, picture: Tensor, dino: Dino) -> Tensor:
        """The (len(OUTER_PARTS), H, W) probabilities for everyone in a (1, 3, H, W) picture that
        is roughly upright. Its sides are multiples of CELL."""
        picture = picture.to(self.device)
        features = dino.features(for_dino(picture))
        outer = _probabilities(self._networks.photo(features, *self._networks.stem(picture)))
        hair = outer[OUTER_PARTS.index("hair")]
        # Away from its edge, where a patch may be half hair.
        foreign = -functional.max_pool2d(-foreignness(descriptors(features), hair)[None], 2, 1, 1)
        foreign = functional.interpolate(foreign[None], hair.shape, mode="bilinear")[0, 0]
        outer[0] += hair * foreign
        hair *= 1 - foreign
        return outer


def for_dino(pictures: Tensor) -> Tensor:
    """With a patch for each cell."""
    size = [side // CELL * PATCH for side in pictures.shape[2:]]
    return functional.interpolate(pictures, size, mode="bilinear", antialias=True)


@cache
def load_parser(device: torch.device) -> FaceParser:
    with torch.device("meta"):
        networks = ParserNetworks()
    networks.load_state_dict(store.load(SHIPPED_PARSER, KIND)[0], assign=True)
    return FaceParser(networks.float(), device)


def _probabilities(logits: Tensor) -> Tensor:
    doubled = functional.interpolate(logits.float().contiguous(), scale_factor=2, mode="bilinear")
    return doubled[0].softmax(dim=0).cpu()


def _fold_batch_norms(network: nn.Module) -> None:
    """In float32, so that the fast precision rounds only once."""
    for module in list(network.modules()):
        if isinstance(module, nn.Sequential):
            match list(module):
                case [nn.Conv2d() as conv, nn.BatchNorm2d() as norm]:
                    module[0], module[1] = nn.utils.fuse_conv_bn_eval(conv, norm), nn.Identity()
