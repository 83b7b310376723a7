"""Several prompts on the command line, and their steps on other faces."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.portraits import snapshot
from ppe_core import InputError
from ppe_core.files.writing import write_files
from tests.measures import difference


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def me(editor, own_folders, quick_inversion):
    snapshot(editor.render(editor.sample(1)), 480).save(own_folders / "me.jpg")


def test_steps_give_the_same_files_again(ppe, editor, me):
    mask = np.zeros((360, 480), np.uint8)
    mask[170:, :] = 255
    Image.fromarray(mask).save("mask.png")
    code, output, _ = ppe(
        "edit", "me.jpg", "a beard", "a smile", "--region", "mask.png", "--out", "me"
    )
    assert code == 0 and "“beard”" in output and "“smile”" in output
    change = difference(Image.open("me/photo.png"), Image.open("me.jpg"))
    assert change[180:].any() and not change[:160].any()

    Path("mask.png").unlink()
    editor.models.cache.forget()
    assert ppe("apply", "me/steps.json", "me.jpg", "--out", "again")[0] == 0
    again = files_in("again/me")
    assert again.pop("source.json") and again == files_in("me") and "previous.png" in again


def test_a_batch_passes_over_bad_files_and_resumes(ppe, editor, me, monkeypatch):
    assert ppe("edit", "14", "bangs", "--out", "first")[0] == 0
    Path("in/deep").mkdir(parents=True)
    for name in ("in/a.jpg", "in/deep/A.jpg"):
        Path(name).write_bytes(Path("me.jpg").read_bytes())
    Path("in/bad.jpg").write_text("<html>")
    np.save("in/w.npy", editor.generator.sample([3, 4]))
    command = (
        "apply",
        "first/steps.json",
        "7",
        "in",
        "missing.npy",
        "in/w.npy:5",
        "--out",
        "in/out",
    )

    with monkeypatch.context() as patch:
        patch.setattr(editor, "invert", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ppe(*command)
    code, output, error = ppe(*command)
    assert code == 0 and all(n in output for n in ("1 done before", "4 saved", "3 skipped"))
    assert all(text in error for text in ("bad.jpg is not", "missing.npy", "no face 5", "100%"))
    assert {path.name for path in Path("in/out").iterdir()} == {"seed-7", "a", "A-2", "w-0", "w-1"}
    assert Image.open("in/out/seed-7/focused.png").tobytes() == (
        editor.edit(editor.sample(7), "bangs").focused.image.tobytes()
    )
    assert "5 done before" in ppe(*command)[1]

    assert ppe("edit", "14", "a smile", "--out", "other")[0] == 0
    other = ("apply", "other/steps.json", "7", "--out", "in/out")
    code, _, error = ppe(*other)
    assert code == 2 and "--force" in error
    assert "1 saved" in ppe(*other, "--force")[1]
    assert "not a PPE Studio steps file" in ppe("apply", "first/report.json", "7", "--out", "x")[2]


def test_the_animation_loops_from_the_face_to_the_result(ppe, monkeypatch):
    monkeypatch.setattr("ppe_core.editing.animation.FRAMES", 4)
    assert ppe("edit", "14", "bangs", "a beard", "--animate", "--out", "out")[0] == 0
    with Image.open("out/animation.webp") as animation:
        assert (animation.n_frames, animation.info["loop"]) == (8, 0)
        assert "AI-generated" in animation.getexif()[0x010E]
        for frame, name in ((0, "original"), (2, "previous"), (4, "focused")):
            animation.seek(frame)
            still = Image.open(f"out/{name}.png").resize(animation.size)
            assert difference(animation.convert("RGB"), still).mean() < 5


def test_force_leaves_nothing_of_an_earlier_person_and_all_of_the_users_own(ppe, me):
    assert ppe("edit", "me.jpg", "bangs", "a smile", "--out", "out")[0] == 0
    assert ppe("edit", "14", "glasses", "--out", "out", "--force")[0] == 0
    assert not {"photo.png", "previous.png"} & set(files_in("out"))
    Image.open("me.jpg").save("out/photo.png")
    assert ppe("edit", "1", "glasses", "--out", "out", "--force")[0] == 0
    assert "photo.png" in files_in("out")


def save_as_rival(folder, number, start):
    start.wait()
    try:
        write_files(folder, {name: bytes([number]) * 2_000_000 for name in "abcd"})
    except InputError:
        return None
    return number


def test_of_two_processes_that_save_to_one_folder_one_is_refused(tmp_path):
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        for attempt in range(10):
            folder, start = tmp_path / str(attempt), manager.Barrier(2)
            (winner,) = filter(None, pool.map(save_as_rival, [folder] * 2, [1, 2], [start] * 2))
            assert files_in(folder) == dict.fromkeys("abcd", bytes([winner]) * 2_000_000)


@pytest.mark.parametrize(
    "command",
    [
        ("train", "beard", "--out", "file/m.safetensors"),
        ("train", "beard", "--out", "folder.safetensors", "--force"),
        ("atlas", "--out", "file/a.safetensors"),
        ("evaluate", "beard", "--out", "file/report"),
        ("invert", "me.jpg", "--out", "file/faces.npz"),
        ("edit", "me.jpg", "beard", "--out", "file"),
        ("rebuild", "preview", "--out", "file/p.safetensors"),
    ],
    ids=lambda command: command[0],
)
def test_an_unwritable_place_is_refused_before_the_work(ppe, me, command):
    Path("file").touch()
    Path("folder.safetensors").mkdir()
    code, _, error = ppe(*command)
    assert code == 2 and error.startswith("Error: Cannot write")


@pytest.mark.parametrize("name", ["12345", "me:1"])
def test_a_file_is_a_file_whatever_its_name(ppe, me, name):
    Path("me.jpg").rename(name)
    assert ppe("edit", name, "bangs", "--factor", "0", "--out", "out")[0] == 0
    settings = json.loads(Path("out/report.json").read_text())["settings"]
    assert (settings["face"], settings["origin"]) == (name, "photo")
