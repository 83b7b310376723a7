"""Files inside HTML, as data URIs."""

import base64
from collections.abc import Iterable, Mapping
from html import escape

from PIL import Image

from ppe_core.files.images import encode


def bytes_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def data_uri(image: Image.Image, settings: Mapping[str, object] | None, form: str = "jpeg") -> str:
    return bytes_uri(encode(image, form, settings), f"image/{form}")


def strip(frames: Iterable[tuple[str, str]]) -> str:
    """A row of pictures, from captions and data URIs."""
    figures = "".join(
        f'<figure><img src="{source}" alt=""><figcaption>{escape(caption)}</figcaption></figure>'
        for caption, source in frames
    )
    return f'<div class="strip">{figures}</div>'
