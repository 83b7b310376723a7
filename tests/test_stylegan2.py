import pytest
import torch
from safetensors.torch import save_file
from torch.nn import functional

from ppe_core import Editor, InputError
from ppe_core.editing.blend import draw_on, new_canvas
from ppe_core.networks.generators import loading, spaces
from ppe_core.networks.generators.base import psnr, resize, to_pixels
from ppe_core.networks.generators.loading import load_generator
from ppe_core.networks.generators.stylegan2 import StyleGAN2
from ppe_core.ppe.recipe import Recipe
from tests import seeded
from tests.nvidia_form import nvidia_pickle

W_PLUS = 0.5 * seeded.draw("w_plus", (1, 18, 512))


def inside(tensors, **others):
    return {"state_dict": {**{f"decoder.{k}": t for k, t in tensors.items()}, **others}, "opts": {}}


FORMS = {
    "rosinality": lambda t, p: torch.save({"g_ema": t, "latent_avg": torch.zeros(512)}, p),
    "no latent_avg": lambda t, p: torch.save({"g_ema": t}, p, _use_new_zipfile_serialization=False),
    "e4e": lambda t, p: torch.save(inside(t, **{"encoder.x": torch.ones(1)}), p),
    "mapper": lambda t, p: torch.save(inside(t, **seeded.state_dict("mapper")), p),
    "nvidia": lambda t, p: p.write_bytes(nvidia_pickle(t)),
    "safetensors": save_file,
}


def saved(tensors, path):
    torch.save({"g_ema": tensors}, path)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_matches_the_reference_in_each_form(tmp_path, form):
    FORMS[form](seeded.state_dict("stylegan2"), tmp_path / "network")
    generator = load_generator(tmp_path / "network", "cpu", torch.float32)
    image = generator.synthesize(W_PLUS)
    ours = {
        "w": generator.map(seeded.draw("z", (2, 512))),
        "pooled": functional.avg_pool2d(image, 16),
        "top_left": image[..., :32, :32],
        "bottom_right": image[..., -32:, -32:],
    }
    for name, reference in seeded.outputs("stylegan2").items():
        assert seeded.relative_error(ours[name], reference) < 1e-4
    # Stored files record this, so it may never change.
    assert generator.fingerprint == "04976bc8833180b3"
    (tmp_path / "network").unlink()


def test_cudas_folded_blur_is_the_same_function(config_f_shaped, monkeypatch):
    monkeypatch.setattr("ppe_core.networks.generators.stylegan2.FOLDS_BLUR", {"cpu"})
    image = load_generator(config_f_shaped, "cpu", torch.float32).synthesize(W_PLUS)
    reference = seeded.outputs("stylegan2")
    assert seeded.relative_error(functional.avg_pool2d(image, 16), reference["pooled"]) < 1e-4
    assert seeded.relative_error(image[..., -32:, -32:], reference["bottom_right"]) < 1e-4


def test_fast_path_is_faithful(config_f_shaped):
    fast, exact = (
        load_generator(config_f_shaped, "cpu", d) for d in (torch.bfloat16, torch.float32)
    )
    assert psnr(fast.synthesize(W_PLUS), exact.synthesize(W_PLUS)) >= 40


@pytest.mark.parametrize(
    ("fault", "dtype"), [(0, torch.bfloat16), (0.1, torch.float32), (torch.nan, torch.float32)]
)
def test_an_unfaithful_fast_path_is_not_used(tmp_path, monkeypatch, fault, dtype):
    honest = StyleGAN2.synthesize_one
    monkeypatch.setattr(loading, "fast_dtype", lambda _: torch.bfloat16)
    monkeypatch.setattr(
        StyleGAN2,
        "synthesize_one",
        lambda g, *given: honest(g, *given) + (fault if g.dtype == torch.bfloat16 else 0),
    )
    assert load_generator(saved(seeded.narrow_stylegan2(), tmp_path / "a.pt")).dtype == dtype


def test_size_widths_depth_and_clamp_come_from_the_file(tmp_path):
    tensors = seeded.narrow_stylegan2(size=32, width=24, depth=2)
    pictures = []
    for clamp in (None, 0.05):
        (tmp_path / "a.pkl").write_bytes(nvidia_pickle(tensors, clamp))
        generator = load_generator(tmp_path / "a.pkl", "cpu", torch.float32)
        latent = W_PLUS.clone().requires_grad_()
        pictures.append(generator.synthesize(latent))
    assert (generator.size, len(generator.mapping)) == (32, 2)
    # Four levels each add a colour of at most the clamp.
    assert pictures[1].abs().max() <= 0.2001 < pictures[0].abs().max()
    pictures[1].sum().backward()
    assert (latent.grad[0].abs().sum(dim=1) > 0).tolist() == [True] * 8 + [False] * 10


