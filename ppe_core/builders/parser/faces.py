"""Draws the training faces, with more hats, beards and bald heads than chance would give."""

import torch
from torch import Tensor

from ppe_core.layers import GROUPS, groups_to_rows
from ppe_core.mappers.atlas import Atlas
from ppe_core.networks.clip import Clip
from ppe_core.networks.generators.base import Generator, gaussian, resize

FACES = 1280
SIZE = 512
CANDIDATES = 60_000
TRUNCATION = 0.9
# Far from the seeds that people type and that the tests use.
SEED = 3_100_000_000
# How many of the faces are chosen for each description. The rest are random.
WANTED = {
    "a person wearing a hat": 60,
    "a person wearing a baseball cap": 30,
    "a person wearing a beanie": 20,
    "a person wearing glasses": 40,
    "a person wearing sunglasses": 30,
    "a man with a full beard": 70,
    "a man with a grey beard": 30,
    "a man with a moustache": 30,
    "a bald man with a shaved head": 70,
    "a person with an afro": 40,
    "a person with long curly hair": 50,
    "a person with very long straight hair": 50,
    "a person with long black hair on a black background": 50,
    "a person with long blond hair": 30,
    "an old woman with white hair": 40,
    "a person with bangs": 40,
    "a person with dark skin": 50,
    "a face in profile": 30,
    "a person with closed eyes": 20,
    "a person with a wide open mouth": 30,
    "a woman with red lipstick": 20,
}


@torch.no_grad()
def choose_latents(generator: Generator, clip: Clip, atlas: Atlas) -> Tensor:
    """(FACES, 18, 512), shuffled. The atlas screens candidates without drawing them."""
    ws = generator.mean_w.lerp(generator.map(gaussian(SEED, CANDIDATES)), TRUNCATION)
    ws = ws[:, None].expand(-1, len(GROUPS), -1)
    texts = clip.embed_texts([f"a photo of {text}" for text in ("a person", *WANTED)])
    directions = texts[1:] - texts[0]
    scores = torch.cat([atlas.predict(batch)[0] @ directions.T for batch in ws.split(2000)])
    free = torch.ones(CANDIDATES, dtype=torch.bool)
    for score, count in zip(scores.T, WANTED.values(), strict=True):
        free[score.where(free, -torch.inf).topk(count).indices] = False
    chosen = torch.cat([ws[~free], ws[free][: FACES - sum(WANTED.values())]])
    order = torch.randperm(FACES, generator=torch.Generator().manual_seed(0))
    return groups_to_rows(chosen[order])


@torch.no_grad()
def draw_faces(generator: Generator, clip: Clip, latents: Tensor) -> dict[str, Tensor]:
    """uint8 (N, 3, SIZE, SIZE) pictures, and CLIP's (N, 512) embeddings."""
    drawn = [resize(generator.synthesize(latent), SIZE) for latent in latents.split(1)]
    pictures = torch.cat(drawn).clamp(-1, 1).cpu()
    return {
        "pictures": (127.5 * pictures + 128).to(torch.uint8),
        "embeddings": clip.embed_images(pictures).cpu(),
    }
