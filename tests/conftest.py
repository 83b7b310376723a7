import time

import pytest
import torch
from hypothesis import settings

from app.cli import main
from app.page.server import serving
from app.page.studio import Studio
from ppe_core import Editor
from ppe_core.files import sources
from ppe_core.files.download import obtain
from ppe_core.photos import detail, projection
from tests import seeded
from tests.stand_in import StandIn

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def sandbox(tmp_path_factory):
    """The real generator and CLIP, and nothing else of this machine's; no download leaves it."""
    cache = tmp_path_factory.mktemp("cache")
    for source in (sources.MOBILE, sources.CLIP, sources.MTCNN, sources.DINO):
        (cache / source.filename).symlink_to(obtain(source))
    with pytest.MonkeyPatch.context() as patch, StandIn() as empty:
        patch.setenv("PPE_CACHE", str(cache))
        patch.setenv("PPE_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("PPE_WEIGHTS", str(tmp_path_factory.mktemp("weights")))
        empty.replace_hosts(patch)
        yield cache


@pytest.fixture
def own_folders(tmp_path, monkeypatch, sandbox):
    """Empty data and weights folders, and a cache that this test may fill."""
    for name in ("cache", "data", "weights"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(f"PPE_{name.upper()}", str(tmp_path / name))
    for file in sandbox.glob("*.*"):
        if file.name.startswith(".") and file.suffix != ".sha256":
            continue
        (tmp_path / "cache" / file.name).symlink_to(file)
    return tmp_path


@pytest.fixture
def stand_in(monkeypatch, own_folders):
    with StandIn() as server:
        server.replace_hosts(monkeypatch)
        yield server


@pytest.fixture(scope="session")
def editor(sandbox):
    editor = Editor.load(identity="dlib")
    # Fills the cache, which tests with folders of their own then copy.
    editor.edit(editor.sample(14), "bangs").report()
    return editor


@pytest.fixture
def ppe(editor, monkeypatch, capsys, own_folders):
    """Runs a command, on the loaded editor, and gives its exit code, output and messages."""
    monkeypatch.chdir(own_folders)
    load = Editor.load

    def loaded(generator="mobile", **options):
        usual = generator == "mobile" and options.get("identity", "none") in ("arcface", "none")
        return editor if usual else load(generator, **options)

    monkeypatch.setattr(Editor, "load", loaded)
    return lambda *arguments: (main(list(arguments)), *capsys.readouterr())


@pytest.fixture(scope="module")
def served(editor):
    with serving(Studio(editor), "127.0.0.1", None) as server:
        yield server
        # A handler still inside torch when Python exits would abort it.
        while server.demo._queue.get_active_worker_count() or len(server.demo._queue):
            time.sleep(0.1)


@pytest.fixture
def quick_inversion(monkeypatch):
    """For tests of what surrounds the fit, and not of the likeness."""
    monkeypatch.setattr(projection, "STEPS", 3)
    monkeypatch.setattr(detail, "STEPS", 2)


@pytest.fixture(scope="session")
def config_f_shaped(tmp_path_factory):
    path = tmp_path_factory.mktemp("stylegan2") / "seeded.pt"
    torch.save({"g_ema": seeded.state_dict("stylegan2"), "latent_avg": torch.zeros(512)}, path)
    return path
