"""Steps that stack, on the real generator and the real CLIP."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks.portraits import snapshot
from ppe_core import Face, InputError, Request, Step, read_steps
from ppe_core.photos.frames import Frame
from ppe_core.photos.patches import changed_mask
from ppe_core.photos.photo import Photo
from ppe_core.ppe.recipe import Recipe
from tests import seeded
from tests.measures import difference, person_distance, shift


def box(top, bottom, left, right):
    mask = np.zeros((64, 64), np.uint8)
    mask[top:bottom, left:right] = 255
    return mask


STEPS = st.lists(
    st.builds(
        Step,
        st.sampled_from(["a beard", "sunglasses", "red hair", "no beard", "bangs and a smile"]),
        st.sampled_from([3, 3, -2, 0, 5]),
        st.sampled_from(["auto", "auto", "all"]),
        region=st.sampled_from([None, None, box(5, 40, 20, 33).tobytes()]),
    ),
    min_size=2,
    max_size=4,
)


@pytest.fixture(scope="module")
def photo_face(editor):
    """A photo whose inversion is known, which spares the fit."""
    face = editor.sample(14)
    image = snapshot(editor.render(face), 600)
    frame = Frame(600 * (0.4 + 0.36j), 330 * np.exp(0.15j).item())
    return Face(face.latent, "me.jpg", face.space, Photo(image, (frame,)), "photo")


def test_three_steps_all_show_on_the_same_person(editor):
    beard = editor.edit(face := editor.sample(14), "a beard")
    glasses = editor.edit(beard, "glasses")
    red = editor.edit(glasses, "red hair")
    assert [step.prompt for step in red.steps] == ["a beard", "glasses", "red hair"]
    assert red.previous is glasses and beard.previous is None
    assert red.original.image == glasses.focused.image and red.start.image == editor.render(face)
    assert torch.equal(red.baseline.latent, red.original.latent + 0.1 * 3.0 * red.direction)
    for towards, away in (
        ("a bearded man", "a clean-shaven man"),
        ("a man in spectacles", "a man"),
        ("a ginger man", "a dark-haired man"),
    ):
        assert shift(editor, red.start, red.focused, towards, away) > 0.01
    assert person_distance(editor, red.start, red.focused) < 0.6
    assert not any(edit.caution for edit in red.history)


@settings(max_examples=6)
@given(STEPS)
def test_a_step_changes_nothing_outside_its_region(editor, steps):
    before = editor.render(face := editor.sample(14))
    for edit in editor.apply(face, steps).history:
        assert edit.original.image == before
        region = np.asarray(edit.region.resize(before.size, Image.Resampling.NEAREST)) > 0
        changed = difference(edit.focused.image, before) > 0
        assert not changed[~region].any() and (edit.factor or not changed.any())
        before = edit.focused.image


@settings(max_examples=3)
@given(STEPS)
def test_a_step_on_a_photo_changes_nothing_outside_its_region(editor, photo_face, steps):
    before = photo_face.photo.image
    for edit in editor.apply(photo_face, steps).history:
        old, new = edit.previous.output("photo") if edit.previous else (), edit.output("photo")
        differing = [patch for patch in (*old, *new) if (patch in old) != (patch in new)]
        region = np.asarray(changed_mask(before.size, differing))
        assert region.mean() < 0.3
        assert not difference(edit.photo, before)[~region].any()
        before = edit.photo
    assert not difference(before, photo_face.photo.image)[~np.asarray(edit.photo_region)].any()


@settings(max_examples=3)
@given(STEPS)
def test_dropping_the_last_step_gives_the_earlier_picture_exactly(editor, photo_face, steps):
    earlier = editor.apply(photo_face, steps[:-1])
    pictures = earlier.focused.image, earlier.photo
    editor.models.cache.forget()
    longer = editor.apply(photo_face, steps)
    assert longer.photo and (longer.previous.focused.image, longer.previous.photo) == pictures


def test_changing_the_last_step_redraws_only_that_step(editor, monkeypatch):
    steps = [Step("a beard"), Step("red hair"), Step("bangs"), Step("dimples")]
    assert editor.apply(editor.sample(1), steps).focused
    drawn, synthesize = [], editor.generator.synthesize_one
    monkeypatch.setattr(
        editor.generator, "synthesize_one", lambda *a: drawn.append(1) or synthesize(*a)
    )
    for factor in (1, 2, 4, 5):
        drawn.clear()
        assert editor.apply(
            editor.sample(1), [*steps[:-1], replace(steps[-1], factor=factor)]
        ).focused
        # Once to find the region, and once for each side of the beard's edge.
        assert 1 <= len(drawn) <= 3


def test_an_earlier_step_is_kept_under_a_later_one_and_can_be_taken_back(editor):
    beard = editor.edit(editor.sample(14), "a beard")

    def bearded(edit):
        return shift(editor, edit.start, edit.focused, "a bearded man", "a clean-shaven man")

    assert bearded(editor.edit(beard, "a smile")) > 0.6 * bearded(beard)
    assert bearded(editor.edit(beard, "no beard")) < 0.3 * bearded(beard)


def test_each_change_in_a_prompt_has_its_own_region(editor):
    edit = editor.edit(editor.sample(75), "bangs and red hair and red lipstick")
    assert [change.prompt for change in edit.changes] == ["bangs", "red hair", "red lipstick"]
    assert ["mouth" in change.parts for change in edit.changes] == [False, False, True]
    cheeks = np.s_[600:660, 330:700]
    assert difference(edit.focused.image, edit.original.image)[cheeks].mean() < 1
    edit = editor.edit(editor.sample(14), "jet black hair and a slight smile")
    assert [change.parts[-1] for change in edit.changes] == ["hair", "jaw", "mouth"]
    assert person_distance(editor, edit.original, edit.focused) < 0.5


def test_steps_are_checked(editor):
    face = editor.sample(1)
    for steps, cause in (([], "1 to 20"), ([Step("bangs")] * 21, "1 to 20"), ("bangs", "list of")):
        with pytest.raises(InputError, match=cause):
            editor.apply(face, steps)
    with pytest.raises(InputError, match="would have 21"):
        editor.edit(editor.apply(face, [Step("bangs", 0)] * 20), "bangs")
    with pytest.raises(InputError, match="no 'focused'"):
        assert editor.run(Request(face, [Step("bangs")], ["masked"])).focused


def test_a_mapper_that_appears_later_does_not_change_an_edit(editor, own_folders):
    edit = editor.edit(editor.sample(1), "a smile")
    editor.train("a smile", Recipe(steps=1), path=own_folders / "data/mappers/smile.safetensors")
    editor.models.cache.forget()
    assert edit.mapper == "instant" and edit.changes[0].mapper == "measured"
    assert editor.edit(editor.sample(1), "a smile").mapper == "smile.safetensors"


FRESH_PROCESS = """
import pickle, sys
from pathlib import Path
from ppe_core import Editor, read_steps

