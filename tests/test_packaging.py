"""The wheel, the image and the Space carry the shipped weights, and nobody's own."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from app.cli import main
from app.space import space_files
from ppe_core.files.folders import SHIPPED
from tests.stand_in_space import StandInSpace

ROOT = Path(__file__).parents[1]
WEIGHTS = {*json.loads((SHIPPED / "manifest.json").read_text()), "manifest.json"}
PLANTED = ("weights/private.safetensors", "weights/mappers/private.safetensors", ".env")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name, content in {**space_files(ROOT), **dict.fromkeys(PLANTED, b"private")}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in (".gitignore", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def under(prefix, names):
    return {name.partition(prefix)[2] for name in names if prefix in name}


def build(source, out, target):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    return next(out.iterdir())


def test_the_wheel_and_the_source_archive(checkout, tmp_path):
    with zipfile.ZipFile(build(checkout, tmp_path / "wheel", "wheel")) as wheel:
        assert under("weights/", wheel.namelist()) == WEIGHTS
    with tarfile.open(build(checkout, tmp_path / "source", "sdist")) as source:
        assert under("weights/", source.getnames()) == WEIGHTS
        assert not any(name.endswith(".env") for name in source.getnames())
    assert sum((SHIPPED / name).stat().st_size for name in WEIGHTS) < 45e6


def test_what_enters_the_image_installs_and_edits_away_from_the_checkout(checkout, tmp_path):
    _, everything, *exceptions = (checkout / ".dockerignore").read_text().splitlines()
    assert everything == "*" and all(line.startswith("!") for line in exceptions)
    context = {p.relative_to(checkout) for line in exceptions for p in checkout.glob(line[1:])}
    assert under("weights/", map(str, context)) == WEIGHTS
    for path in context:
        (tmp_path / "source" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(checkout / path, tmp_path / "source" / path)
    with zipfile.ZipFile(build(tmp_path / "source", tmp_path / "wheel", "wheel")) as wheel:
        wheel.extractall(tmp_path / "site")
        page = {p.name for p in (ROOT / "app/page").iterdir() if p.is_file()}
        assert under("app/page/", wheel.namelist()) == page

    def ppe(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", "app", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(tmp_path / "site/ppe_core/weights") in ppe("weights")
    assert "bangs.safetensors" in ppe("edit", "1", "bangs", "--out", "out", "--identity", "none")


def test_publishing_a_space(checkout, monkeypatch, capsys):
    monkeypatch.chdir(checkout)
    with StandInSpace() as hub:
        hub.replace_hub(monkeypatch)
        assert main(["publish", "me/demo"]) == 2 and "hf auth login" in capsys.readouterr().err
        monkeypatch.setenv("HF_TOKEN", hub.token)
        assert main(["publish", "me/demo", "--private"]) == 0
        assert (hub.created["sdk"], hub.created["type"]) == ("docker", "space")
        assert hub.created.get("private") or hub.created["visibility"] == "private"
        assert under("weights/", hub.files) == WEIGHTS and b"private" not in hub.files.values()
        assert (
            hub.files["weights/atlas.safetensors"] == (SHIPPED / "atlas.safetensors").read_bytes()
        )
        assert b"\nsdk: docker\napp_port: 7860\n" in hub.files["README.md"].split(b"---")[1]

        hub.files |= {"app/gone.py": b"", "notes.txt": b"mine"}
        assert main(["publish", "me/demo"]) == 2 and "--force" in capsys.readouterr().err
        assert main(["publish", "me/demo", "--force"]) == 0
        assert "app/gone.py" not in hub.files and "notes.txt" in hub.files
