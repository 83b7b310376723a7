"""The one endpoint that programs may rely on: /edit."""

import base64
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import api

from app.page.scheduling import in_own_thread, pause_for_short_jobs
from app.page.studio import Choices, FaceChoice, Studio
from app.page.uploads import MAX_REQUEST_BYTES
from ppe_core import InputError
from ppe_core.editing.steps import AUTO, PICTURES
from ppe_core.faces import GALLERY_SEEDS
from ppe_core.files.images import encode
from ppe_core.layers import DEFAULT_FACTOR

NAME = "edit"
REFUSALS = {
    400: "A request is JSON, and may name only a file that it uploaded, never a URL or a path. "
    "Send a local file, with gradio_client.handle_file.",
    413: f"The request is over {MAX_REQUEST_BYTES >> 20} MB. Keep the prompt to a few words, and "
    "send a photo as a file, with gradio_client.handle_file.",
}


def refused_arguments(status: int) -> list[Any]:
    """Those that make the endpoint raise one of `REFUSALS`."""
    return [{"refused": status}, 0, None, 0, AUTO, ""]


def add_endpoint(studio: Studio) -> None:
    def edit(
        prompt: str,
        seed: int = GALLERY_SEEDS[0],
        photo: gr.FileData | None = None,
        factor: float = DEFAULT_FACTOR,
        layers: str = AUTO,
        picture: str = "",
    ) -> dict[str, Any]:
        """Edits a generated face or a photo, and returns one picture as a base64 PNG."""
        try:
            for status, refusal in REFUSALS.items():
                if prompt == refused_arguments(status)[0]:
                    raise InputError(refusal)
            face = FaceChoice(seed) if photo is None else FaceChoice(0, photo=_uploaded(photo))
            choices = Choices(studio.first, face, prompt, factor, layers)
            return in_own_thread(lambda: _answer(studio, choices, picture))
        except InputError as error:
            cause = str(error)
        # Raised out here, so that Gradio keeps no traceback that holds a photo.
        raise gr.Error(cause, print_exception=False)

    api(edit, api_name=NAME, concurrency_id="api", concurrency_limit=1)


def _answer(studio: Studio, choices: Choices, picture: str) -> dict[str, Any]:
    names = ("photo", *PICTURES) if choices.face.photo else PICTURES
    picture = picture or ("photo" if choices.face.photo else "focused")
    if picture not in names:
        raise InputError(f"The picture is one of {', '.join(names)}.")
    pause = pause_for_short_jobs()
    pause()
    studio.face(choices.generator, choices.face, lambda *_: pause())
    result = studio.run(choices, [picture, "caution"], full_size=picture == "photo")
    image = (picture == "photo" and result.photo) or result.output(picture).image
    return {
        "png": base64.b64encode(encode(image, "png", result.settings_of(picture))).decode(),
        "summary": result.summary,
        "caution": result.caution,
        "settings": result.settings,
    }


def _uploaded(photo: object) -> Path:
    """The guard has made sure that any "path" is an upload's."""
    if not (isinstance(photo, dict) and "path" in photo):
        raise InputError("Send the photo as a file, with gradio_client.handle_file.")
    return Path(photo["path"])