folder = Path(sys.argv[1])
edit, request, result = pickle.loads((folder / "sent").read_bytes())
edit.save(folder / "without an editor")
assert edit.previous.photo and edit.previous.previous is None and "open_clip" not in sys.modules
editor = Editor.load(identity="dlib")
assert read_steps(folder / "out/steps.json") == edit.steps
assert editor.run(request) == result
assert editor.edit(edit, "glasses").original.image == edit.focused.image
"""


def test_requests_steps_and_results_survive_a_fresh_process(editor, photo_face, tmp_path):
    torch.save(seeded.published_mapper("a smile"), tmp_path / "mine.pt")
    edit = editor.edit(photo_face, "a beard", region=box(36, 64, 10, 54))
    edit = editor.edit(edit, "a smile", 0.1, "medium", tmp_path / "mine.pt")
    (tmp_path / "mine.pt").unlink()
    edit.save(tmp_path / "out")
    request = Request(photo_face, edit.steps)
    result = editor.run(request)
    assert result == edit.result() != editor.run(Request(photo_face, edit.steps[:1]))
    (tmp_path / "sent").write_bytes(sent := pickle.dumps((edit, request, result)))
    assert b"ppe_core.networks" not in sent and b"Models" not in sent
    subprocess.run([sys.executable, "-c", FRESH_PROCESS, tmp_path], check=True)
    for path in (tmp_path / "out").iterdir():
        assert (tmp_path / "without an editor" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_steps_file_as_an_editor_saves_it(tmp_path, encoding):
    content = {"kind": "steps", "version": 1, "steps": [{"prompt": "Add BANGS", "factor": 2}]}
    (tmp_path / "a").write_text(json.dumps(content, indent=1), encoding, newline="\r\n")
    assert read_steps(tmp_path / "a") == (Step("bangs", 2.0),)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"prompt": "bangs", "strength": 2}, "may have only"),
        ({"prompt": 7}, "must be text"),
        ({"prompt": "bangs", "factor": "3"}, "from -10 to 10"),
        ({"prompt": "bangs", "layers": {"a": 1}}, "names no layers"),
        ({"prompt": "bangs", "region": "abc"}, "64x64 PNG"),
        ({"prompt": "bangs", "mapper": ["x"]}, "mapper is"),
        ({"prompt": "bangs", "mapper": {"file": "../a.pt"}}, "saved with it"),
        ("bangs", "has a prompt"),
    ],
)
def test_a_bad_steps_file_names_the_step(tmp_path, step, cause):
    content = {"kind": "steps", "version": 1, "steps": [{"prompt": "a smile"}, step]}
    (tmp_path / "a").write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"step 2: .*{cause}"):
        read_steps(tmp_path / "a")
