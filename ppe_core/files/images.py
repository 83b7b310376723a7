"""Pictures to bytes, with metadata that says that they are generated or edited, and how."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, PngImagePlugin

SOFTWARE = "PPE Studio"
ANIMATION_QUALITY = 85
_GENERATED, _EDITED = "AI-generated face, not a photograph.", "AI-edited photograph."
_EXIF_DESCRIPTION, _EXIF_SOFTWARE = 0x010E, 0x0131

Settings = Mapping[str, object]


def encode(image: Image.Image, form: str, settings: Settings | None, quality: int = 88) -> bytes:
    """A "png" or "jpeg". Without `settings` it is a user's own photo, and says nothing."""
    buffer, profile = io.BytesIO(), image.info.get("icc_profile")
    if form == "png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Software", SOFTWARE)
        text.add_text("Description", _description(settings))
        image.save(buffer, form, pnginfo=text, icc_profile=profile, compress_level=1)
    else:
        on_white(image).save(
            buffer, form, exif=_exif(settings), icc_profile=profile, quality=quality
        )
    return buffer.getvalue()


def encode_animation(
    frames: Sequence[Image.Image], milliseconds: Sequence[int], settings: Settings
) -> bytes:
    """A WebP that loops for ever."""
    frames[0].save(
        buffer := io.BytesIO(),
        "webp",
        save_all=True,
        append_images=frames[1:],
        duration=list(milliseconds),
        loop=0,
        quality=ANIMATION_QUALITY,
        exif=_exif(settings),
        icc_profile=frames[0].info.get("icc_profile"),
    )
    return buffer.getvalue()


def on_white(image: Image.Image) -> Image.Image:
    """RGB: the image itself, if it has no alpha."""
    if image.mode == "RGB":
        return image
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    flat.info = dict(image.info)
    return flat


def written_by_us(path: Path) -> bool:
    try:
        with Image.open(path, formats=("PNG", "WEBP")) as image:
            return (image.info.get("Software") or image.getexif().get(_EXIF_SOFTWARE)) == SOFTWARE
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _description(settings: Settings | None) -> str:
    if settings is None:
        return ""
    what = _EDITED if settings.get("picture") == "photo" else _GENERATED
    return f"{what} Settings: {json.dumps(settings)}"


def _exif(settings: Settings | None) -> Image.Exif:
    exif = Image.Exif()
    exif.update({_EXIF_SOFTWARE: SOFTWARE, _EXIF_DESCRIPTION: _description(settings)})
    return exif
