"""Everyday changes, which go by measure. Boxes are fixed by eye, and do not trust the parser."""

import numpy as np
import pytest

from ppe_core.networks.generators.base import from_pixels
from ppe_core.prompts.attributes import Attribute, read_attribute
from ppe_core.prompts.grammar import describe, parse_prompt
from tests.measures import difference

UPPER_LIP, CHIN, CHEEK = (470, 690, 560, 715), (470, 850, 560, 900), (285, 740, 330, 800)


@pytest.mark.parametrize(
    ("prompt", "attribute"),
    [
        ("a slight smile", Attribute("smile", 1, -1)),
        ("grinning", Attribute("smile", 1, 1)),
        ("a serious look", Attribute("smile", -1)),
        ("clean-shaven", Attribute("beard", -1)),
        ("remove the facial hair", Attribute("beard", -1)),
        ("take off the round glasses", Attribute("glasses", -1)),
        ("round glasses", Attribute("glasses", 1, unmet=("round",))),
        ("a bit older", Attribute("age", 1, -1)),
        ("much younger", Attribute("age", -1, 1)),
        ("15 years younger", Attribute("age", -1, years=15)),
        ("smile a little", Attribute("smile", 1, -1)),
        ("wipe the smile off", Attribute("smile", -1)),
        ("five o'clock shadow", Attribute("stubble", 1)),
        ("goatee beard", Attribute("goatee", 1)),
        ("age him by thirty years", Attribute("age", 1, years=30)),
        ("add about twenty years", Attribute("age", 1, years=20)),
        ("in her sixties", Attribute("age", 1, years=32)),
        ("pink blush on the cheeks", Attribute("blush", 1)),
        ("smoky eye make-up", Attribute("eye makeup", 1, 1)),
        *(
            (other, None)
            for other in ("smile lines", "make the beard grey", "head shaved", "a bob")
        ),
    ],
)
def test_reading(prompt, attribute):
    (term,) = parse_prompt(prompt)
    assert read_attribute(term) == attribute
    assert parse_prompt(describe((term,))) == (term,)


def darkening(edit, box):
    before, after = (np.asarray(p.image.crop(box)).mean() for p in (edit.original, edit.focused))
    return 1 - after / before


def test_each_kind_of_facial_hair_grows_where_it_belongs(editor):
    def grown(prompt):
        edit = editor.edit(editor.sample(14), prompt)
        assert edit.changes[0].mapper == "measured" and not edit.caution
        return [darkening(edit, box) > 0.08 for box in (UPPER_LIP, CHIN, CHEEK)]

    assert grown("a moustache") == [True, False, False]
    assert grown("a goatee") == [True, True, False]
    assert grown("a beard") == [True, True, True]


def test_degrees_are_in_order_and_opposites_go_opposite_ways(editor):
    clip, face = editor.models.clip, editor.sample(14)

    def ranked(prompts, towards, away):
        texts = clip.embed_texts([f"a photo of {towards}", f"a photo of {away}"])
        pictures = (from_pixels(editor.edit(face, p).focused.pixels[None]) for p in prompts)
        scores = [float(clip.embed_images(p)[0] @ (texts[0] - texts[1])) for p in pictures]
        return scores == sorted(scores)

    assert ranked(["younger", "slightly older", "much older"], "an old man", "a young man")
    assert ranked(["serious", "a slight smile", "a big smile"], "a grinning man", "a serious man")


def test_a_face_that_has_the_thing_is_left_alone_and_that_is_said(editor):
    for seed, prompt in ((26, "glasses"), (14, "no glasses")):
        edit = editor.edit(editor.sample(seed), prompt)
        assert "already" in edit.caution
        assert not difference(edit.focused.image, edit.original.image).any()


def test_a_negative_factor_takes_the_thing_off(editor):
    face = editor.sample(26)
    assert editor.edit(face, "glasses", -3).focused.pixels.equal(
        editor.edit(face, "no glasses").focused.pixels
    )


def test_age_keeps_the_skins_tone(editor):
    edit = editor.edit(editor.sample(75), "much older")
    assert abs(darkening(edit, (320, 560, 420, 660))) < 0.05
    assert difference(edit.focused.image, edit.original.image)[560:660, 320:420].mean() > 3


def test_a_kind_that_cannot_be_chosen_is_said(editor):
    assert (
        "cannot choose “handlebar”" in editor.edit(editor.sample(14), "handlebar moustache").caution
    )


def test_chosen_layers_give_the_masked_edit(editor):
    assert editor.edit(editor.sample(14), "a beard", layers="medium").changes[0].mapper == "instant"


def test_an_attribute_that_is_named_twice_is_made_once(editor):
    assert len(editor.edit(editor.sample(14), "a big grin with teeth").changes) == 1


def test_blush_reddens_the_cheeks_alone(editor):
    edit = editor.edit(editor.sample(100), "blush")
    change = np.asarray(edit.focused.image, int) - np.asarray(edit.original.image, int)
    redder = change[..., 0] - change[..., 1]
    assert redder[590:630, 330:380].mean() > 10 and not change[:470].any()
    assert edit.parts == ("cheeks",)
