"""Finds a face that has a hairstyle, and draws it in a person's pose, colours and light."""

import re
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ppe_core.editing.models import Models
from ppe_core.editing.steps import Step
from ppe_core.faces import Face
from ppe_core.hairstyles.donors import (
    TRUNCATION,
    Wish,
    bangs_of,
    layout_of,
    length_of,
    maleness_text,
)
from ppe_core.layers import DEFAULT_FACTOR, ROWS, WIDTH
from ppe_core.networks.generators.base import from_pixels, resize
from ppe_core.parts.parser import Parsing
from ppe_core.photos.frames import pixel_centres, sample
from ppe_core.prompts import hairstyles
from ppe_core.prompts.hairstyles import Hairstyle
from ppe_core.prompts.vocabulary import embed_phrases
from ppe_core.shapes.fields import points, thin_plate

# The later rows stay the person's, for their colours and light. A hat brings its own texture.
HAIR_ROWS, HAT_ROWS = 8, 12
POSING_ROUNDS, NO_EARRINGS = 2, 1.2
# How much lighter hair gets, from -1 to 1, for one unit along the direction to blond.
GREY_A_UNIT = 0.09
SHORTEST = 1.5
# Levels of a style, in standard deviations over the bank.
WAVY, UTMOST = 1.0, 10.0
# So that a second attempt is not the next variant.
ATTEMPT_VARIANTS = 11
_LINED_UP = ("jaw", "forehead", "irises", "nose", "left brow", "right brow")
_CORNERS = torch.tensor([0, 0.5, 1, 0.5j, 1 + 0.5j, 1j, 0.5 + 1.1j, 1 + 1j])


@dataclass(frozen=True, eq=False)
class Donor:
    latent: Tensor
    shifts: Tensor
    """(1, 2, 64, 64): from each place on the person to the same one on the donor."""
    pixels: Tensor
    """uint8 (size, size, 3), lined up with the person."""
    length: float
    """Of the hair that was looked for."""


def find_donor(models: Models, face: Face, crop: Tensor, style: Hairstyle, step: Step) -> Donor:
    """`crop` is the person's aligned (1, 3, 256, 256) picture."""
    own, rows = models.parse(crop), HAT_ROWS if style.hat > 0 else HAIR_ROWS
    wish, variant = _wish(models, own, style), step.variant + ATTEMPT_VARIANTS * step.attempt

    def search() -> Tensor:
        if step.reference and style.hat <= 0:
            taken = np.frombuffer(step.reference, "<f2").astype(np.float32).reshape(ROWS, WIDTH)
            donor = torch.from_numpy(taken)
        else:
            donor = _chosen(models, crop, wish, variant)
        # Many donors wear earrings, and the person did not ask for any.
        donor = donor - NO_EARRINGS * models.fitted().directions["earrings"]
        # Short hair is measured too roughly to be steered by it.
        steered = wish.length and wish.length >= hairstyles.EARS and not step.reference
        latent = torch.cat([donor[:rows], face.latent[rows:]])
        return _posed(models, latent, crop, wish.length if steered else None)

    key = ("donor", face.latent, crop, style, variant, step.reference)
    latent = models.cache.get("small", key, search)
    latent = face.latent.lerp(latent, min(abs(step.factor) / DEFAULT_FACTOR, 1) ** 0.5)
    pixels = models.draw(latent)
    drawn = models.parse(from_pixels(pixels[None]))
    here, there = (torch.cat([points(f, group) for group in _LINED_UP]) for f in (own, drawn))
    field = thin_plate(torch.cat([here, _CORNERS]), torch.cat([there - here, 0 * _CORNERS]))
    shifts = field(pixel_centres(64, 64) / 64, torch.ones(64, 64))
    shifts = torch.view_as_real(shifts).permute(2, 0, 1)[None]
    unasked = wish.length is None or step.reference
    length = float(length_of(layout_of(drawn))) if unasked else wish.length or 0.0
    return Donor(latent, shifts, lined_up(pixels, shifts), length)


def lined_up(pixels: Tensor, shifts: Tensor) -> Tensor:
    """A uint8 (size, size, 3) picture of a donor, moved onto the person."""
    size = len(pixels)
    places = torch.view_as_real(pixel_centres(size, size) / size)
    places = places + resize(shifts, size)[0].permute(1, 2, 0)
    moved = sample(pixels.permute(2, 0, 1)[None].float(), places)[0]
    return moved.permute(1, 2, 0).round().clamp(0, 255).byte().contiguous()


def _wish(models: Models, own: Parsing, style: Hairstyle) -> Wish:
    layout, length = layout_of(own), style.length
    now = float(length_of(layout))
    if style.longer and length is None:
        steps = (hairstyles.CROPPED, hairstyles.SHORT, hairstyles.CHIN, hairstyles.LONG)
        further = [each for each in steps[:: style.longer] if style.longer * (each - now) > 0.7]
        length = further[0] if further else steps[:: style.longer][-1]
    keeping = length is None and style.hat <= 0
    if keeping:
        length = now
    # Hair this short has no texture to show, and under a hat there is no telling.
    if keeping and now < SHORTEST and (style.text or style.bangs > 0 or style.hat):
        length, keeping = (hairstyles.SHORT if style.hat else SHORTEST), False
    plain = "a bob haircut" if style.length == hairstyles.CHIN else "hair"
    text = re.sub("^hair$", plain, style.text) or ("straight bangs" if style.bangs > 0 else "hair")
    others = ["a hat", "hair"] if style.hat > 0 else ["hair", "short hair", "long hair"]
    level = UTMOST
    # CLIP's "wavy" finds curls or nothing. Waves lie between curls and straight hair.
    if "wavy" in text:
        text, others, level = "curly hair", ["straight hair"], WAVY
    wanted, *usual = embed_phrases(models.clip, [text, *others])
    direction = (text != "hair") * (wanted - torch.stack(usual).mean(dim=0))
    bangs = (style.bangs + 1) / 2 if style.bangs else float(bangs_of(layout)) * (style.hat == 0)
    like = layout if keeping else None
    return Wish(direction, level, length, bangs, bool(style.bangs), style.hat > 0, like)


def _chosen(models: Models, crop: Tensor, wish: Wish, variant: int) -> Tensor:
    donors, generator = models.fitted().donors, models.generator
    maleness = float(models.embed(crop)[0] @ maleness_text(models.vocabulary))
    chosen = donors.choose(wish, float(models.parse(crop).nose_offset[0]), maleness, variant)
    mean = generator.sample(donors.seeds[chosen].tolist(), TRUNCATION).mean(dim=0)
    short = wish.length is not None and wish.length < hairstyles.EARS
    # Longer hair hides the neck and the skull, and would shorten on its way to a man.
    return mean + short * donors.towards_sex(chosen, maleness)


@torch.no_grad()
def _posed(models: Models, latent: Tensor, crop: Tensor, length: float | None) -> Tensor:
    """Its hair is made about as light as the person's too, as a large gain would look metallic."""
    fitted, like = models.fitted(), models.parse(crop)
    for _ in range(POSING_ROUNDS):
        picture = models.generator.preview(latent[None]).clamp(-1, 1).cpu()
        drawn = models.parser.parse(picture)
        latent[:HAIR_ROWS] += fitted.donors.posing(drawn, like, length)
        own, theirs = (p[0][:, f.of("hair") > 0.8] for p, f in ((crop, like), (picture, drawn)))
        if own.numel() and theirs.numel():
            lighter = ((own.mean() - theirs.mean()) / GREY_A_UNIT).clamp(-3, 3)
            latent += lighter * fitted.directions["blond"]
    return latent
