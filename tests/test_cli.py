import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from app.cli import main
from ppe_core import Editor
from ppe_core.files.folders import SHIPPED
from tests import seeded


@pytest.fixture
def ppe(editor, monkeypatch, capsys, own_folders):
    monkeypatch.chdir(own_folders)
    load = Editor.load
    monkeypatch.setattr(
        Editor, "load", lambda name, **k: editor if name == "mobile" else load(name, **k)
    )
    return lambda *arguments: (main(list(arguments)), *capsys.readouterr())


def test_edit_writes_its_files_and_protects_them(ppe):
    assert ppe("edit", "14", "with bangs", "--out", "out", "--layers", "4-7")[0] == 0
    files = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    pictures = {f"{name}.png" for name in ("original", "baseline", "masked", "focused")}
    assert set(files) == pictures | {"report.json", "latents.npz"}
    assert ppe("edit", "14", "bangs", "--out", "out", "--layers", "medium")[0] == 0

    again = ("edit", "out/latents.npz:2", "a smile", "--factor", "-2", "--out", "out")
    code, _, error = ppe(*again)
    assert code == 2 and "--force" in error
    assert files == {path.name: path.read_bytes() for path in Path("out").iterdir()}
    assert ppe(*again, "--force")[0] == 0
    settings = json.loads(Path("out/report.json").read_text())["settings"]
    assert (settings["face"], settings["factor"]) == ("latents.npz:2", -2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["1", " "], "empty"),
        (["1", "hair " * 80], "77 tokens"),
        (["1", "a [bicycle]"], "relates"),
        (["1", "bangs", "--factor", "11"], "from -10 to 10"),
        (["1", "bangs", "--factor", "nan"], "from -10 to 10"),
        (["1", "bangs", "--factor", "much"], "--factor"),
        (["1", "bangs", "--layers", "[b]"], "'[b]' names no layers"),
        (["1", "bangs", "--mapper", "missing.pt"], "Cannot open missing.pt"),
        (["1", "bangs", "--generator", "biggan"], "no generator 'biggan'"),
        (["1", "bangs", "--generator", "stylegan2"], "save it as"),
        (["99999999999", "bangs"], "seed must be"),
        (["missing.npy", "bangs"], "Cannot open"),
        (["e4e.npy:2", "bangs"], "from 0 to 1"),
        (["e4e.npy:1", "bangs"], "needs StyleGAN2"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(ppe, editor, arguments, cause):
    np.save("e4e.npy", seeded.encoder_like(editor.generator, 2).numpy())
    code, output, error = ppe("edit", *arguments, "--out", "out")
    lines = [line for line in error.splitlines() if not line.startswith("Downloading")]
    assert (code, output, len(lines)) == (2, "", 1) and cause in lines[0]
    assert not Path("out").exists()


def test_predict(ppe, editor):
    assert ppe("predict", "grey hair")[1].splitlines() == editor.predict("grey hair")


def test_a_trained_mapper_is_then_the_best_for_its_prompt(ppe, editor):
    code, output, error = ppe("train", "With a beard", "--steps", "2")
    assert code == 0 and "identity term off" in output and "Training" in error
    assert editor.edit(editor.sample(1), "add beard").mapper == "beard.safetensors"
    assert "--force" in ppe("train", "beard", "--steps", "3")[2]


def test_evaluate(ppe):
    code, output, _ = ppe("evaluate", "../a smile", "--count", "2")
    assert code == 0 and "At equal effect" in output
    assert json.loads(Path("evaluation-smile/report.json").read_text())["faces"] == [
        "seed 0",
        "seed 1",
    ]
    assert "Figure 6" in Path("evaluation-smile/report.html").read_text()


def test_weights_lists_what_is_here(ppe):
    output = ppe("weights")[1]
    assert "clip-vit-b-32.safetensors\n" in output and "run 'ppe weights stylegan2'" in output
    assert "non-commercial" in output and "bangs: " in output


def test_the_wheel_takes_exactly_the_manifests_files():
    manifest = json.loads((SHIPPED / "manifest.json").read_text())
    project = tomllib.loads((SHIPPED.parent / "pyproject.toml").read_text())
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert set(included) == {f"weights/{name}" for name in [*manifest, "manifest.json"]}
    assert sum((SHIPPED / name).stat().st_size for name in manifest) < 40e6
