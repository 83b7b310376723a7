"""The server as a program or a stranger meets it."""

import base64
import gc
import io
import json
import socket
import threading
import time
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from app.page import guard, scheduling, server, studio, uploads
from benchmarks import load
from benchmarks.portraits import snapshot
from benchmarks.remote import Visitor
from ppe_core.photos.photo import Photo


@pytest.fixture(scope="module")
def files(editor, tmp_path_factory):
    folder = tmp_path_factory.mktemp("visitors")
    load.write_files(editor, folder, 3)
    return folder


def eventually(condition):
    return any(condition() or time.sleep(0.05) for _ in range(600))


def png(answer):
    return Image.open(io.BytesIO(base64.b64decode(answer["png"])))


def test_the_documented_endpoint(served, editor, files, quick_inversion):
    client = Client(served.address, verbose=False, analytics_enabled=False)
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/edit"]
    answer = client.predict("a smile", seed=7, factor=2, api_name="/edit")
    expected = editor.edit(editor.sample(7), "a smile", 2)
    assert png(answer).tobytes() == expected.focused.image.tobytes()
    assert answer["summary"] == expected.summary

    photo = handle_file(files / "0.jpg")
    answer = client.predict("a smile", photo=photo, factor=0, api_name="/edit")
    assert png(answer).tobytes() == Image.open(files / "0.jpg").tobytes()
    for options, cause in (
        ({"factor": 11}, "from -10 to 10"),
        ({"picture": "photo"}, "The picture is"),
        ({"seed": "x"}, "seed must be"),
        ({"layers": None}, "names no layers"),
        ({"photo": str(files / "0.jpg")}, "as a file"),
        ({"photo": handle_file(f"{served.address}config")}, "never a URL"),
        ({"layers": "x" * 3 * uploads.MAX_REQUEST_BYTES}, "over 1 MB"),
    ):
        with pytest.raises(AppError, match=cause):
            client.predict("a smile", **options, api_name="/edit")


def test_the_endpoint_keeps_no_whole_photo(served, editor, tmp_path, quick_inversion):
    snapshot(editor.render(editor.sample(1)), 2000).save(tmp_path / "large.jpg")
    visitor = Visitor(served.address)
    upload = visitor.upload(tmp_path / "large.jpg")
    # Without the collector, so that a reference cycle counts as a leak.
    gc.collect()
    gc.disable()
    try:
        for factor, picture in enumerate(("masked", "baseline", "focused", "photo"), 1):
            assert visitor.call("edit", "a smile", 0, upload, factor, "auto", picture)[0]["png"]
        with pytest.raises(RuntimeError, match="reads English"):
            visitor.call("edit", "a bicycle", 0, upload, 3, "auto", "photo")
        widths = [each.image.width for each in gc.get_objects() if type(each) is Photo]
    finally:
        gc.enable()
    assert studio.SHOWN_PHOTO_SIZE in widths and 2000 not in widths


def test_an_aborted_upload_leaves_no_file_and_no_traceback(served, capfd):
    def half_sent():
        return [path for path in served.uploads.iterdir() if path.is_file()]

    address = urlsplit(served.address)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            b"POST /gradio_api/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
            b'Content-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\n' + bytes(9999)
        )
        assert eventually(half_sent)
    assert eventually(lambda: not half_sent())
    assert Visitor(served.address).http.get("/health").is_success
    assert "Traceback" not in capfd.readouterr().err


def test_a_failure_in_one_sweep_stops_no_other(served, editor, monkeypatch, caplog):
    editor.render(editor.sample(1))
    monkeypatch.setattr(server, "delete_old_uploads", lambda *_: 1 / 0)
    served.sweep(results=0)
    assert not editor.models.cache and "A sweep failed" in caplog.text


def test_a_mapper_upload_is_held_to_the_limit_once_unpacked(served, tmp_path):
    with zipfile.ZipFile(tmp_path / "mapper.pt", "w") as bomb:
        bomb.writestr("data", b"")
        bomb.filelist[0].file_size = uploads.MAX_UPLOAD_BYTES + 1
    visitor = Visitor(served.address)
    assert (
        "limit is 200 MB" in visitor.call("open_mapper", visitor.upload(tmp_path / "mapper.pt"))[-1]
    )


def test_visitors_at_once_get_their_own_results(served, files, quick_inversion):
    def visit(number):
        client, kinds = load.Client(served.address, number, files), list(load.MIX)[number::3]
        for kind in kinds:
            getattr(client, kind)()
        shown = client.visitor.edit(client.wanted["prompt"], client.wanted["factor"])
        return load.settings_in(shown["focused"]["source"])["face"], client.wanted["face"]

    with ThreadPoolExecutor(3) as pool:
        shown, wanted = zip(*pool.map(visit, range(3)), strict=True)
    assert shown == wanted and len(set(shown)) == 3


