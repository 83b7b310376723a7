"""Every form of photo gives the clean one's pixels, or a message that names the cause."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ppe_core import InputError
from ppe_core.files.images import on_white
from ppe_core.photos.reading import find_photos, is_picture, read_photo
from tests import photo_forms

RAMP = np.linspace(20, 235, 96)
CLEAN = Image.fromarray(
    np.stack(np.broadcast_arrays(RAMP, RAMP[:64, None], 255 - RAMP), axis=-1).astype("u1")
)


@pytest.mark.parametrize("name", photo_forms.FORMS)
def test_every_form_gives_the_clean_pixels(name):
    read = read_photo(photo_forms.FORMS[name](CLEAN), name)
    expected = CLEAN.convert("L").convert("RGB") if "grey" in name else CLEAN
    assert (read.mode, read.size, dict(read.getexif())) == ("RGB", CLEAN.size, {})
    error = np.abs(np.asarray(read, float) - np.asarray(expected, float)).mean()
    assert error <= (0 if name.endswith(".png") and "palette" not in name else 4)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(orientation):
    content = photo_forms.turned(CLEAN, "png", orientation)
    assert read_photo(content, "x").tobytes() == CLEAN.tobytes()


def test_what_is_transparent_counts_as_white_whatever_lies_under_it():
    image = Image.new("RGBA", (2, 1), (255, 0, 0, 0))
    image.putpixel((1, 0), (0, 0, 0, 128))
    for source in (image, image.convert("LA"), photo_forms.saved(image, "png")):
        assert on_white(read_photo(source, "x")).tobytes() == bytes([255] * 3 + [127] * 3)


def test_the_callers_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(photo_forms.turned(CLEAN, "png", 6)))
    assert read_photo(image, "x").size == CLEAN.size
    assert image.size == CLEAN.size[::-1] and image.getexif()[0x0112] == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a JPEG"),
        (b"<html>", "not a JPEG"),
        (photo_forms.saved(CLEAN, "ppm"), "not a JPEG"),
        (photo_forms.saved(CLEAN, "jpeg")[:-300], "cut short"),
        (photo_forms.claiming(10_001, 10_000), "100 megapixels"),
        (photo_forms.claiming(60_000, 60_000), "100 megapixels"),
        (7, "a path"),
        ("missing.jpg", "Cannot open"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=cause):
        read_photo(content, "x")


@given(st.sampled_from(["jpeg", "png", "webp", "heif", "avif", "tiff", "bmp", "gif"]), st.data())
def test_a_damaged_photo_gives_pixels_or_a_clear_error(form, data):
    content = bytearray(photo_forms.saved(CLEAN.resize((16, 16)), form))
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert read_photo(bytes(content[: data.draw(st.integers(0, 2000))]), "x").mode in (
            "RGB",
            "RGBA",
        )
    except InputError as error:
        assert str(error).startswith("x ")


def test_photos_are_found_by_name_in_folders_and_by_content_when_named(tmp_path):
    for name in ("b.JPG", "a/c.heic", "._b.JPG", ".thumbs/d.png", "notes.txt", "bare"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(photo_forms.saved(CLEAN, "jpeg"))
    assert find_photos([tmp_path, tmp_path / "b.JPG"]) == [
        tmp_path / "a/c.heic",
        tmp_path / "b.JPG",
    ]
    np.save(tmp_path / "latents.npy", np.zeros(512))
    assert is_picture(tmp_path / "bare") and not is_picture(tmp_path / "latents.npy")
