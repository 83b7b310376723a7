import hashlib
import io
import os
import zipfile
from dataclasses import replace

import pytest
import torch

from app.page.opening import open_studio
from ppe_core import DownloadError, Editor, InputError
from ppe_core.files import sources
from ppe_core.files.download import obtain
from ppe_core.files.latents import obtain_celeba_hq
from ppe_core.progress import silent
from tests import seeded

CONTENT = bytes(range(256)) * 8192
ON_HUB = replace(sources.STYLEGAN2, sha256=hashlib.sha256(CONTENT).hexdigest())
ON_DRIVE = replace(sources.CELEBA_HQ, sha256=ON_HUB.sha256)


@pytest.mark.parametrize("source", [ON_HUB, ON_DRIVE], ids=["hub", "drive"])
def test_downloads_once_with_progress_and_survives_a_cut(stand_in, source, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda _: None)
    stand_in.publish(source, CONTENT)
    stand_in.cut_short = True
    with pytest.raises(DownloadError, match=f"save it as .*weights.{source.filename}"):
        obtain(source)
    assert source.find() is None

    stand_in.cut_short, reports = False, []
    assert obtain(source, lambda *report: reports.append(report)).read_bytes() == CONTENT
    assert reports[-1][1:] == (len(CONTENT), len(CONTENT))
    requests = stand_in.requests
    assert obtain(source) == source.cached and stand_in.requests == requests


def test_a_wrong_download_is_not_kept(stand_in):
    stand_in.publish(ON_HUB, b"other")
    with pytest.raises(DownloadError, match="checksum"):
        obtain(ON_HUB)
    stand_in.publish(sources.CELEBA_HQ, b"<html>Quota exceeded</html>")
    with pytest.raises(DownloadError, match="HTML page"):
        obtain_celeba_hq()
    assert ON_HUB.find() is None and sources.CELEBA_HQ.find() is None


def test_a_wheel_comes_from_the_users_own_index(own_folders, monkeypatch):
    name = "stand_in-1.0-py3-none-any.whl"
    with zipfile.ZipFile(own_folders / name, "w") as wheel:
        wheel.writestr(
            "stand_in-1.0.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: stand-in\nVersion: 1.0\n",
        )
        wheel.writestr("stand_in-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(own_folders))
    source = replace(sources.MOBILE, filename=name, address="stand-in==1.0", sha256=None)
    with pytest.raises(DownloadError, match="No matching distribution"):
        obtain(replace(source, address="stand-in==2.0"))
    assert obtain(source).read_bytes() == (own_folders / name).read_bytes()


def test_the_page_falls_back_and_says_what_to_put_where(stand_in):
    studio = open_studio("stylegan2", None, "none", None, silent)
    assert studio.first == "mobile"
    assert "weights/stylegan2-ffhq-config-f.pt" in studio.notice


def test_the_page_opens_on_stylegan2_when_it_is_on_disk(own_folders):
    assert open_studio(None, None, "none", "cpu", silent).first == "mobile"
    torch.save(
        {"g_ema": seeded.narrow_stylegan2()}, own_folders / "weights" / sources.STYLEGAN2.filename
    )
    studio = open_studio(None, None, "none", "cpu", silent)
    assert studio.editor(studio.first).generator.name == "StyleGAN2"


def test_with_cuda_the_papers_setup_is_fetched(stand_in, monkeypatch):
    monkeypatch.setattr("app.page.opening.pick_device", lambda _: torch.device("cuda"))
    contents = {
        sources.STYLEGAN2: {"g_ema": seeded.narrow_stylegan2()},
        sources.CELEBA_HQ: torch.zeros(2, 18, 512),
    }
    for source, content in contents.items():
        torch.save(content, buffer := io.BytesIO())
        stand_in.publish(source, buffer.getvalue())
    studio = open_studio(None, None, "none", "cpu", silent)
    assert (studio.first, studio.latents, studio.notice) == (
        "stylegan2",
        sources.CELEBA_HQ.cached,
        "",
    )


def zero_the_middle(path):
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(status.st_size // 2)
        file.write(bytes(status.st_size // 8))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("damage", [zero_the_middle, cut_short])
@pytest.mark.parametrize("source", [ON_HUB, sources.STYLEGAN2], ids=["checksum", "none published"])
def test_a_damaged_download_is_listed_so_and_fetched_again(stand_in, ppe, source, damage):
    stand_in.publish(source, CONTENT)
    damage(obtain(source))
    assert source.find() is None and "damaged; run 'ppe weights stylegan2'" in ppe("weights")[1]
    stand_in.files.clear()
    with pytest.raises(DownloadError, match="is damaged in the cache"):
        obtain(source)
    stand_in.publish(source, CONTENT)
    assert obtain(source).read_bytes() == CONTENT


@pytest.mark.parametrize("damage", [zero_the_middle, cut_short])
def test_a_damaged_generator_is_converted_again(editor, own_folders, damage):
    path = own_folders / "cache/mobilestylegan.safetensors"
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content)
    damage(path)
    other = Editor.load(identity="none")
    assert other.render(other.sample(14)) == editor.render(editor.sample(14))
    assert path.read_bytes() == content


def test_the_users_own_damaged_wheel_is_named_and_left(editor, own_folders):
    own = own_folders / "weights" / sources.MTCNN.filename
    own.write_bytes(sources.MTCNN.cached.read_bytes()[:100_000])
    with pytest.raises(InputError, match=r"facenet_pytorch.* is cut short"):
        editor.invert(editor.render(editor.sample(1)))
    assert own.exists()
