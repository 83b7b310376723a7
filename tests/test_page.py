"""The page, driven in headless Chromium."""

import base64
import io
import json
import zipfile

import numpy as np
import plotly.graph_objects as go
import pytest
import torch
from PIL import Image
from playwright.sync_api import expect

from app import charts
from app.data_uris import data_uri
from benchmarks.browser import PATIENCE_MS, PHONE, chromium, settle, visitor
from benchmarks.portraits import snapshot
from ppe_core import Editor, Face
from ppe_core.files import sources
from ppe_core.files.mapper_checkpoint import read_mapper
from tests import photo_forms, seeded

expect.set_options(timeout=PATIENCE_MS)

SEND_FILE = """async ([source, kind]) => {
  const files = new DataTransfer();
  files.items.add(new File([await (await fetch(source)).blob()], `${kind}.png`));
  const Kind = kind === "drop" ? DragEvent : ClipboardEvent;
  document.dispatchEvent(new Kind(kind, { dataTransfer: files, clipboardData: files }));
}"""
COPY = """async (source) => {
  const picture = await (await fetch(source)).blob();
  await navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, served):
    """Every visit also checks that the page asks nothing of another host, and raises no error."""
    pages, faults = [], []

    def visit(**options):
        page = visitor(browser, **options)
        page.route(
            lambda url: not url.startswith(("http://127.0.0.1:", "data:", "blob:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.goto(served.address)
        settle(page)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def shown(page, name):
    source = page.locator(f"#{name} img").get_attribute("src")
    return Image.open(io.BytesIO(base64.b64decode(source.split(",")[1])))


def alike(image, other):
    return np.abs(np.asarray(image, float) - np.asarray(other, float)).mean() < 2.5


def type_prompt(page, text):
    page.locator("#prompt input").fill(text)
    page.locator("#prompt input").press("Enter")


def set_slider(page, selector, value):
    # Gradio drops what is typed in the instant after a tab opens.
    page.wait_for_timeout(1000)
    page.locator(f"{selector} input[type=number]").fill(value)
    expect(page.locator(f"{selector} input[type=range]")).to_have_value(value)


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(path)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_pick_type_slide_toggle_download(visit, editor):
    page, bystander = visit(), visit()
    for selector in ("#focused", "#groups", "#auto", ".compare", "#effect-chart"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(page.locator("#note")).to_contain_text("“bangs” at factor 3")

    page.get_by_label("Seed 35").click()
    expect(page.locator("#original")).to_contain_text("seed 35")
    page.locator("#prompt input").fill("")
    page.locator("#prompt input").press_sequentially("Red hair", delay=20)
    expect(page.locator("#note")).to_contain_text("“red hair”")
    expect(page.get_by_label("fine", exact=True)).to_be_checked()
    for value in ("1", "6", "4.5"):
        page.locator("#factor input[type=range]").fill(value)
    expect(page.locator("#note")).to_contain_text("factor 4.5")
    page.get_by_label("coarse", exact=True).click()
    expect(page.locator("#masked")).to_contain_text("coarse, ")
    expect(page.locator("#auto input")).not_to_be_checked()
    settle(page)

    with zipfile.ZipFile(downloaded(page, "Download all")) as archive:
        settings = json.loads(archive.read("report.json"))["settings"]
        expected = editor.edit(editor.sample(35), "red hair", 4.5, settings["layers"])
        assert settings["layers"].startswith("coarse,")
        for name, picture in expected.pictures.items():
            assert Image.open(archive.open(f"{name}.png")).tobytes() == picture.image.tobytes()
            assert alike(shown(page, name), picture.image)
    assert "red hair" in shown(page, "masked").getexif()[0x010E]

    page.get_by_label("Picture on the right").select_option("focused")
    page.get_by_label("Drag to compare").first.focus()
    assert page.locator(".compare .after").get_attribute("src") == page.locator(
        "#focused img"
    ).get_attribute("src")
    page.locator(".compare input").fill("20")
    expect(page.locator(".compare .after")).to_have_css("clip-path", "inset(0px 0px 0px 20%)")

    bystander.locator("#factor input[type=range]").fill("2")
    expect(bystander.locator("#note")).to_contain_text("“bangs” at factor 2")
    expect(bystander.locator("#original")).to_contain_text("seed 14")

    page.get_by_role("button", name="Paper's settings").click()
    expect(page.locator("#note")).to_contain_text("“bangs” at factor 3")
    expect(page.locator("#masked span")).to_have_text("medium")
    page.get_by_role("button", name="Advanced").click()
    page.get_by_label("9", exact=True).click()
    expect(page.locator("#masked span")).to_have_text("medium, 9")


def test_bad_input_keeps_the_last_result(visit):
    page = visit()
    before = page.locator("#masked img").get_attribute("src")
    alert = page.locator("#note [role=alert]")
    for prompt, cause in (
        ("", "empty"),
        ("hair " * 80, "77 tokens"),
        ("<img src=x onerror=alert(1)> ${alert(2)}", "reads English"),
    ):
        type_prompt(page, prompt)
        expect(alert).to_contain_text(cause)
    page.get_by_role("button", name="with bangs").click()
    expect(alert).to_have_count(0)
    page.locator("#factor input[type=number]").fill("11")
    expect(alert).to_contain_text("from -10 to 10")
    assert page.locator("#masked img").get_attribute("src") == before
    page.locator("#factor input[type=number]").fill("3")
    page.get_by_placeholder("Or type any seed").fill("abc")
    expect(alert).to_contain_text("whole number")


def test_phone_width_in_the_dark(visit):
    page = visit(size=PHONE, dark=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0]
    assert page.locator("#masked img").bounding_box()["width"] > 150


def test_painting_a_region(visit, editor):
    page = visit()
    page.get_by_role("button", name="blond hair").click()
    expect(page.locator("#focused span")).to_have_text("hair")
    page.get_by_role("tab", name="Region").click()
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator("#focused span")).to_have_text("your region")
    original = shown(page, "original")
    assert shown(page, "focused").tobytes() == original.tobytes()

    empty, box = (
        page.locator("#focused img").get_attribute("src"),
        page.locator(".painter canvas").bounding_box(),
    )
    page.locator(".painter canvas").click(
        position={"x": 0.4 * box["width"], "y": 0.15 * box["height"]}
    )
    expect(page.locator("#focused img")).not_to_have_attribute("src", empty)
    change = np.abs(np.asarray(shown(page, "focused"), float) - np.asarray(original, float))
    assert change[130:180, 380:440].mean() > 10 and change[400:].max() == 0
    page.get_by_role("button", name="Automatic").click()
    expect(page.locator("#focused span")).to_have_text("hair")


def test_a_latent_file_is_paged_and_drawn_lazily(visit, editor, tmp_path, monkeypatch):
    path, drawn, thumbnail = tmp_path / "<b>mine&.npy", [], editor.thumbnail
    np.save(path, editor.generator.typical_ws[:2824].numpy())
    monkeypatch.setattr(editor, "thumbnail", lambda face: drawn.append(face) or thumbnail(face))
    page = visit()
    page.get_by_role("tab", name="CelebA-HQ").click()
    upload(page, "Open latents", path)
    expect(page.locator("#faces-note")).to_contain_text("2,824 faces, page 1 of 236")
    expect(page.locator("#listed img")).to_have_count(12)
    page.locator("#paging input").fill("999")
    expect(page.locator("#listed img")).to_have_count(4)
    page.get_by_label("Face 2823").click()
    expect(page.locator("#original")).to_contain_text(".npy:2823")
    assert len(drawn) == 16

    (tmp_path / "bad.pt").write_text("<html>")
    upload(page, "Open latents", tmp_path / "bad.pt")
    expect(page.locator("#faces-note")).to_contain_text("HTML page")
    page.get_by_role("button", name="Previous").click()
    expect(page.locator("#faces-note")).to_contain_text("page 235 of 236")


def test_from_download_to_gallery_to_masked_edit_on_stylegan2(visit, editor, stand_in, tmp_path):
    page = visit()
    setup = page.get_by_role("button", name="StyleGAN2 on CelebA-HQ")
    setup.click()
    expect(page.locator("#notice")).to_contain_text("weights/stylegan2-ffhq-config-f.pt")
    page.get_by_role("button", name="a smile").click()
    expect(page.locator("#note")).to_contain_text(
        "“smile” at factor 3, by the instant mapper, on MobileStyleGAN"
    )

    latents = seeded.encoder_like(editor.generator, 30)
    torch.save({"g_ema": seeded.narrow_stylegan2()}, tmp_path / "generator.pt")
    torch.save(latents, tmp_path / "latents.pt")
    stand_in.publish(sources.STYLEGAN2, (tmp_path / "generator.pt").read_bytes())
    stand_in.publish(sources.CELEBA_HQ, (tmp_path / "latents.pt").read_bytes())
    same = Editor.load(tmp_path / "generator.pt")
    same.build_atlas(32)
    setup.click()
    expect(page.locator("#listed img")).to_have_count(12)
    page.get_by_label("Face 5").click()
    expect(page.locator("#original")).to_contain_text("test_faces.pt:5")
    page.get_by_role("button", name="Paper's settings").click()
    expect(page.locator("#note")).to_contain_text(
        "“bangs” at factor 3, by the instant mapper, on StyleGAN2"
    )
    expect(page.locator("#masked span")).to_have_text("medium")
    with zipfile.ZipFile(downloaded(page, "Download all")) as archive:
        expected = same.edit(Face(latents[5]), "bangs", layers="medium")
        assert Image.open(archive.open("masked.png")).tobytes() == expected.masked.image.tobytes()
        assert expected.masked.image.tobytes() != expected.original.image.tobytes()

    page.get_by_label("MobileStyleGAN").click()
    expect(page.locator("#note")).to_contain_text("needs StyleGAN2")
    expect(page.locator("#faces-note")).to_contain_text("needs StyleGAN2")


def test_a_photo_by_upload_drop_clipboard_and_webcam(visit, editor, tmp_path, quick_inversion):
    photo, path = snapshot(editor.render(editor.sample(1)), 1600), tmp_path / "<i>me.jpg"
    path.write_bytes(photo_forms.turned(photo, "jpeg", 6))
    page, bystander = visit(), visit()
    page.get_by_role("tab", name="Your photo").click()
    upload(page, "Upload a photo", path)
    expect(page.locator("#after")).to_contain_text("bangs")
    assert alike(shown(page, "before"), photo.resize((1280, 960)))
    result = Image.open(downloaded(page, "Download the photo"))
    assert result.size == photo.size and not result.getexif().get_ifd(0x8825)
    assert alike(result.resize((1280, 960)), shown(page, "after"))
    with zipfile.ZipFile(downloaded(page, "Download all")) as archive:
        assert Image.open(archive.open("photo.png")).size == photo.size
    bystander.get_by_role("button", name="a smile").click()
    expect(bystander.locator("#note")).to_contain_text("“smile”")
    expect(bystander.locator("#before")).to_be_hidden()

    page.get_by_role("button", name="Delete my photo").click()
    expect(page.locator("#before")).to_be_hidden()
    page.get_by_role("tab", name="Generated").click()
    source = data_uri(photo.resize((640, 480)), None, "png")
    for kind in ("drop", "paste"):
        page.evaluate(SEND_FILE, [source, kind])
        expect(page.locator("#before")).to_contain_text(f"{kind}.png")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.bring_to_front()
    page.evaluate(COPY, source)
    page.get_by_role("button", name="Paste", exact=True).click()
    expect(page.locator("#before")).to_contain_text("clipboard.png")

    # Chromium's own camera shows a test pattern.
    page.get_by_role("button", name="Webcam").click()
    page.get_by_role("button", name="Take the picture").click()
    expect(page.locator("#photo-note")).to_contain_text("No face was found in webcam.png")
    expect(page.locator("#before")).to_contain_text("clipboard.png")


def test_a_mapper_in_weights_appears_under_its_prompt(visit, own_folders):
    torch.save(seeded.published_mapper("mohawk"), own_folders / "weights/x.pt")
    page = visit()
    page.get_by_role("button", name="Advanced").click()
    page.get_by_label("Mapper", exact=True).click()
    page.get_by_role("option", name="mohawk (x.pt)").click()
    expect(page.locator("#note")).to_contain_text("“mohawk” at factor 3, by the mapper x.pt")


def test_sweep_compare_and_train(visit, own_folders):
    page = visit()
    page.get_by_role("button", name="Factor sweep").click()
    page.get_by_role("button", name="Sweep this edit").click()
    expect(page.locator("#sweep img")).to_have_count(18)

    page.get_by_role("tab", name="Compare over faces").click()
    set_slider(page, "#count", "4")
    page.get_by_role("button", name="Run the comparison").click()
    expect(page.locator("#comparison")).to_contain_text("At equal effect")
    assert len(json.loads(downloaded(page, "Download report.json").read_text())["faces"]) == 4

    page.get_by_role("tab", name="Train a mapper").click()
    set_slider(page, "#steps", "3")
    page.locator("#train").click()
    expect(page.locator("#training")).to_contain_text("identity term off")
    saved = downloaded(page, "Download the mapper").rename(own_folders / "mine.safetensors")
    assert read_mapper(saved).prompt == "curly hair"
    page.get_by_role("tab", name="Edit", exact=True).click()
    expect(page.locator("#note")).to_contain_text("trained for “curly hair”")
    assert not (own_folders / "data/mappers").exists()

    other = visit()
    other.get_by_role("button", name="curly hair").click()
    expect(other.locator("#note")).to_contain_text(
        "“curly hair” at factor 3, by the instant mapper"
    )
    other.get_by_role("button", name="Advanced").click()
    upload(other, "Open a mapper", saved)
    expect(other.locator("#note")).to_contain_text("by the mapper mine.safetensors")


def test_charts_are_valid_plotly_and_show_the_edit(editor):
    report = editor.edit(editor.sample(1), "bangs", layers="medium").report()
    norms, scores = report["norms"], report["scores"]
    figures = [charts.layer_chart(norms), charts.norm_chart(norms), charts.drift_chart(scores)]
    figures += [charts.effect_chart(scores), charts.sweep_chart({3: scores})]
    layers, sizes, *_ = [go.Figure(json.loads(figure.to_json())) for figure in figures]
    assert list(layers.data[1].y) == norms["masked"]["per_row"]
    assert [shape.label.text for shape in layers.layout.shapes] == ["coarse", "medium", "fine"]
    assert sizes.data[3].y == (norms["masked"]["l2"],)
