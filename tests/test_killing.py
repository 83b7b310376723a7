"""A real process is killed at its worst moment: half way through writing a file."""

import signal
import subprocess
import sys

import numpy as np
import torch

from benchmarks.portraits import snapshot
from ppe_core.files import sources, store
from ppe_core.files.mapper_checkpoint import read_mapper
from ppe_core.ppe import prevent

PROGRAM = """
import os, signal, sys
from app.cli import main
from ppe_core.files import download
from ppe_core.photos import detail, projection
from ppe_core.ppe import prevent

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def tear(descriptor, writes=[]):
    writes.extend([descriptor] * (os.fstat(descriptor).st_size > 1000))
    if len(writes) == 2:
        os.ftruncate(descriptor, 100)
        die()

os.fsync, projection.STEPS, detail.STEPS, prevent.SAVE_EVERY = tear, 3, 2, 1
download.DRIVE_URL, download.CHUNK_BYTES = os.environ["HF_ENDPOINT"] + "/download?id=", 1000
if sys.argv[1] == "weights":
    from app.inventory import fetch_models
    fetch_models(sys.argv[2:], lambda task, done, total: done and die())
main(sys.argv[1:])
"""


def kill(*arguments):
    result = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], capture_output=True)
    assert result.returncode == -signal.SIGKILL, result.stderr


def test_download(ppe, stand_in, editor, own_folders):
    torch.save(editor.generator.sample(range(4)), "latents.pt")
    stand_in.publish(sources.CELEBA_HQ, (own_folders / "latents.pt").read_bytes())
    kill("weights", "celeba-hq")
    assert sources.CELEBA_HQ.find() is None
    assert ppe("weights", "celeba-hq")[0] == 0 and len(editor.read_faces("celeba-hq")) == 4


def test_saving_an_edit(ppe, own_folders):
    command = ("edit", "14", "bangs", "--identity", "none", "--out", "out")
    kill(*command)
    assert list(own_folders.glob("out/.*.part")) and not list(own_folders.glob("out/[!.]*"))
    assert ppe(*command)[0] == 0 and not list(own_folders.glob("out/.*"))


def test_training(ppe, editor, own_folders, monkeypatch):
    command = ("train", "beard", "--steps", "3", "--identity", "none", "--out", "m.safetensors")
    kill(*command)
    (checkpoint,) = own_folders.glob("data/unfinished/*.safetensors")
    assert store.load(checkpoint, "training")[1]["step"] == 1
    assert not (own_folders / "m.safetensors").exists()
    steps, batch = [], prevent.Trainer._terms
    monkeypatch.setattr(prevent.Trainer, "_terms", lambda *a: steps.append(1) or batch(*a))
    assert ppe(*command)[0] == 0 and len(steps) == 2
    assert read_mapper(own_folders / "m.safetensors").prompt == "beard"
    assert not list(own_folders.glob("data/unfinished/*"))


def test_inversion_resumes_and_passes_over_a_bad_photo(
    ppe, editor, own_folders, monkeypatch, quick_inversion
):
    (album := own_folders / "album").mkdir()
    for name, seed in (("a.jpg", 1), ("c.jpg", 10)):
        snapshot(editor.render(editor.sample(seed)), 480).save(album / name)
    (album / "b.jpg").write_text("<html>")
    command = ("invert", "album", "--out", "faces.npz")
    kill(*command)
    assert not (own_folders / "faces.npz").exists()

    inverted, invert = [], editor.models.inverter.invert
    monkeypatch.setattr(
        editor.models.inverter, "invert", lambda *a: inverted.append(1) or invert(*a)
    )
    code, output, error = ppe(*command)
    assert (code, inverted) == (0, [1]) and "b.jpg is not a JPEG" in error
    assert "faces.npz:1  album/c.jpg" in output and "2 of 3" in output
    faces = editor.read_faces("faces.npz")
    assert torch.allclose(faces[1].latent, editor.invert(album / "c.jpg").latent)
    assert not list(own_folders.glob("data/unfinished/*")) and "--force" in ppe(*command)[2]

    assert ppe("invert", "album/c.jpg", "--out", "one.npy")[0] == 0
    assert np.load("one.npy").shape == (1, 18, 512)
    assert "ends in .npz" in ppe("invert", "album", "--out", "faces.txt")[2]
