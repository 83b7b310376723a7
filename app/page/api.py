"""The one endpoint that programs may rely on: /edit."""

import base64
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import api

from app.page import views
from app.page.studio import FaceChoice, Request, Studio
from app.page.turns import giving_way
from ppe_core import InputError
from ppe_core.faces import GALLERY_SEEDS
from ppe_core.layers import DEFAULT_FACTOR
from ppe_core.pictures import encode


def add_endpoint(studio: Studio) -> None:
    def edit(
        prompt: str,
        seed: int = GALLERY_SEEDS[0],
        photo: gr.FileData | None = None,
        factor: float = DEFAULT_FACTOR,
        layers: str = "auto",
        picture: str = "",
    ) -> dict[str, Any]:
        """Edits a generated face or a photo, and returns one picture as a base64 PNG."""
        give_way = giving_way()
        try:
            face = FaceChoice(seed) if photo is None else FaceChoice(0, photo=_uploaded(photo))
            picture = picture or ("photo" if face.photo else "focused")
            if picture not in (*views.PICTURES, *(["photo"] if face.photo else [])):
                raise InputError(f"The picture is {', '.join(views.PICTURES)}, or your photo.")
            give_way()
            studio.face(studio.first, face, lambda *_: give_way())
            request = Request(studio.first, face, prompt, factor, layers)
            result = studio.edit(request, full_size=True)
            image = result.photo if picture == "photo" else result.pictures[picture].image
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from error
        assert image
        return {
            "png": base64.b64encode(encode(image, "png", result.settings_of(picture))).decode(),
            "summary": result.summary,
            "caution": result.caution,
            "settings": result.settings,
        }

    api(edit, api_name="edit", concurrency_id="api", concurrency_limit=1)


def _uploaded(photo: object) -> Path:
    """The guard has made sure that any "path" is an upload's."""
    if not (isinstance(photo, dict) and "path" in photo):
        raise InputError("Send the photo as a file, with gradio_client.handle_file.")
    return Path(photo["path"])
