"""Brings a person and a donor into one box of the person's picture, part by part."""

import math
from collections.abc import Callable
from dataclasses import replace

import torch
from PIL import Image
from torch import Tensor

from ppe_core.hairstyles.extension import depth_past, past_the_frame
from ppe_core.hairstyles.inpainting import inpaint, scaled_to
from ppe_core.hairstyles.scene import Head, Scene
from ppe_core.parts.classes import INNER_PARTS
from ppe_core.parts.mattes import Box, PartMap
from ppe_core.parts.matting import blur, matte, ramp
from ppe_core.parts.strands import refine_strands
from ppe_core.photos.frames import Frame, as_tensor, pixel_centres, sample
from ppe_core.prompts.hairstyles import SHOULDERS

MAX_PIXELS = 1 << 20
# As far as new hair goes, in shares of the frame.
REACH = torch.tensor([-0.25 - 0.25j, 1.25 - 0.25j, -0.25 + 1.5j, 1.25 + 1.5j])
# How far it hangs below the frame, for each unit of length past the shoulders.
HANGING = 0.42
# Past the sides, hair is copied from this much further in.
SIDESTEP = 0.16
EARS, EARS_REACH = 0.5 + 0.55j, 0.46
_SKIN = ("skin", "neck", "facial hair", "glasses", *INNER_PARTS)
_FEATURES = ("facial hair", "glasses", *INNER_PARTS)

Probability = Callable[..., Tensor]
"""From the names of parts to where any of them is."""


def scene_of(image: Image.Image, frame: Frame, parts: PartMap) -> tuple[Box, Scene]:
    reach = frame.bounds(image, REACH)
    box = (*map(min, reach[:2], parts.box[:2]), *map(max, reach[2:], parts.box[2:]))
    left, top, right, bottom = box
    ratio = min(1, math.sqrt(MAX_PIXELS / ((right - left) * (bottom - top))))
    width, height = round((right - left) * ratio), round((bottom - top) * ratio)
    centres = pixel_centres(width, height)
    places = torch.complex(
        left + centres.real * (right - left) / width, top + centres.imag * (bottom - top) / height
    )
    return (left, top, right, bottom), Scene(frame.from_photo(places), frame.side * ratio)


def own_head(
    image: Image.Image, frame: Frame, parts: PartMap, box: Box, scene: Scene, going: tuple[str, ...]
) -> Head:
    """`going` names the parts that are taken off."""
    size = scene.places.shape[1], scene.places.shape[0]
    picture = as_tensor(image.resize(size, Image.Resampling.LANCZOS, box))[0] / 2 + 0.5
    left, top, right, bottom = parts.box
    shares = torch.view_as_real(frame.to_photo(scene.places) - complex(left, top))
    shares = shares / torch.tensor([right - left, bottom - top])
    inside = ((shares >= 0) & (shares <= 1)).all(dim=-1)

    def probability(*names: str) -> Tensor:
        maps = torch.stack([parts.probability(name) for name in names]).sum(dim=0)
        found = sample(maps[None, None], shares.clamp(0, 1), "bilinear")[0, 0]
        # Below the parser's box the body goes on, and elsewhere the background.
        body = (shares[..., 1] > 1) & ("hair" not in names)
        return torch.where(inside | body, found, float("background" in names))

    head = _head(picture, probability, going)
    # Fingers pass for ears.
    ears = head.ears * ((scene.places - EARS).abs() < EARS_REACH) * (scene.places.imag < 0.78)
    return replace(head, ears=ears, skin=head.skin + head.ears - ears)


def donor_head(picture: Tensor, probability: Probability, coming: tuple[str, ...]) -> Head:
    """Of a square picture that lines up with the face."""
    shape = picture.shape[1:]
    return _head(picture, lambda *names: scaled_to(probability(*names)[None], shape)[0], coming)


