"""Fills the bank of donors: the atlas screens faces for hair and hats, and the best are drawn."""

import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.hairstyles.donors import (
    OUTLINE,
    TRUNCATION,
    Donors,
    bangs_of,
    layout_of,
    length_of,
    maleness_text,
)
from ppe_core.layers import GROUPS, ROWS
from ppe_core.networks.generators.base import gaussian
from ppe_core.progress import Progress
from ppe_core.prompts.vocabulary import embed_phrases

SCREENED = 160_000
# Far from the seeds that people type.
FIRST_SEED = 3_300_000_000
# For each sex and description, the best of every so many. One in this many is taken unscreened.
RARITY, PLAIN = 2000, 130
AXES, OUTLINE_AXES, BATCH = 160, 5, 16
# They only spread the bank out: any text can then choose from it.
STYLES = (
    "a bob haircut, a chin-length bob, a pixie cut, an afro, a bald head, a shaved head, "
    "a buzz cut, a crew cut, short hair, very long hair, long straight hair, long wavy hair, "
    "long curly hair, "
    "short curly hair, curly hair, wavy hair, shoulder-length hair, straight bangs, side-swept "
    "bangs, a ponytail, a fade haircut, spiky hair, slicked-back hair, a side parting, a middle "
    "parting, messy hair, a quiff, a bowl cut, a receding hairline, a baseball cap, a knitted "
    "beanie, a wide-brimmed hat"
)


@torch.no_grad()
def fit_donors(models: Models, progress: Progress, screened: int = SCREENED) -> Donors:
    generator, seeds = models.generator, FIRST_SEED + torch.arange(screened)
    noise = (torch.cat([gaussian(seed, 1) for seed in some.tolist()]) for some in seeds.split(2000))
    ws = torch.cat([generator.mean_w.lerp(generator.map(z), TRUNCATION) for z in noise])
    chosen = _screen(models, ws)
    seeds, ws = seeds[chosen], ws[chosen]
    embeddings, rows = [], []
    for batch in ws.split(BATCH):
        pictures = generator.preview(batch[:, None].expand(-1, ROWS, -1)).clamp(-1, 1)
        embeddings.append(models.clip.embed_images(pictures).cpu())
        for face in map(models.parser.parse, pictures.split(1)):
            shown = [face.of("hat").mean(), face.of("glasses").mean(), face.nose_offset[0]]
            rows.append((layout_of(face), face.landmarks[OUTLINE].flatten(), torch.stack(shown)))
        progress("Drawing donors", len(rows), len(ws))
    layouts, outlines, traits = map(torch.stack, zip(*rows, strict=True))
    seen = torch.cat(embeddings)
    earrings = embed_phrases(models.clip, ["earrings"])[0] - models.vocabulary.neutral
    scores = seen @ torch.stack([maleness_text(models.vocabulary), earrings], dim=1)
    traits = torch.cat([traits, scores], dim=1)
    axes, outline_axes = _axes(seen, AXES), _axes(outlines, OUTLINE_AXES)
    hair = torch.stack([length_of(layouts), bangs_of(layouts)], dim=1)
    inputs = [
        traits[:, 3:4],
        outlines @ outline_axes.T,
        hair,
        traits[:, :2],
        torch.ones(len(ws), 1),
    ]
    directions = torch.linalg.pinv(torch.cat(inputs, dim=1).double()).float() @ ws
    codes, levels = (seen - seen.mean(dim=0)) @ axes.T, (255 * layouts).round().byte()
    sex, posing, length = directions[: len(outline_axes) + 2].split([1, len(outline_axes), 1])
    return Donors(seeds, codes, axes, levels, traits, outline_axes, posing, sex[0], length[0])


def _screen(models: Models, ws: Tensor) -> Tensor:
    styles = embed_phrases(models.clip, STYLES.split(", "))
    child, adult = embed_phrases(models.clip, ["a child", "an adult"])
    others = torch.stack([maleness_text(models.vocabulary), child - adult])
    texts = torch.cat([styles - styles.mean(dim=0), others]).T
    batches = (batch[:, None].expand(-1, len(GROUPS), -1) for batch in ws.split(2000))
    scores = torch.cat([models.atlas().predict(batch)[0] @ texts for batch in batches])
    scores = (scores - scores.mean(dim=0)) / scores.std(dim=0)
    adults, count = scores[:, :-2] - 0.7 * scores[:, -1:].relu(), max(len(ws) // RARITY, 1)
    best = [
        adults.masked_fill(sex * scores[:, -2:-1] < 0, -torch.inf).topk(count, dim=0).indices
        for sex in (1, -1)
    ]
    return torch.cat([torch.cat(best).flatten(), torch.arange(0, len(ws), PLAIN)]).unique()


def _axes(rows: Tensor, count: int) -> Tensor:
    axes: Tensor = torch.linalg.svd(rows - rows.mean(dim=0), full_matrices=False)[2]
    return axes[:count]
