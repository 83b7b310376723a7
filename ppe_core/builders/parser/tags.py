"""What CLIP says of each whole picture: a hat, glasses, a beard and so on."""

import torch
from torch import Tensor

from ppe_core.networks.clip import Clip

# What a picture with the tag shows, and what one without it does.
_DESCRIPTIONS = {
    "hat": (
        ("wearing a hat", "wearing a baseball cap", "wearing a beanie", "wearing a headscarf"),
        ("with short hair", "with long hair", "with a bald head", "with curly hair", "with bangs"),
    ),
    "glasses": (("wearing glasses", "wearing sunglasses"), ("looking at the camera", "smiling")),
    "sunglasses": (("wearing dark sunglasses",), ("wearing clear glasses", "smiling")),
    "beard": (
        ("with a full beard", "with a beard and a moustache"),
        ("with a clean-shaven face", "who is a woman", "who is a child", "who is a man"),
    ),
    "bald": (
        ("with a bald head",),
        ("with short hair", "with long hair", "with grey hair", "wearing a hat"),
    ),
    "long hair": (
        ("with long hair", "with long curly hair"),
        ("with short hair", "with a bald head", "with a ponytail", "who is a man", "wearing a hat"),
    ),
}


def tag_ranks(clip: Clip, embeddings: Tensor) -> dict[str, Tensor]:
    """For each tag, the (N,) share of the pictures that show it less. CLIP orders pictures well,
    but its probabilities are not calibrated."""
    ranks = {}
    for tag, sides in _DESCRIPTIONS.items():
        texts = [clip.embed_texts([f"a photo of a person {t}" for t in side]) for side in sides]
        present, absent = (torch.logsumexp(100 * embeddings @ side.T, dim=1) for side in texts)
        ranks[tag] = (present - absent).argsort().argsort() / len(embeddings)
    return ranks
