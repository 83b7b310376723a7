"""Hair from donors. Boxes are fixed by eye on these faces, and do not trust the parser."""

import numpy as np
import pytest
import torch
from PIL import Image

from ppe_core import Editor, InputError, read_steps
from ppe_core.builders import atlas
from ppe_core.hairstyles.compositing import restyled
from ppe_core.hairstyles.heads import donor_head
from ppe_core.hairstyles.inpainting import inpaint
from ppe_core.hairstyles.scene import Scene
from ppe_core.photos.frames import pixel_centres
from tests.measures import difference, person_distance, shift

# On seed 100, who has long black hair on a pale ground.
FACE, CROWN, SIDE_HAIR, GROUND = (
    (430, 450, 680, 800),
    (440, 70, 600, 120),
    (90, 560, 170, 700),
    (0, 0, 90, 200),
)


def colour(image, box):
    return np.asarray(image.crop(box)).mean(axis=(0, 1))


@pytest.fixture(scope="module")
def bald(editor):
    return editor.edit(editor.sample(100), "shave her head")


def test_the_pictures_own_ground_and_skin_take_the_hairs_place(bald):
    before, after = bald.original.image, bald.focused.image
    assert colour(before, SIDE_HAIR).max() < 70 > colour(before, CROWN).max()
    assert np.abs(colour(after, SIDE_HAIR) - colour(before, GROUND)).max() < 12
    assert np.asarray(after.crop(SIDE_HAIR)).min() > 150
    scalp, forehead = colour(after, CROWN), colour(before, (480, 280, 640, 350))
    assert scalp.max() > 150 and np.ptp(scalp / forehead) < 0.08
    assert not difference(after.crop(FACE), before.crop(FACE)).any()


def test_nothing_changes_outside_the_region_that_is_reported(bald):
    outside = np.asarray(bald.region.resize((1024, 1024), Image.Resampling.NEAREST)) == 0
    assert outside.mean() > 0.1
    assert not difference(bald.focused.image, bald.original.image)[outside].any()
    assert bald.changes[0].mapper == "donor" and "from a donor" in bald.summary


def test_a_cut_keeps_the_person_and_their_colour_and_has_other_takes(editor):
    face = editor.sample(100)
    bob, other = (editor.edit(face, "a bob", variant=variant) for variant in (0, 1))
    assert shift(editor, bob.original, bob.focused, "a bob haircut", "very long hair") > 0.015
    assert person_distance(editor, bob.original, bob.focused) < 0.45
    assert colour(bob.focused.image, (420, 60, 680, 130)).max() < 75
    assert difference(bob.focused.image, other.focused.image).mean() > 2
    assert torch.equal(bob.masked.pixels, other.masked.pixels)


def test_a_reference_gives_its_cut_and_colour_and_is_saved(editor, tmp_path):
    edit = editor.edit(editor.sample(100), "hair", reference=editor.sample(14))
    assert colour(edit.focused.image, SIDE_HAIR).min() > 150
    red, _, blue = colour(edit.focused.image, CROWN) - colour(edit.original.image, CROWN)
    assert red > blue + 12
    edit.save(tmp_path)
    assert read_steps(tmp_path / "steps.json") == edit.steps
    tinted = editor.step("hair colour", reference=editor.sample(14))
    assert tinted.reference is None and tinted.prompt.startswith("#")


def test_a_later_step_leaves_no_ghost_of_the_old_hair(editor, bald):
    later = editor.edit(bald, "wrinkles")
    assert not difference(later.focused.image, bald.focused.image)[:, :170].any()
    assert difference(later.focused.image, bald.focused.image).mean() > 0.3


def test_hair_outside_the_frame_goes_too(editor, quick_inversion):
    """The photo is the portrait over a strip that carries its hair on down."""
    portrait = editor.render(editor.sample(100)).resize((400, 400))
    photo = Image.new("RGB", (640, 560), tuple(colour(portrait, (0, 0, 30, 60)).astype(int)))
    photo.paste(portrait, (120, 40))
    photo.paste(
        portrait.crop((0, 340, 400, 400))
        .resize((400, 60))
        .transpose(Image.Transpose.FLIP_TOP_BOTTOM),
        (120, 440),
    )
    edit, below = editor.edit(editor.invert(photo), "a pixie cut"), (160, 455, 200, 490)
    assert colour(photo, below).mean() < 70 < 130 < colour(edit.photo, below).mean()
    assert not difference(edit.photo, photo)[~np.asarray(edit.photo_region)].any()


def test_what_cannot_be_drawn_is_said_first_with_the_nearest(editor):
    with pytest.raises(InputError, match=r"cannot draw “cornrows”.*'hair tied back'"):
        editor.edit(editor.sample(100), "cornrows")


@pytest.mark.parametrize("variant", [-1, 1.5, "1", True, 32])
def test_a_bad_variant_is_refused(editor, variant):
    with pytest.raises(InputError, match="whole number from 0 to 31"):
        editor.step("a bob", variant=variant)


def test_a_hole_is_filled_with_the_pattern_round_it():
    stripes = (torch.arange(256) // 16 % 2).float()[None, :, None].expand(3, -1, 256)
    known = torch.ones(256, 256)
    known[80:176, 100:150] = 0
    filled = inpaint(stripes * known, known, 1 - known)
    assert (filled - stripes).abs()[:, known == 0].mean() < 0.15


def test_an_atlas_brings_donors_and_directions_to_another_generator(
    editor, own_folders, monkeypatch
):
    monkeypatch.setattr("ppe_core.editing.models.space_of", lambda _: "another")
    monkeypatch.setattr(atlas, "FACES", 32 * 100)
    monkeypatch.setattr(atlas, "MIN_FITTED", 32)
    other = Editor(editor.generator, "another", editor.models.identity)
    assert not other.models.is_fitted
    other.build_atlas(32)
    edit = other.edit(other.sample(14), "long hair and a smile")
    assert [change.mapper for change in edit.changes] == ["donor", "measured"]
    assert difference(edit.focused.image, edit.original.image).mean() > 2


def test_a_sharpened_donor_that_overshoots_black_leaves_no_hole():
    picture = torch.full((3, 64, 64), -0.2)
    head = donor_head(picture, lambda *names: torch.full((8, 8), float("skin" in names)), ("hair",))
    scene = Scene(pixel_centres(64, 64) / 64, 64)
    assert restyled(scene, head, head, None).picture.isfinite().all()
