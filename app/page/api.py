"""The one endpoint that programs may rely on: /edit."""

import base64
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import api

from app.page import views
from app.page.studio import FaceChoice, Request, Studio
from app.page.turns import alone, giving_way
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
        try:
            face = FaceChoice(seed) if photo is None else FaceChoice(0, photo=_uploaded(photo))
            request = Request(studio.first, face, prompt, factor, layers)
            return alone(lambda: _answer(studio, request, picture))
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from error

    api(edit, api_name="edit", concurrency_id="api", concurrency_limit=1)


def _answer(studio: Studio, request: Request, picture: str) -> dict[str, Any]:
    names = ("photo", *views.PICTURES) if request.face.photo else views.PICTURES
    picture = picture or ("photo" if request.face.photo else "focused")
    if picture not in names:
        raise InputError(f"The picture is one of {', '.join(names)}.")
    give_way = giving_way()
    give_way()
    studio.face(request.generator, request.face, lambda *_: give_way())
    edit = studio.edit(request, full_size=True)
    image = (picture == "photo" and edit.photo) or edit.pictures[picture].image
    return {
        "png": base64.b64encode(encode(image, "png", edit.settings_of(picture))).decode(),
        "summary": edit.summary,
        "caution": edit.caution,
        "settings": edit.settings,
    }


def _uploaded(photo: object) -> Path:
    """The guard has made sure that any "path" is an upload's."""
    if not (isinstance(photo, dict) and "path" in photo):
        raise InputError("Send the photo as a file, with gradio_client.handle_file.")
    return Path(photo["path"])
