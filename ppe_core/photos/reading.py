"""Brings any form of a photo to upright 8-bit RGB or RGBA, with no metadata but its colours."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ppe_core.errors import InputError

MAX_PHOTO_BYTES = 50 << 20
MAX_PIXELS = 100_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
FORMAT_NAMES = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF"
UNNAMED_PHOTO = "the photo"

PhotoSource = str | Path | bytes | Image.Image

pillow_heif.register_heif_opener(thumbnails=False)


def read_photo(source: PhotoSource, name: str) -> Image.Image:
    """RGBA only if some of it is transparent. An RGB colour profile stays in its `info`."""
    if isinstance(source, str | Path):
        source = photo_bytes(Path(source).expanduser())
    with _opened(source, name) as image:
        image = image.copy() if image is source else image
        ImageOps.exif_transpose(image, in_place=True)
        return _as_rgb(image)


def check_photo(path: Path) -> None:
    """Refuses what the file's header is enough to refuse."""
    with _opened(photo_bytes(path), path.name):
        pass


def photo_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_PHOTO_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def is_picture(path: Path) -> bool:
    """By its name, or else by its first bytes. It may be of a kind that `read_photo` refuses."""
    if named_as_picture(path):
        return True
    try:
        with Image.open(path, formats=FORMATS):
            return True
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def find_photos(places: Iterable[Path]) -> list[Path]:
    """The files named, and by name the pictures in the folders and their subfolders."""
    found: list[Path] = []
    for place in places:
        found += photos_under(place) if place.is_dir() else [place]
    if not found:
        raise no_photos()
    return list(dict.fromkeys(found))


def photos_under(folder: Path) -> list[Path]:
    return list(filter(named_as_picture, files_under(folder)))


def no_photos() -> InputError:
    return InputError(f"There are no photos in that folder. Give {FORMAT_NAMES} files.")


def files_under(folder: Path) -> list[Path]:
    """In its subfolders too, but for hidden ones."""
    paths = (path for path in sorted(folder.rglob("*")) if not path.is_dir())
    return [p for p in paths if not any(name[0] == "." for name in p.relative_to(folder).parts)]


def named_as_picture(path: Path) -> bool:
    kind = Image.registered_extensions().get(path.suffix.lower(), "")
    return Image.MIME.get(kind, "").startswith("image/")


@contextmanager
def _opened(source: bytes | Image.Image, name: str) -> Iterator[Image.Image]:
    """Explains what goes wrong while the picture is decoded, too."""
    if not isinstance(source, bytes | Image.Image):
        raise InputError("A photo is a path, a file's bytes or a PIL image.")
    if isinstance(source, bytes) and len(source) > MAX_PHOTO_BYTES:
        raise InputError(f"{name} is over {MAX_PHOTO_BYTES >> 20} MB. Save it smaller, as a JPEG.")
    try:
        # Pillow warns below our own limit, and of damaged EXIF, which does no harm.
        with warnings.catch_warnings(action="ignore"):
            if isinstance(source, bytes):
                source = Image.open(io.BytesIO(source), formats=FORMATS)
            if source.width * source.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield source
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name} has over {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is not a {FORMAT_NAMES} photo. Save it as one.") from error
    # A damaged file can make a decoder raise nearly anything.
    except Exception as error:
        raise InputError(f"{name} is cut short or damaged. Save or copy it again.") from error


def _as_rgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile") or b""
    # The profile's header names the kind of values that it describes.
    described = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}.get(profile[16:20])
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if described == image.mode != "RGB":
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.buildTransform(io.BytesIO(profile), srgb, image.mode, "RGB").apply(image)
    # A new image, so that nothing of the file stays attached to it.
    image = image.convert("RGB")
    if alpha and alpha.getextrema() != (255, 255):
        image.putalpha(alpha)
    image.info = {"icc_profile": profile} if described == "RGB" else {}
    return image
