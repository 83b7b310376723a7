"""Edits on the real generator and the real CLIP."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from ppe_core import Editor, Face, InputError, Request
from ppe_core.editing.blend import draw_on, new_canvas
from ppe_core.layers import ALL_ROWS
from ppe_core.networks.generators.base import resize
from tests.measures import shift

MEN = (1, 12, 14, 20)


def changed(edit, picture):
    """(64, 64), in grey levels."""
    difference = edit.pictures[picture].pixels.float() - edit.original.pixels.float()
    return resize(difference.abs().mean(dim=2)[None, None], 64)[0, 0]


@pytest.mark.parametrize("mapper", ["instant", None])
def test_equations_hold_exactly(editor, mapper):
    face = editor.sample(7)
    edit = editor.edit(face, "with bangs", layers="medium", mapper=mapper)
    assert torch.equal(edit.baseline.latent, face.latent + 0.1 * 3.0 * edit.direction)
    assert torch.equal(edit.masked.latent[4:8], edit.baseline.latent[4:8])
    for locked in (slice(0, 4), slice(8, 18)):
        assert torch.equal(edit.masked.latent[locked], face.latent[locked])
        assert not torch.equal(edit.baseline.latent[locked], face.latent[locked])
    whole = editor.edit(face, "with bangs", layers="all", mapper=mapper)
    assert whole.masked.image.tobytes() == edit.baseline.image.tobytes()
    still = editor.edit(face, "with bangs", factor=0, mapper=mapper)
    assert {p.image.tobytes() for p in still.pictures.values()} == {editor.render(face).tobytes()}


def test_the_same_request_gives_the_same_pictures(editor):
    other = Editor.load(identity="none")
    first, second = (
        e.edit(e.sample(3), p) for e, p in ((editor, "a beard"), (other, "Add  BEARD"))
    )
    for name in first.pictures:
        assert torch.equal(first.pictures[name].pixels, second.pictures[name].pixels)


@pytest.mark.parametrize("mapper", ["instant", None])
def test_medium_alone_adds_bangs(editor, mapper):
    for seed in MEN:
        edit = editor.edit(editor.sample(seed), "with bangs", layers="medium", mapper=mapper)
        assert (
            shift(
                editor, edit.original, edit.masked, "a man with a fringe", "a man's bare forehead"
            )
            > 0.01
        )
        assert changed(edit, "masked")[14:22, 24:40].mean() > 15


@pytest.mark.parametrize(
    ("seed", "prompt", "towards", "away", "part"),
    [
        (14, "a beard", "a bearded man", "a clean-shaven man", "jaw"),
        (1, "a smile", "a happy man", "a serious man", "mouth"),
        (10, "blond hair", "a blonde", "a brunette", "hair"),
        (35, "lipstick", "red lips", "bare lips", "mouth"),
        (10, "glasses", "a woman in spectacles", "a woman", "eyes"),
        (35, "make her older", "a grandmother", "a student", "cheeks"),
        (26, "remove the glasses", "a woman", "a woman in spectacles", "eyes"),
    ],
)
def test_prompts_do_what_they_say(editor, seed, prompt, towards, away, part):
    edit = editor.edit(editor.sample(seed), prompt, mapper="instant")
    assert shift(editor, edit.original, edit.masked, towards, away) > 0.01
    assert shift(editor, edit.original, edit.focused, towards, away) > 0.01
    assert part in edit.parts
    assert edit.scores()["focused"]["identity"] < 0.6


def test_an_edit_that_fails_says_so(editor):
    face = editor.sample(14)
    assert "little of the prompt" in editor.edit(face, "glasses", layers="17").caution
    assert not editor.edit(face, "glasses").caution


def test_the_caution_is_about_the_picture_that_is_asked_for(editor):
    corner = np.zeros((64, 64), bool)
    corner[:6, :6] = True
    edit = editor.edit(editor.sample(14), "glasses", region=corner)
    assert "little" in edit.caution.lower()
    assert not editor.run(Request(edit.face, edit.steps, ["masked", "caution"])).caution


def test_what_a_face_lacks_is_not_removed(editor):
    absent, present = (editor.edit(editor.sample(seed), "no glasses").norms() for seed in (14, 26))
    assert absent["baseline"]["l2"] < 0.25 * present["baseline"]["l2"]


def test_automatic_layers_suit_the_prompt(editor):
    rows = {p: set(editor.edit(editor.sample(1), p).rows) for p in ("glasses", "red hair", "bangs")}
    assert 2 in rows["glasses"] and 12 not in rows["glasses"]
    assert 12 in rows["red hair"] and 2 not in rows["red hair"]
    assert 5 in rows["bangs"] and 12 not in rows["bangs"]


def test_focused_leaves_the_rest_exactly(editor):
    edit = editor.edit(editor.sample(14), "lipstick", layers="all")
    assert torch.equal(edit.focused.latent, edit.baseline.latent)
    assert changed(edit, "masked")[:32].mean() > 1
    assert changed(edit, "focused")[:32].max() == 0
    assert changed(edit, "focused")[44:52, 26:38].mean() > 10


@pytest.mark.parametrize(
    ("prompt", "seed"),
    [("long hair", 7), ("short hair", 35), ("brown hair", 35), ("black hair", 75)],
)
def test_a_prompt_about_the_hair_leaves_the_face(editor, prompt, seed):
    edit = editor.edit(editor.sample(seed), prompt, mapper="instant")
    assert "hair" in edit.parts and set(edit.parts) <= {"hair", "forehead"}


def test_facial_hair_is_not_the_hair(editor):
    assert "jaw" in editor.edit(editor.sample(14), "facial hair").parts


def test_a_removal_leaves_no_scraps(editor):
    edit = editor.edit(editor.sample(26), "no glasses")
    before, after = (np.asarray(p.image.convert("L")) for p in (edit.original, edit.focused))
    # The lower rims and the bridge, fixed by eye. The eyes stay the face's own.
    for box in (np.s_[535:585, 290:740], np.s_[440:520, 470:530]):
        assert (before[box] < 45).mean() > 0.1 and (after[box] < 45).mean() < 0.005
    assert changed(edit, "focused")[52:].max() == 0


def test_a_receding_hairline_takes_the_forehead_along(editor):
    assert {"hair", "forehead"} <= set(editor.edit(editor.sample(14), "bald").parts)


def test_a_whole_region_gives_the_masked_picture(editor):
    edit = editor.edit(editor.sample(14), "a beard")
    canvas = new_canvas(editor.generator, edit.original.latent, edit.original.pixels)
    drawn = draw_on(canvas, editor.generator, edit.masked.latent, torch.ones(64, 64)).pixels
    assert (drawn.float() - edit.masked.pixels).abs().max() <= 1


def test_work_is_not_redone(editor, monkeypatch):
    face = editor.sample(41)
    first = editor.edit(face, "curly hair", layers="medium")
    first.report()
    drawn, draw = [], editor.generator.draw
    monkeypatch.setattr(editor.generator, "draw", lambda w: drawn.append(w) or draw(w))
    for costly in ("embed_texts", "embed_images"):
        monkeypatch.setattr(editor.models.clip, costly, None)
    monkeypatch.setattr(editor.models.atlas().surrogate, "forward", None)

    toggled = editor.edit(face, "curly hair", layers="coarse")
    assert not drawn
    assert toggled.original.image and toggled.baseline.image and toggled.masked.image
    assert len(drawn) == 1
    moved = editor.edit(face, "curly hair", factor=2, layers="medium")
    assert all(picture.image for picture in moved.pictures.values())
    assert len(drawn) == 3


def test_changing_a_result_does_not_change_the_next(editor):
    face = editor.sample(2)
    first = editor.edit(face, "a smile")
    pixels, direction = first.masked.image.tobytes(), first.direction.clone()
    first.masked.image.paste(0, (0, 0, 500, 500))
    first.masked.latent.zero_()
    first.direction.zero_()
    second = editor.edit(face, "a smile")
    assert second.masked.image.tobytes() == pixels and torch.equal(second.direction, direction)


def test_saved_files_draw_the_same_pictures_again(editor, tmp_path):
    edit = editor.edit(editor.sample(14), "with bangs", layers="medium")
    edit.save(tmp_path)
    faces = editor.read_faces(tmp_path / "latents.npz")
    for face, name in zip(faces, ("original", "baseline", "masked"), strict=True):
        with Image.open(tmp_path / f"{name}.png") as saved:
            assert editor.render(face).tobytes() == saved.tobytes()
            assert "AI-generated" in saved.info["Description"]
    with np.load(tmp_path / "latents.npz") as arrays, Image.open(tmp_path / "focused.png") as saved:
        region = torch.from_numpy(arrays["region"])
        canvas = new_canvas(editor.generator, faces[0].latent, edit.original.pixels)
        again = draw_on(canvas, editor.generator, faces[2].latent, region).pixels
        assert again.numpy().tobytes() == saved.tobytes()
        assert '"layers": "medium"' in saved.info["Description"]
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["settings"]["mapper"] == "bangs.safetensors"
    assert [row for row in ALL_ROWS if report["norms"]["masked"]["per_row"][row]] == [4, 5, 6, 7]


def test_clip_matches_open_clip(editor):
    import open_clip

    from ppe_core.files import sources

    name, path = "ViT-B-32-quickgelu", str(sources.CLIP.find())
    model, _, prepare = open_clip.create_model_and_transforms(name, path)
    texts, picture = (
        ["old", "a face with long curly hair"],
        editor.sample(0),
    )
    with torch.no_grad():
        words = model.eval().encode_text(open_clip.get_tokenizer(name)(texts), normalize=True)
        seen = model.encode_image(prepare(editor.render(picture))[None], normalize=True)
    assert torch.allclose(editor.models.clip.embed_texts(texts), words, atol=1e-4)
    assert (
        float(
            editor.models.clip.embed_images(editor.models.draw_small(picture.latent)).cpu() @ seen.T
        )
        > 0.98
    )


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, "7"])
def test_bad_seeds(editor, seed):
    with pytest.raises(InputError, match="whole number"):
        editor.sample(seed)


def test_bad_faces(editor):
    with pytest.raises(InputError, match="18, 512"):
        Face(torch.zeros(14, 512))
    with pytest.raises(InputError, match="one Face"):
        editor.edit(7, "bangs")
