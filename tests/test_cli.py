import json
from pathlib import Path

import numpy as np
import pytest

from app import inventory
from ppe_core.files import store
from ppe_core.photos.encoder import SHIPPED_ENCODER
from tests import seeded


def test_edit_writes_its_files_and_protects_them(ppe):
    assert ppe("edit", "14", "with bangs", "--out", "out", "--layers", "4-7")[0] == 0
    files = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    pictures = {f"{name}.png" for name in ("original", "baseline", "masked", "focused")}
    assert set(files) == pictures | {"report.json", "latents.npz", "steps.json"}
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
        (["1", "bangs", "--factor", "much"], "--factor"),
        (["1", "bangs", "--layers", "[b]"], "'[b]' names no layers"),
        (["1", "bangs", "--mapper", "missing.pt"], "Cannot open missing.pt"),
        (["1", "bangs", "--generator", "biggan"], "no generator 'biggan'"),
        (["1", "bangs", "--generator", "stylegan2"], "save it as"),
        (["99999999999", "bangs"], "seed must be"),
        (["missing.npy", "bangs"], "Cannot open"),
        (["e4e.npy:2", "bangs"], "from 0 to 1"),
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


def test_rebuild_writes_a_file_in_the_shipped_form(ppe, monkeypatch):
    monkeypatch.setattr(inventory, "FACES", 16)
    assert ppe("rebuild", "encoder", "--out", "encoder.safetensors")[0] == 0
    ours, shipped = (
        store.load(p, "encoder")[0] for p in (Path("encoder.safetensors"), SHIPPED_ENCODER)
    )
    assert {k: t.shape for k, t in ours.items()} == {k: t.shape for k, t in shipped.items()}
    assert all(tensor.isfinite().all() for tensor in ours.values())
