"""Regions as paint programs and scripts save them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from ppe_core import InputError
from ppe_core.editing.painted import read_region, region_mask
from ppe_core.photos.frames import Frame
from ppe_core.photos.photo import Photo
from tests.measures import difference

LEFT = np.zeros((256, 256), bool)
LEFT[:, :128] = True


def painted(colour, ground):
    return Image.fromarray(np.where(LEFT[..., None], colour, ground).astype(np.uint8))


FORMS = {
    "booleans": LEFT,
    "floats": LEFT * 1.0,
    "whole numbers to 255": LEFT * 255,
    "white on black": painted([255] * 3, [0] * 3).convert("P"),
    "one bit": Image.fromarray(LEFT),
    "16 bits": Image.fromarray(LEFT.astype(np.uint16) * 65535),
    "0 and 1": Image.fromarray(LEFT.astype(np.uint8)),
    "0 and 1 in 16 bits": Image.fromarray(LEFT.astype(np.uint16)),
    "white on transparency": painted([255] * 4, [255, 255, 255, 0]),
    "black on transparency": painted([0, 0, 0, 255], [0] * 4),
    "blue on transparency": painted([0, 0, 200, 255], [255, 255, 255, 0]),
    "white on opaque black": painted([255] * 4, [0, 0, 0, 255]),
    "dark red on black": painted([128, 0, 0], [0] * 3),
    "green on white": painted([0, 200, 0], [255] * 3),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_region(tmp_path, form):
    if isinstance(region := FORMS[form], Image.Image):
        region.save(region := tmp_path / "mask.png")
    mask = region_mask(read_region(region))
    assert mask[:, :31].min() == 1 and mask[:, 33:].max() == 0


def test_only_the_region_is_edited(editor):
    edit = editor.edit(editor.sample(10), "blond hair", region=FORMS["black on transparency"])
    change = difference(edit.focused.image, edit.original.image)
    assert change[:, :480].mean() > 5 and change[:, 528:].max() == 0


@pytest.mark.parametrize(("size", "scale"), [((900, 600), 1), ((900, 600), 0.5), ((900, 900), 1)])
def test_a_mask_shaped_like_the_photo_lies_over_the_photo(size, scale):
    # The face is upside down, so the photo's top left of it is the aligned bottom right.
    photo = Photo(Image.new("RGB", size), (Frame(600 + 300j, -400),))
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).rectangle((400, 100, 600, 300), 255)
    aligned = region_mask(read_region(mask.reduce(int(1 / scale)), photo))
    assert aligned[34:62, 34:62].min() > 0.98 and aligned[:30].max() == aligned[:, :30].max() == 0
    assert region_mask(read_region(LEFT, photo))[:, :31].min() == 1


def test_bad_regions_give_the_cause(editor):
    photo = Photo(Image.new("RGB", (900, 600)), (Frame(600 + 300j, 400),))
    beside = Image.new("L", (900, 600))
    ImageDraw.Draw(beside).rectangle((0, 0, 100, 100), 255)
    for region, cause in (
        (np.ones((4, 8)), "or the photo's 900x600, not 8x4"),
        (np.full((8, 8), np.nan), "from 0 to 1"),
        (np.ones((8, 8, 3)), "one channel"),
        ("missing.png", "cannot be read"),
        (Image.new("RGBA", (64, 64)), "is empty"),
        (beside, "too far from the face"),
        (editor.render(editor.sample(1)), "not a mask"),
    ):
        with pytest.raises(InputError, match=cause):
            read_region(region, photo)
    assert "is empty" in editor.edit(editor.sample(1), "bangs", region=np.zeros((8, 8))).caution
