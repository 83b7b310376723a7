"""Each row of the inputs table, through the command line and through the page's server."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.remote import Visitor
from tests import inputs


@pytest.fixture(scope="module")
def folder(editor, tmp_path_factory):
    inputs.write_inputs(editor, folder := tmp_path_factory.mktemp("inputs"))
    return folder


@pytest.fixture
def visitor(served):
    return Visitor(served.address)


@pytest.fixture
def refused(ppe):
    def refused(cause, *arguments):
        code, output, error = ppe("edit", *map(str, arguments), "--out", "refused")
        lines = [line for line in error.splitlines() if not line.endswith("%")]
        assert (code, output, len(lines)) == (2, "", 1) and cause in lines[0]
        assert not Path("refused").exists()

    return refused


def pixels(path):
    return np.asarray(Image.open(path), float)


def test_prompts(ppe, refused, visitor):
    # A second result is accepted in the same folder only if it is the same.
    assert [ppe("edit", "14", text, "--out", "out")[0] for text in inputs.SPELLINGS] == [0, 0, 0]
    assert len({visitor.edit(text)["masked"]["source"] for text in inputs.SPELLINGS}) == 1
    for text, cause in inputs.BAD_PROMPTS.items():
        refused(cause, 14, text)
        with pytest.raises(ValueError, match=cause):
            visitor.edit(text)


def test_factors(ppe, refused, visitor):
    for factor in ("-10", "10", "0"):
        assert ppe("edit", "14", "bangs", "--factor", factor, "--out", "out", "--force")[0] == 0
        assert "focused" in visitor.edit("bangs", float(factor))
    assert (pixels("out/focused.png") == pixels("out/original.png")).all()
    for factor in inputs.BAD_FACTORS:
        refused("from -10 to 10", 14, "bangs", "--factor", factor)
        sent = float(factor) if factor[-1].isdigit() else factor
        assert "from -10 to 10" in visitor.call("draw", "bangs", sent)[2]


@pytest.mark.parametrize("name", inputs.GOOD_LATENTS)
def test_good_latents(ppe, visitor, editor, folder, name):
    assert ppe("edit", str(folder / name), "bangs", "--factor", "0", "--out", "out")[0] == 0
    expected = np.asarray(editor.render(editor.sample(14)))
    assert np.abs(pixels("out/original.png") - expected).mean() < 1
    visitor.call("open_upload", visitor.upload(folder / name))
    assert visitor.edit("bangs", 0)["original"]["caption"] == f"{name}:0"


@pytest.mark.parametrize(("name", "cause"), inputs.BAD_LATENTS.items())
def test_bad_latents(refused, visitor, folder, name, cause):
    refused(cause, folder / name, "bangs")
    opened = visitor.call("open_upload", visitor.upload(folder / name))
    assert cause in str(opened) + visitor.call("draw", "bangs", 3)[2]


@pytest.mark.parametrize("name", inputs.GOOD_PHOTOS)
def test_good_photos(ppe, visitor, folder, name, quick_inversion):
    code, output, _ = ppe("edit", str(folder / name), "bangs", "--factor", "0", "--out", "out")
    assert code == 0 and ("2 faces" in output) == (name == "two-faces.png")
    if name != "two-faces.png":
        clean = folder / ("grey.png" if "grey" in name else "alpha.png")
        expected = np.asarray(Image.open(clean).convert("RGB"))
        assert np.abs(pixels("out/photo.png") - expected).mean() < 3
    assert json.loads(Path("out/report.json").read_text())["settings"]["face"] == name
    note = visitor.call("open_photo", visitor.upload(folder / name))[2]
    assert ("2 faces" in note) == (name == "two-faces.png")
    assert visitor.edit("bangs", 0)["before"]["caption"] == name


@pytest.mark.parametrize(("name", "cause"), inputs.BAD_PHOTOS.items())
def test_bad_photos(refused, visitor, folder, name, cause):
    refused(cause, folder / name, "bangs")
    assert cause in visitor.call("open_photo", visitor.upload(folder / name))[2]
    assert visitor.edit("bangs")["original"]["caption"] == "seed 14"


def test_checkpoints(ppe, refused, visitor, folder):
    good = ("--mapper", str(folder / "mapper.pt"))
    assert "mapper.pt" in ppe("edit", "14", "mohawk", *good, "--out", "out")[1]
    assert "mohawk" in visitor.call("open_mapper", visitor.upload(folder / "mapper.pt"))
    for name, cause in inputs.BAD_CHECKPOINTS.items():
        for option in ("--mapper", "--generator", "--identity"):
            refused(cause, 14, "bangs", option, folder / name)
        assert cause in visitor.call("open_mapper", visitor.upload(folder / name))[-1]


def test_the_page_takes_no_file_over_200_mb(visitor, folder):
    with pytest.raises(Exception, match=r"413|Broken pipe|reset"):
        visitor.upload(folder / "long.npy")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["edit", "long.npy", "bangs"], "the limit is"),
        (["edit", "bomb.npz:0", "bangs"], "the limit is"),
        (["edit", "vast.png", "bangs"], "100 megapixels"),
        (["edit", "1", "hair " * 9999], "77 tokens"),
        (["edit", "1", "bangs", "--generator", "long.npy"], "the limit is"),
        (["invert", "heavy.jpg"], "50 MB"),
        (["evaluate", "bangs", "--count", "99999999"], "--count"),
    ],
)
def test_oversized_input_is_refused_in_too_little_memory_to_load_a_model(folder, arguments, cause):
    result = subprocess.run(
        [sys.executable, "-m", "app", *arguments, "--out", "out.npz"],
        cwd=folder,
        capture_output=True,
        text=True,
        env={"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20)),
    )
    assert result.returncode == 2 and cause in result.stderr and result.stderr.count("\n") == 1
