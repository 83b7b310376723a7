"""The two promises: programs that follow the released docs run, and released files open whole."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image

from app import cli
from benchmarks.portraits import snapshot
from ppe_core import Editor, Face
from ppe_core.files import sources
from ppe_core.files.mapper_checkpoint import mapper_file
from ppe_core.ppe.recipe import Recipe
from tests import seeded
from tests.measures import difference

RELEASED = Path(__file__).parent / "released"
SAMPLES = re.findall(r"```(\w+)\n(.*?)```", (RELEASED / "samples.md").read_text(), re.S)
# The same commands, at sizes that take seconds.
SMALLER = {"train": ["--steps", "1"], "evaluate": ["--count", "2"]}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def stored(request, own_folders):
    with zipfile.ZipFile(RELEASED / f"{request.param}.zip") as archive:
        archive.extractall(folder := own_folders / "stored")
    return folder


def draws(editor, face, path):
    small = editor.render(face).resize((64, 64), Image.Resampling.BOX)
    return difference(small, Image.open(path)).mean() < 1


def test_every_sample_runs_in_order(ppe, editor, served, own_folders, monkeypatch, quick_inversion):
    photo = snapshot(editor.render(editor.sample(1)), 480)
    Path("holiday").mkdir()
    for name in ("me.jpg", "me.heic", "holiday/a.jpg"):
        photo.save(name)
    torch.save({"g_ema": seeded.narrow_stylegan2()}, f"weights/{sources.STYLEGAN2.filename}")
    torch.save(seeded.encoder_like(editor.generator, 8), f"weights/{sources.CELEBA_HQ.filename}")
    assert ppe("atlas", "--generator", "stylegan2", "--count", "16")[0] == 0
    # `serve` runs up to where it would block, and `test_packaging` covers `publish` and pip.
    monkeypatch.setattr("gradio.Blocks.block_thread", lambda _: None)
    monkeypatch.setattr("app.page.server._launch", lambda *_: served.address)
    monkeypatch.setattr("gradio.Blocks.close", lambda *_, **__: None)
    monkeypatch.setattr(cli, "settle_for_a_long_run", lambda: None)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    names, ran = {}, []
    for language, text in SAMPLES:
        if language == "python":
            exec(text.replace("http://127.0.0.1:7860", served.address), names)
            continue
        for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
            if program.endswith("ppe") and words[0] != "publish":
                # Samples on different pages use one name for different results.
                out = ["--force"] if "--out" in words else []
                code, _, error = ppe(*words, *SMALLER.get(words[0], ()), *out)
                assert code == 0, error
                ran.append(words[0])
    assert set(ran) == {"edit", "train", "evaluate", "invert", "serve", "weights"}
    for name in ("glasses.png", "bangs.png", "beard.png", "smile.png", "me/photo.png"):
        assert Image.open(name).width >= 480


def test_the_documented_members_and_deep_imports(editor, tmp_path):
    face = Face(editor.sample(seed=14).latent)
    (tmp_path / "m.safetensors").write_bytes(mapper_file(editor.train("bangs", recipe=Recipe(1))))
    edit = editor.edit(
        face=face, prompt="bangs", factor=3.0, layers="auto", mapper=tmp_path / "m.safetensors"
    )
    assert (edit.prompt, edit.left_out, edit.mapper) == ("bangs", (), "m.safetensors")
    assert edit.photo is edit.photo_region is None and edit.direction.shape == (18, 512)
    assert torch.equal(edit.focused.latent, edit.masked.latent) and edit.rows and edit.parts
    assert (edit.region.size, edit.region.mode) == ((64, 64), "L")
    assert edit.caution and "m.safetensors" in edit.summary
    report = json.loads(json.dumps(edit.report()))
    assert (report["norms"], report["scores"]) == (edit.norms(), edit.scores())


def test_an_edit_opens_and_is_still_what_its_prompt_gives(editor, stored):
    faces = editor.read_faces(stored / "edit/latents.npz")
    edit = editor.edit(editor.sample(14), "a beard")
    for face, name in zip(faces, ("original", "baseline", "masked"), strict=True):
        assert face.origin == "file" and draws(editor, face, stored / f"edit/{name}.png")
        # The instant mapper follows Predict's anchors, which differ between releases.
        if (stored / "faces.npz").exists():
            moved = (face.latent - faces[0].latent).norm()
            assert (edit.pictures[name].latent - face.latent).norm() <= 0.25 * moved + 1e-3
    old, new = json.loads((stored / "edit/report.json").read_text()), edit.report()
    assert old["settings"].keys() <= new["settings"].keys()
    assert old["scores"]["focused"].keys() == new["scores"]["focused"].keys()


def test_a_mapper_opens(editor, stored):
    edit = editor.edit(editor.sample(14), "dimples", mapper=stored / "dimples.safetensors")
    expected = torch.from_numpy(np.load(stored / "dimples-direction.npy"))
    assert seeded.relative_error(edit.direction, expected) < 1e-3


def test_an_atlas_opens(stored, own_folders):
    written = safetensors.torch.load_file(stored / "atlas.safetensors")
    (own_folders / "data/atlases").mkdir()
    (own_folders / "data/atlases/ffhq-config-f.safetensors").symlink_to(
        stored / "atlas.safetensors"
    )
    atlas = Editor.load(identity="none").models.atlas()
    read = {**vars(atlas), **atlas.surrogate.state_dict(prefix="surrogate.")}
    read["looks"] = atlas.pixel_components
    assert all(torch.equal(read[name], tensor.float()) for name, tensor in written.items())


@pytest.mark.parametrize("stored", ["0.2.0"], indirect=True)
def test_inversions_open_and_are_known_as_photos(editor, stored):
    (inverted,) = editor.read_faces(stored / "faces.npz")
    assert draws(editor, inverted, stored / "photo-edit/original.png")
    edited = editor.read_faces(stored / "photo-edit/latents.npz")[2]
    assert draws(editor, edited, stored / "photo-edit/masked.png")
    assert inverted.origin == edited.origin == "photo"
