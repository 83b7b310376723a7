"""Group photos."""

import io
import json
import pickle

import numpy as np
import pytest
from PIL import Image, ImageSequence

from benchmarks.portraits import scene
from ppe_core import InputError, Step, read_steps
from ppe_core.editing import animation
from ppe_core.photos import photo
from ppe_core.photos.frames import Frame
from ppe_core.photos.patches import Patch, added_up, apply_patches
from tests.measures import difference

pytestmark = pytest.mark.usefixtures("quick_inversion")
FRAMES = Frame(150 + 200j, 80), Frame(620 + 450j, 620), Frame(1200 + 400j, 360)


@pytest.fixture(scope="module")
def group(editor):
    pictures = (editor.render(editor.sample(seed)) for seed in (75, 14, 10))
    return scene((1500, 900), *zip(pictures, FRAMES, strict=True))


def touched(editor, group, image):
    changed = difference(image, group) > 0
    boxes = (frame.bounds(group) for frame in FRAMES)
    return [bool(changed[top:bottom, left:right].any()) for left, top, right, bottom in boxes]


def test_everyone_is_found_from_left_to_right_small_beside_large(editor, group):
    people = editor.faces_in(group)
    assert [person.number for person in people] == [0, 1, 2]
    for person, frame in zip(people, FRAMES, strict=True):
        left, top, right, bottom = person.box
        assert left < frame.centre.real < right and top < frame.centre.imag < bottom
        assert 0.4 < (right - left) / frame.side < 0.7


def test_steps_on_different_people_add_up(editor, group):
    first = editor.edit(editor.invert(group), "blue hair")
    assert "person 1, the largest," in first.summary
    assert touched(editor, group, first.photo) == [False, True, False]

    both = editor.edit(first, "sunglasses", person=2)
    assert both.people == [2] and "person 2 is used" in both.summary
    assert touched(editor, group, both.photo) == [False, True, True]
    assert not difference(both.photo, first.photo)[:, :1000].any()
    assert not difference(both.photo, group)[~np.asarray(both.photo_region)].any()
    alone = editor.edit(editor.invert(group, person=2), "sunglasses")
    assert both.focused == alone.focused
    assert both.previous.photo.tobytes() == first.photo.tobytes()
    assert pickle.loads(pickle.dumps(both)).photo.tobytes() == both.photo.tobytes()


def test_an_animation_shows_everyones_steps(editor, group, monkeypatch):
    monkeypatch.setattr(animation, "FRAMES", 2)
    edit = editor.edit(editor.edit(editor.invert(group), "#00ff00 lips"), "#00ff00 lips", person=2)
    frames = ImageSequence.all_frames(Image.open(io.BytesIO(edit.output("animation"))))
    pixels = np.stack([np.asarray(frame.convert("RGB"), int) for frame in frames])
    green = (pixels[..., 1] - pixels[..., 0] > 80).any(axis=(0, 1))
    assert green[300:500].any() and green[700:850].any()


def test_where_two_edits_meet_neither_undoes_the_other():
    image, white = Image.new("RGB", (4, 1), (100, 100, 100)), Image.new("1", (3, 1), 1)
    first, second = (Image.new("RGB", (3, 1), (level, 100, 100)) for level in (110, 130))
    patches = added_up(image, [[Patch((0, 0), first, white)], [Patch((1, 0), second, white)]])
    assert np.asarray(apply_patches(image, patches))[0, :, 0].tolist() == [110, 140, 140, 130]


def test_a_person_who_is_not_there_is_refused(editor, group, monkeypatch):
    face = editor.invert(group)
    for person in (3, -1, 1.5, True, "left"):
        with pytest.raises(InputError, match="person"):
            editor.edit(face, "a smile", person=person)
    with pytest.raises(InputError, match="0 to 2 from the left"):
        editor.invert(group, person=3)
    with pytest.raises(InputError, match="not a group photo"):
        editor.apply(editor.sample(1), [Step("a smile", person=1)])

    monkeypatch.setattr(photo, "MAX_PEOPLE", 2)
    with pytest.raises(InputError, match="over 2 faces"):
        editor.edit(face, "a smile", person="all")
    assert "the largest is used" in editor.edit(face, "a smile").summary


def test_the_commands_take_a_person_or_everyone(ppe, editor, group, tmp_path):
    group.save("group.png")
    assert ppe("edit", "group.png:all", "green hair", "--out", "all")[0] == 0
    assert touched(editor, group, Image.open("all/photo.png")) == [True, True, True]
    assert read_steps("all/steps.json")[0].person == "all"

    steps = {"kind": "steps", "version": 1, "steps": [{"prompt": "green hair"}]}
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    code, _, messages = ppe("apply", "steps.json", "group.png:2", "group.png:7", "--out", "out")
    assert code == 0 and "no person 7" in messages
    assert touched(editor, group, Image.open("out/group-2/photo.png")) == [False, False, True]


def test_a_stored_face_looks_and_edits_the_same(ppe, editor, group):
    group.save("group.png")
    code, output, _ = ppe("invert", "group.png:all", "--out", "faces.npz")
    assert code == 0 and "faces.npz:2  group.png:2" in output
    stored, face = editor.read_faces("faces.npz")[2], editor.invert(group, person=2)
    assert editor.render(stored).tobytes() == editor.render(face).tobytes()
    assert editor.edit(stored, "glasses").focused == editor.edit(face, "glasses").focused
    assert "rough likeness" in ppe("invert", "group.png:0", "--out", "bare.npy")[2]
    assert editor.read_faces("bare.npy")[0].detail is None


def test_the_prompt_says_who_is_meant(editor, group):
    face = editor.invert(group)
    edit = editor.edit(face, "blue lips for the man in the middle, and the right one red lips")
    steps = [(step.person, step.settings["prompt"]) for step in edit.steps]
    assert steps == [(1, "blue lips"), (2, "red lips")]
    assert touched(editor, group, edit.photo) == [False, True, True]
    assert editor.edit(face, "make the woman smile").people == [2]
    with pytest.raises(InputError, match="not clear which of the 3 people"):
        editor.edit(face, "the fifth from the left smiling")
