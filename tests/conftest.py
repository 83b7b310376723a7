import pytest
import torch
from hypothesis import settings

from ppe_core import Editor
from ppe_core.files import sources
from ppe_core.files.download import obtain
from tests import seeded
from tests.stand_in import StandIn

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def sandbox(tmp_path_factory):
    """The real generator and CLIP, and nothing else of this machine's; no download leaves it."""
    cache = tmp_path_factory.mktemp("cache")
    for source in (sources.MOBILE, sources.CLIP):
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
    for file in sandbox.glob("[!.]*"):
        (tmp_path / "cache" / file.name).symlink_to(file)
    return tmp_path


@pytest.fixture
def stand_in(monkeypatch, own_folders):
    with StandIn() as server:
        server.replace_hosts(monkeypatch)
        yield server


@pytest.fixture(scope="session")
def editor(sandbox):
    return Editor.load(identity="dlib")


@pytest.fixture(scope="session")
def config_f_shaped(tmp_path_factory):
    path = tmp_path_factory.mktemp("stylegan2") / "seeded.pt"
    torch.save({"g_ema": seeded.state_dict("stylegan2"), "latent_avg": torch.zeros(512)}, path)
    return path
