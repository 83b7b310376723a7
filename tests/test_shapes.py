"""Warps and drawn things. dlib's landmarks are the measure, as the editor never sees those."""

from importlib.util import find_spec
from pathlib import Path

import dlib
import numpy as np
import pytest
from PIL import Image

from tests.measures import difference, person_distance, shift


@pytest.fixture(scope="module")
def landmarks():
    folder = Path(find_spec("face_recognition_models").origin).with_name("models")
    predictor = dlib.shape_predictor(str(folder / "shape_predictor_68_face_landmarks.dat"))
    box = dlib.rectangle(220, 300, 800, 900)
    return lambda image: np.array([(p.x, p.y) for p in predictor(np.asarray(image), box).parts()])


@pytest.mark.parametrize(
    ("more", "less", "measure", "least"),
    [
        ("a fuller face", "a slimmer face", lambda p: p[12, 0] - p[4, 0], 20),
        ("a wider nose", "a narrower nose", lambda p: p[35, 0] - p[31, 0], 8),
        ("fuller lips", "thinner lips", lambda p: p[57, 1] - p[51, 1], 8),
        ("turn right", "look left", lambda p: 2 * p[30, 0] - p[0, 0] - p[16, 0], 80),
        ("chin down", "look up", lambda p: 2 * p[30, 1] - p[0, 1] - p[16, 1], 40),
    ],
)
def test_opposites_go_opposite_ways_and_keep_the_person(
    editor, landmarks, more, less, measure, least
):
    edits = [editor.edit(editor.sample(14), prompt) for prompt in (more, less)]
    start = measure(landmarks(edits[0].original.image))
    gained, lost = (measure(landmarks(edit.focused.image)) - start for edit in edits)
    assert gained > least and lost < -least
    for edit in edits:
        outside = np.asarray(edit.region.resize((1024, 1024), Image.Resampling.NEAREST)) == 0
        assert not difference(edit.focused.image, edit.original.image)[outside].any()
        assert person_distance(editor, edit.original, edit.focused) < 0.5 and not edit.caution


def test_a_face_that_is_there_already_is_left_nearly_alone_and_that_is_said(editor):
    edit = editor.edit(editor.sample(14), "straighten the head")
    assert "already" in edit.caution
    assert difference(edit.focused.image, edit.original.image).mean() < 0.5


@pytest.mark.parametrize(("prompt", "other"), [("sad", "an angry"), ("angry", "a sad")])
def test_expressions_differ(editor, prompt, other):
    edit = editor.edit(editor.sample(100), prompt)
    assert shift(editor, edit.original, edit.focused, f"{prompt} woman", f"{other} woman") > 0


def test_a_wink_shuts_one_eye(editor):
    edit = editor.edit(editor.sample(14), "a wink")
    changed = difference(edit.focused.image, edit.original.image)
    assert not changed[:, :512].any() and changed[470:495, 615:660].mean() > 25


def test_a_named_kind_of_glasses_is_drawn_and_comes_off_again(editor):
    edit = editor.edit(editor.sample(14), "round glasses")
    assert shift(editor, edit.original, edit.focused, "round glasses", "square glasses") > 0
    assert not edit.caution
    off = editor.edit(edit, "no glasses")
    assert not difference(off.focused.image, edit.original.image).any() and not off.caution


def test_a_kept_part_is_untouched(editor):
    eyes = (340, 465, 690, 500)
    free, kept = (
        editor.edit(editor.sample(14), p) for p in ("angry", "angry, leave the eyes alone")
    )
    for box in ((345, 468, 420, 495), (605, 468, 680, 495)):
        assert not difference(kept.focused.image.crop(box), kept.original.image.crop(box)).any()
    assert difference(free.focused.image.crop(eyes), free.original.image.crop(eyes)).mean() > 5


@pytest.mark.parametrize("prompt", ["a slimmer face", "round glasses", "a bob"])
def test_a_painted_region_holds_for_every_way(editor, prompt):
    left = np.zeros((64, 64))
    left[:, :32] = 1
    edit = editor.edit(editor.sample(14), prompt, region=left)
    changed = difference(edit.focused.image, edit.original.image)
    assert changed[:, :512].mean() > 1 and not changed[:, 512:].any()