def test_refusals_give_the_cause(tmp_path):
    good = seeded.narrow_stylegan2()
    whole = saved(good, tmp_path / "a.pt").read_bytes()
    contents = {
        "cut short": [whole[:-1000], nvidia_pickle(good)[:-1000]],
        "HTML page": [b"\n<!DOCTYPE html><title>Quota exceeded</title>"],
        r"could run code \(os.system\)": [b"cos\nsystem\n(S'exit 1'\ntR."],
        "TensorFlow": [b"cdnnlib.tflib.network\nNetwork\n."],
    }
    for cause, files in contents.items():
        for content in files:
            (tmp_path / "b.pt").write_bytes(content)
            with pytest.raises(InputError, match=cause):
                Editor.load(tmp_path / "b.pt")
    networks = {
        "not a StyleGAN2 generator: it lacks": seeded.state_dict("mapper"),
        "unknown tensor extra": good | {"extra": torch.ones(1)},
        r"conv1.noise.weight is \(2,\)": good | {"conv1.noise.weight": torch.ones(2)},
        "NaN": good | {"conv1.noise.weight": torch.tensor([torch.nan])},
        "blur": good | {"convs.0.conv.blur.kernel": torch.ones(4, 4)},
    }
    for cause, tensors in networks.items():
        with pytest.raises(InputError, match=cause):
            Editor.load(saved(tensors, tmp_path / "c.pt"))


def test_config_fs_colours_are_of_the_faces_that_its_student_draws(editor):
    assert 22 < spaces.likeness_to_config_f(editor.generator) < spaces.MIN_LIKENESS


def test_only_config_f_gets_the_shipped_atlas(own_folders, monkeypatch):
    original = saved(seeded.narrow_stylegan2(), own_folders / "a.pt")
    tuned = saved(seeded.narrow_stylegan2(salt="tuned"), own_folders / "b.pt")
    generator = load_generator(original)
    pictures = generator.synthesize(generator.sample([1, 2], truncation=1.0)).clamp(-1, 1)
    colours = [c.cpu().numpy().tobytes().hex() for c in to_pixels(resize(pictures, 4))]
    monkeypatch.setattr(spaces, "CONFIG_F_COLOURS", dict(zip([1, 2], colours, strict=True)))

    editor = Editor.load(original)
    assert editor.models.space == spaces.FFHQ
    assert editor.edit(editor.sample(1), "bangs").mapper == "instant"
    other = Editor.load(tuned)
    assert torch.equal(other.generator.mean_w, editor.generator.mean_w)
    with pytest.raises(InputError, match="ppe atlas"):
        other.edit(other.sample(1), "bangs")


def test_an_own_atlas_serves_all_of_ppe_and_only_its_generator(own_folders):
    editor = Editor.load(saved(seeded.narrow_stylegan2(), own_folders / "a.pt"), identity="none")
    editor.build_atlas(48)
    face = editor.sample(1)
    assert len(editor.predict("bangs")) == 10
    mapper = editor.train("bangs", Recipe(steps=2))
    region = torch.zeros(64, 64)
    region[:32] = 1
    edit = editor.edit(face, "bangs", layers="0-7", region=region)
    assert (edit.focused.pixels[:30] != edit.original.pixels[:30]).any()
    assert torch.equal(edit.focused.pixels[33:], edit.original.pixels[33:])
    assert len(editor.evaluate("bangs", count=2).results["faces"]) == 2

    tuned = Editor.load(saved(seeded.narrow_stylegan2(salt="tuned"), own_folders / "b.pt"))
    with pytest.raises(InputError, match="ppe atlas"):
        tuned.edit(tuned.sample(1), "bangs")
    with pytest.raises(InputError, match="another generator"):
        tuned.edit(tuned.sample(1), "bangs", mapper=mapper)


def test_a_stopped_atlas_resumes(own_folders, monkeypatch):
    monkeypatch.setattr("ppe_core.builders.dataset.PART", 16)
    editor = Editor.load(saved(seeded.narrow_stylegan2(), own_folders / "a.pt"))

    def stop(task, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        editor.build_atlas(32, progress=stop)
    seen, embed = [], editor.models.clip.embed_images
    monkeypatch.setattr(
        editor.models.clip, "embed_images", lambda x: seen.append(len(x)) or embed(x)
    )
    assert editor.build_atlas(32).is_file() and sum(seen) == 16
    with pytest.raises(InputError, match="--force"):
        editor.build_atlas(32)


def test_drawing_only_a_regions_rows_changes_no_pixel(tmp_path, monkeypatch):
    generator = load_generator(saved(seeded.narrow_stylegan2(), tmp_path / "a.pt"), "cpu")
    first, second = generator.sample([1, 2])
    canvas, region = (
        new_canvas(generator, first, generator.draw(first[None])[0]),
        torch.zeros(64, 64),
    )
    region[20:30, 10:50] = 1
    partly = draw_on(canvas, generator, second, region).pixels
    whole = generator.synthesize_one
    monkeypatch.setattr(generator, "synthesize_one", lambda w, tap, _: whole(w, tap))
    assert not torch.equal(partly, canvas.pixels)
    assert (partly.int() - draw_on(canvas, generator, second, region).pixels).abs().max() <= 1