def test_a_photo_is_its_owners_alone_and_is_gone_within_the_hour(served, files, quick_inversion):
    owner, other = Visitor(served.address), Visitor(served.address)
    upload = owner.upload(files / "1.jpg")
    owner.call("open_photo", upload)
    shown = owner.edit("a beard")
    assert shown["before"]["caption"] == "1.jpg" and "after" in shown
    assert set(other.edit("a beard")) == {"original", "baseline", "masked", "focused"}
    assert "1.jpg" not in other.http.get("/").text + other.http.get("/config").text
    for address in (
        f"/gradio_api/file={upload['path']}",
        f"/gradio_api/deep_link?session_hash={owner.session}",
    ):
        assert other.http.get(address).status_code == 404

    face = served.studio._photos["mobile", Path(upload["path"])]
    edit = served.studio.editor("mobile").edit(face, "a beard")
    made = [weakref.ref(thing) for thing in (face.photo, edit.original.pixels, edit.focused.pixels)]
    del face, edit
    served.sweep()
    assert "after" in owner.edit("a beard")

    served.sweep(uploads=0, results=0)
    gc.collect()
    assert (
        not any(path.is_file() for path in served.uploads.rglob("*"))
        and [ref() for ref in made] == [None] * 3
    )
    assert not served.studio.editor("mobile").models.cache
    sessions = served.demo.state_holder.session_data.values()
    assert "base64" not in str([session.config_values for session in sessions])
    with pytest.raises(ValueError, match="no longer on the server"):
        owner.edit("a beard")
    longest = uploads.KEPT_SECONDS + server.RESULTS_KEPT_SECONDS + 2 * server.SWEEP_SECONDS
    assert longest < 3600


def test_no_field_reaches_a_path_on_the_server(served, files):
    visitor, private = Visitor(served.address), files / "2.npy"
    climbing = f"{served.uploads}/x/../../..{private}"
    for path in (str(private), climbing, f"{served.address}config", 7):
        file = {"path": path, "meta": {"_type": "gradio.FileData"}}
        for handler in ("open_photo", "open_upload", "open_mapper"):
            with pytest.raises(Exception, match="400 Bad Request"):
                visitor.call(handler, file)
    for handler in ("open_photo", "open_upload", "open_mapper", "pick_mapper", "switch"):
        with pytest.raises(RuntimeError, match="failed"):
            visitor.call(handler, str(private))
    visitor.call("type_seed", str(private))
    with pytest.raises(ValueError, match="seed must be"):
        visitor.edit("bangs")
    assert visitor.http.get(f"/gradio_api/file={private}").status_code == 404
    assert visitor.http.get("/health").json() == {"status": "ok"}


def test_requests_uploads_and_the_queue_are_bounded(served, files, monkeypatch):
    visitor = Visitor(served.address)
    huge = json.dumps({"data": ["x" * uploads.MAX_REQUEST_BYTES]})
    assert visitor.http.post("/gradio_api/queue/join", content=huge).status_code == 413
    monkeypatch.setattr(served.demo._queue, "max_size", 0)
    with pytest.raises(Exception, match="503"):
        visitor.edit("bangs")
    visitor.upload(files / "0.npy")
    monkeypatch.setattr(guard, "MAX_TOTAL_BYTES", 1)
    with pytest.raises(Exception, match="503"):
        visitor.upload(files / "1.npy")


def test_a_slider_moves_while_another_visitor_trains(served, editor, monkeypatch):
    training, finish, train = threading.Event(), threading.Event(), editor.train

    def held(*arguments, **options):
        training.set()
        finish.wait(120)
        return train(*arguments, **options)

    monkeypatch.setattr(editor, "train", held)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(Visitor(served.address).call, "train", "beard", "l2", 100, 1)
        assert training.wait(120)
        assert "focused" in Visitor(served.address).edit("bangs", 1.7) and not job.done()
        finish.set()
        assert "Trained" in str(job.result())


def test_a_long_job_waits_for_short_ones_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(scheduling, "LONGEST_WAIT", 120)
    with ThreadPoolExecutor(1) as pool:
        with scheduling.short_job():
            waiting = pool.submit(scheduling.pause_for_short_jobs())
            time.sleep(0.1)
            assert not waiting.done()
        waiting.result(60)
        monkeypatch.setattr(scheduling, "LONGEST_WAIT", 0.01)
        with scheduling.short_job():
            pool.submit(scheduling.pause_for_short_jobs()).result(60)


def test_a_killed_servers_uploads_are_swept_but_no_link_is_followed(tmp_path):
    for name in ("ppe-uploads-dead/a", "ppe-uploads-mine/b", "work/c"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "file").touch()
    (tmp_path / "ppe-uploads-dead/half-sent").touch()
    (tmp_path / "ppe-uploads-link").symlink_to(tmp_path / "work")
    uploads.delete_old_uploads(tmp_path / "ppe-uploads-mine", 60)
    assert (tmp_path / "ppe-uploads-dead/a/file").exists()
    uploads.delete_old_uploads(tmp_path / "ppe-uploads-mine", 0)
    assert [p for p in tmp_path.rglob("*") if p.is_file()] == [tmp_path / "work/c/file"]