def _head(picture: Tensor, probability: Probability, worn: tuple[str, ...]) -> Head:
    # Sharpening overshoots, and colours are compared by their logarithms.
    picture = picture.clamp(0, 1)
    signed = picture[None] * 2 - 1
    hair = matte(signed, probability(*worn))
    hair = refine_strands(picture, hair) if "hair" in worn and hair.any() else hair
    skin, ears = probability(*_SKIN), probability("ears")
    # The parts share what the matte leaves, with the head's own edge made sharp.
    rest = skin + ears + probability("background", "clothes", *{"hair", "hat"} - {*worn}) + 1e-3
    head = matte(signed, (skin + ears) / rest) * (1 - hair)
    ears = head * ramp(ears / (skin + ears + 1e-3), 0.3, 0.7)
    return Head(
        picture,
        hair,
        probability("hat"),
        head - ears,
        probability("skin", "neck") * (1 - hair),
        probability(*_FEATURES),
        ears,
        probability("clothes"),
        probability("background"),
    )


def placed(donor: Head, scene: Scene, length: float, below: Tensor | None) -> Head:
    """Past the frame only its hair goes on, by its length or as far down as `below`."""
    shares, size = torch.view_as_real(scene.places), min(round(scene.side), len(donor.hair))
    maps = torch.cat([donor.picture, torch.stack([*vars(donor).values()][1:])])
    maps = sample(scaled_to(maps, (size, size))[None], shares, "bilinear")[0]
    picture, (hair, *others) = maps[:3], maps[3:]
    if shares.min() >= 0 and shares.max() <= 1:
        return Head(picture, hair, *others)
    # It must not be a face or a background that goes on. At the sides a mirror would draw chevrons.
    strands = inpaint(scaled_to(donor.picture, (size, size)), *_solid(donor.hair, size))
    aside = (scene.places.real - 0.5).abs() > (scene.places.imag - 0.5).abs().clamp(max=0.47)
    inwards = SIDESTEP * (0.5 - scene.places.real).sign() * aside
    strands = sample(strands[None], torch.view_as_real(scene.places + inwards), "bilinear")[0]
    past = past_the_frame(scene.places)
    grey = strands.mean(dim=0, keepdim=True)
    locks = (blur(grey, 1) - scene.blurred(grey, 0.03))[0]
    locks = (locks / locks.std().clamp(min=1e-4)).clamp(-2, 2)
    depth = depth_past(scaled_to(donor.hair[None], (128, 128))[0], scene.places)
    outer = ramp(depth + 0.004 * locks * (1 - others[0]), -0.005, 0.005)
    outer = outer * scene.near(hair * (past > 0.5) * (past < 1), 0.3, 0.2)
    down = (scene.places.imag - 1).relu()
    edge = sample(donor.hair[None, None], shares.clamp(0.01, 0.98), "bilinear")[0]
    edge = edge * ((scene.places.real - 0.5).abs() < 0.5)
    fall = 0.05 + HANGING * max(length - SHOULDERS + 0.2, 0)
    hanging = scene.blurred(edge, 0.05)[0] - (down / fall).square() * 0.55
    if below is not None:
        hanging = hanging.maximum(below * (down > 0))
    outer = outer.lerp(ramp(hanging + 0.07 * locks, 0.35, 0.6), ramp(scene.places.imag, 0.9, 0.97))
    # The neck fades out below the frame, where an edge would be a step.
    neck = (down > 0) * ramp(-down, -0.12, 0) * ((scene.places.real - 0.5).abs() < 0.5)
    inside = neck.maximum(past < 1)
    picture = picture.lerp(strands, past * outer)
    return Head(picture, hair.lerp(outer, past), *(mask * inside for mask in others))


def _solid(hair: Tensor, size: int) -> tuple[Tensor, Tensor]:
    known = (blur(scaled_to(hair[None], (size, size)), 2)[0] > 0.97).float()
    return known, 1 - known
