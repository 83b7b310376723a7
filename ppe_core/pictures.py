"""Pictures that are drawn and measured when first asked for, and once only."""

import io
import json
from collections.abc import Callable, Mapping
from functools import cached_property

from PIL import Image, PngImagePlugin
from torch import Tensor

from ppe_core.generators.base import PREVIEW_SIZE, resize
from ppe_core.ppe.evaluate import Sight

SOFTWARE = "PPE Studio"
_GENERATED, _EDITED = "AI-generated face, not a photograph.", "AI-edited photograph."
_EXIF_DESCRIPTION, _EXIF_SOFTWARE = 0x010E, 0x0131


class Picture:
    """Shared between the results that show it, so it hands out copies."""

    def __init__(
        self, latent: Tensor, draw: Callable[[], Tensor], see: Callable[[Tensor], Sight]
    ) -> None:
        self._latent = latent
        self._see = see
        self._pixels: Tensor | Callable[[], Tensor] = draw

    @property
    def latent(self) -> Tensor:
        """float32 (18, 512)."""
        return self._latent.clone()

    @property
    def image(self) -> Image.Image:
        """RGB, at the generator's size."""
        return Image.fromarray(self.pixels.numpy())

    @property
    def pixels(self) -> Tensor:
        """uint8 (size, size, 3). Not a copy: leave it as it is."""
        pixels = self._pixels
        if not isinstance(pixels, Tensor):
            # The function is let go, as it may hold a whole edit and its photo.
            self._pixels = pixels = pixels()
        return pixels

    @cached_property
    def sight(self) -> Sight:
        return self._see(from_pixels(self.pixels[None]))


def from_pixels(pixels: Tensor) -> Tensor:
    """uint8 (N, H, W, 3) to (N, 3, 256, 256) in [-1, 1], as CLIP and the recognisers take it."""
    return resize(pixels.permute(0, 3, 1, 2).float(), PREVIEW_SIZE) / 127.5 - 1


def encode(
    image: Image.Image, form: str, settings: Mapping[str, object] | None, quality: int = 88
) -> bytes:
    """A "png" or "jpeg" whose metadata says that it is generated or edited, and how.

    Without `settings` it is a user's own photo, and says nothing.
    """
    description = ""
    if settings is not None:
        what = _EDITED if settings.get("picture") == "photo" else _GENERATED
        description = f"{what} Settings: {json.dumps(settings)}"
    buffer, profile = io.BytesIO(), image.info.get("icc_profile")
    if form == "png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Software", SOFTWARE)
        text.add_text("Description", description)
        image.save(buffer, form, pnginfo=text, icc_profile=profile, compress_level=1)
    else:
        exif = Image.Exif()
        exif.update({_EXIF_SOFTWARE: SOFTWARE, _EXIF_DESCRIPTION: description})
        image.save(buffer, form, exif=exif, icc_profile=profile, quality=quality)
    return buffer.getvalue()
