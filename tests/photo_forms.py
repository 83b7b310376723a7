"""One picture, as cameras, phones and editors save it."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

import ppe_core.photos.reading  # noqa: F401  (registers HEIF)

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
_T = Image.Transpose
_STORED_AS = {
    2: _T.FLIP_LEFT_RIGHT,
    3: _T.ROTATE_180,
    4: _T.FLIP_TOP_BOTTOM,
    5: _T.TRANSPOSE,
    6: _T.ROTATE_90,
    7: _T.TRANSVERSE,
    8: _T.ROTATE_270,
}


def saved(image, form, **options):
    quality = {} if form == "tiff" else {"quality": 95}
    image.save(buffer := io.BytesIO(), form, **quality | options)
    return buffer.getvalue()


def turned(image, form, orientation):
    """As a phone stores it: on its side, with a tag, a colour profile and the place."""
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = orientation, "Secret phone"
    exif.get_ifd(0x8825).update({1: "N", 2: (48.0, 51.0, 29.0)})
    stored = image.transpose(_STORED_AS[orientation]) if orientation > 1 else image
    return saved(stored, form, exif=exif.tobytes(), icc_profile=PROFILE)


def _png(width, height, depth, rows):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def claiming(width, height):
    """A tiny file whose header gives this size."""
    return _png(width, height, 8, b"")


def _deep(image):
    rows = (np.asarray(image).astype("u2") * 257).astype(">u2")
    return _png(*image.size, 16, b"".join(b"\0" + row.tobytes() for row in rows))


FORMS = {
    "plain.jpg": lambda image: saved(image, "jpeg"),
    "sideways.jpg": lambda image: turned(image, "jpeg", 6),
    "cmyk.jpg": lambda image: saved(image.convert("CMYK"), "jpeg"),
    "two-frames.jpg": lambda image: saved(image, "mpo", save_all=True, append_images=[image]),
    "sideways.heic": lambda image: turned(image, "heif", 6),
    "lossy.webp": lambda image: saved(image, "webp"),
    "sideways.avif": lambda image: turned(image, "avif", 6),
    "sideways.tif": lambda image: turned(image, "tiff", 6),
    "plain.bmp": lambda image: saved(image, "bmp"),
    "palette.gif": lambda image: saved(image.quantize(), "gif"),
    "alpha.png": lambda image: saved(image.convert("RGBA"), "png"),
    "palette.png": lambda image: saved(image.quantize(), "png"),
    "16-bit.png": _deep,
    "grey.png": lambda image: saved(image.convert("L"), "png"),
    "16-bit-grey.png": lambda image: saved(
        Image.fromarray(np.asarray(image.convert("L")).astype("u2") * 257), "png"
    ),
}
