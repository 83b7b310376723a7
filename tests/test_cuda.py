import pytest
import torch

from benchmarks.portraits import snapshot
from ppe_core import Editor
from ppe_core.networks.generators.base import psnr
from ppe_core.networks.generators.loading import load_generator
from ppe_core.ppe.recipe import Recipe
from tests import seeded

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("name", ["mobile", "stylegan2"])
def test_draws_the_cpus_picture_whatever_the_batch(name, config_f_shaped):
    source = name if name == "mobile" else config_f_shaped
    gpu, cpu = load_generator(source, "cuda"), load_generator(source, "cpu", torch.float32)
    latents = cpu.sample([1, 2])
    drawn = gpu.draw(latents)
    assert psnr(drawn.permute(0, 3, 1, 2) / 127.5 - 1, cpu.synthesize(latents)) > 45
    assert torch.equal(gpu.draw(latents[1:])[0], drawn[1])


@pytest.mark.parametrize("name", ["mobile", "stylegan2"])
def test_edits_trains_and_evaluates(name, config_f_shaped, tmp_path):
    torch.save(seeded.state_dict("arcface"), tmp_path / "arcface.pth")
    source = name if name == "mobile" else config_f_shaped
    editor = Editor.load(source, device="cuda", identity=tmp_path / "arcface.pth")
    if name != "mobile":
        editor.build_atlas(32)
    face = editor.sample(3)
    mapper = editor.train("bangs", Recipe(steps=55))
    assert mapper.training["losses"]["identity"] > 0
    for choice in ("instant", mapper):
        edit = editor.edit(face, "bangs", layers="medium", mapper=choice)
        assert torch.equal(edit.masked.latent[8:], face.latent[8:])
        assert not torch.equal(edit.masked.pixels, edit.original.pixels)
        assert edit.report()["scores"]["focused"]["identity"] is not None
    results = editor.evaluate("bangs", count=3).results
    assert results["equal_factor"]["masked"]["l2"]["value"] > 0


def test_inverts_and_edits_a_photo():
    editor = Editor.load(device="cuda", identity="none")
    photo = snapshot(editor.render(editor.sample(14)))
    face = editor.invert(photo)
    assert psnr(editor.models.draw_small(face.latent, face), face.photo.crop[0]) > 31
    assert editor.edit(face, "a beard").photo.tobytes() != photo.tobytes()
