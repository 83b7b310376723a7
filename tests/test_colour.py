"""Colours, on the real generator and the real parser."""

import numpy as np
import pytest
from PIL import Image, ImageColor
from skimage import color

from benchmarks.portraits import snapshot
from ppe_core import InputError, read_steps
from ppe_core.prompts.colours import in_words, read_colouring
from ppe_core.prompts.grammar import parse_prompt
from tests.measures import difference


def lab(image):
    return color.rgb2lab(np.asarray(image))


def median(image, mask):
    return np.median(color.rgb2lab(np.asarray(image)[np.asarray(mask) > 200]), axis=0)


def apart(first, second):
    return color.deltaE_ciede2000(first, second)


def code(text):
    return color.rgb2lab(np.array(ImageColor.getrgb(text)) / 255)


def read(prompt):
    (term,) = parse_prompt(prompt)
    return read_colouring(term.phrase)


@pytest.mark.parametrize(
    ("part", "prompts"),
    [
        (
            "hair",
            ["Blue hair", "make her hair blue", "dye his hair blue", "change hair color to blue"],
        ),
        ("hair", ["blond hair", "blonde", "make him blonde", "blond-haired"]),
        ("hair", ["#F00 hair", "hair #ff0000"]),
        ("facial hair", ["a gray beard", "grey facial hair", "a grey moustache"]),
        ("lips", ["plum lipstick", "plum lips", "plum lip gloss"]),
        ("irises", ["hazel eyes", "hazel-eyed"]),
        ("brows", ["darker eyebrows", "darken the brows"]),
    ],
)
def test_ways_to_say_one_colour(part, prompts):
    (colouring,) = set(map(read, prompts))
    assert colouring.part == part


@pytest.mark.parametrize(
    "prompt", ["curly hair", "a beard", "narrow eyes", "lipstick", "a red hat", "blue eye shadow"]
)
def test_what_is_not_a_colour(prompt):
    assert read(prompt) is None


def test_shades_and_words():
    dark, plain, light = (read(f"{shade} brown hair").colour[0] for shade in ("dark", "", "light"))
    assert dark < plain < light
    assert in_words("#0000ee hair") == "blue hair"


@pytest.mark.parametrize("seed", [10, 14, 100])
@pytest.mark.parametrize(
    ("part", "word", "colour"),
    [
        ("irises", "eyes", "#40a0c0"),
        ("hair", "hair", "#b5651d"),
        ("hair", "hair", "#d8d0c0"),
        ("lips", "lips", "#8b0000"),
    ],
)
def test_a_hex_colour_arrives_and_only_in_its_part(editor, seed, part, word, colour):
    edit = editor.edit(face := editor.sample(seed), f"{colour} {word}")
    mask = np.asarray(editor.parts(face)[part])
    assert apart(median(edit.focused.image, mask), code(colour)) < 10
    assert not difference(edit.focused.image, edit.original.image)[mask == 0].any()
    assert edit.changes[0].mapper == "recolouring" and "by recolouring" in edit.summary


# Places are fixed by eye, as left, top, right and bottom, so that these do not trust the parser.
@pytest.mark.parametrize(
    ("seed", "prompt", "box"),
    [
        pytest.param(75, "blue hair", (150, 120, 210, 260), id="halo on the background"),
        pytest.param(100, "red hair", (170, 70, 240, 150), id="halo beside the hair"),
        pytest.param(100, "pink lips", (470, 735, 560, 760), id="painted teeth"),
        pytest.param(100, "purple hair", (660, 260, 720, 340), id="skin tone at the temple"),
        pytest.param(35, "blond hair", (460, 230, 660, 300), id="skin tone on the forehead"),
    ],
)
def test_what_lies_beside_a_part_keeps_its_colour(editor, seed, prompt, box):
    edit = editor.edit(editor.sample(seed), prompt)
    assert apart(*(lab(p.image.crop(box)) for p in (edit.original, edit.focused))).mean() < 1.5


def test_hair_is_one_colour_to_its_ends_and_keeps_its_strands(editor):
    edit = editor.edit(editor.sample(35), "blue hair")
    for box in ((900, 760, 980, 880), (380, 40, 620, 110), (860, 300, 920, 420)):
        before, after = (lab(p.image.crop(box)) for p in (edit.original, edit.focused))
        assert np.median(after[..., 2]) < -15
        assert np.corrcoef(before[..., 0].flatten(), after[..., 0].flatten())[0, 1] > 0.8


def test_the_factor_goes_from_a_tint_to_the_full_colour(editor):
    face = editor.sample(10)
    hair = editor.parts(face)["hair"]
    edits = (editor.edit(face, "#2040c0 hair", factor) for factor in (0, 1, 3, 6))
    none, tint, full, past = (median(edit.focused.image, hair)[2] for edit in edits)
    assert none > tint > full == past
    lighter, darker = (
        editor.edit(face, f"{how} hair").focused.image for how in ("lighter", "darker")
    )
    assert median(lighter, hair)[0] > median(editor.render(face), hair)[0] > median(darker, hair)[0]


def test_a_colour_follows_its_part_into_later_steps_until_it_is_taken_off(editor):
    bangs = editor.edit(editor.edit(editor.sample(14), "blue hair"), "bangs")
    assert np.median(lab(bangs.focused.image.crop((420, 240, 600, 300)))[..., 2]) < -15
    lips = editor.parts(face := editor.sample(35))["lips"]
    painted = editor.edit(face, "#2040c0 lips")
    bare = editor.edit(painted, "no lipstick")
    assert median(painted.focused.image, lips)[2] < -30 and median(bare.focused.image, lips)[2] > 0


def test_a_missing_part_is_grown_or_named(editor):
    beard = editor.edit(editor.sample(14), "a grey beard")
    assert [change.mapper for change in beard.changes] == ["measured", "recolouring"]
    corner = np.zeros((64, 64), bool)
    corner[:4, :4] = True
    assert "Found no lips" in editor.edit(editor.sample(14), "red lips", region=corner).caution


def test_a_photo_is_coloured_at_its_own_size(editor, quick_inversion):
    photo = snapshot(editor.render(editor.sample(10)), 1400)
    edit = editor.edit(face := editor.invert(photo), "#b5651d hair")
    parts = editor.parts(face)
    assert {"hair", "lips", "teeth", "irises", "background"} <= set(parts)
    assert (parts["hair"].size, parts["hair"].mode) == (photo.size, "L")
    assert apart(median(edit.photo, parts["hair"]), code("#b5651d")) < 10
    assert np.array_equal(np.asarray(edit.photo_region), np.asarray(parts["hair"]) > 0)
    assert not difference(edit.photo, photo)[~np.asarray(edit.photo_region)].any()


def test_a_reference_gives_its_colour(ppe, editor, quick_inversion):
    other, face = editor.sample(7), editor.sample(100)
    edit = editor.edit(face, "hair colour", reference=other)
    wanted = median(editor.render(other), editor.parts(other)["hair"])
    assert apart(median(edit.focused.image, editor.parts(face)["hair"]), wanted) < 5
    with pytest.raises(InputError, match="Name one by itself"):
        editor.edit(face, "a smile", reference=other)

    snapshot(editor.render(other)).save("other.png")
    assert ppe("edit", "100", "hair colour", "--reference", "other.png", "--out", "out")[0] == 0
    assert apart(median(Image.open("out/focused.png"), editor.parts(face)["hair"]), wanted) < 8
    assert read_steps("out/steps.json")[0].prompt.startswith("#")
