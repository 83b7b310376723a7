"""Adding a photo: from a file, the webcam or the clipboard."""

from pathlib import Path

import gradio as gr

from app.page import views
from app.page.studio import FaceChoice, Studio
from app.page.views import INSTANTLY, ON_PHOTOS, Updates, reporting_to
from ppe_core.faces import GALLERY_SEEDS

_PROMISE = "JPEG, PNG, HEIC and more. Only you see it, and it is deleted within an hour."


class PhotoPanel:
    def __init__(self, studio: Studio, generator: gr.State, choice: gr.State) -> None:
        self._studio, self._choice = studio, choice
        self._last = gr.State()
        views.photo_sources()
        with gr.Row(elem_id="photo-file"):
            upload = views.upload_button("Upload a photo", variant="primary")
            delete = gr.Button("Delete my photo", size="sm", min_width=100)
        self._note = gr.HTML(views.note(_PROMISE), elem_id="photo-note", min_height=48)
        outputs = [choice, self._last, self._note]
        opening = reporting_to(self._note)(self._open_photo)
        upload.upload(
            opening, [generator, upload], outputs, **ON_PHOTOS, show_progress_on=self._note
        )
        delete.click(self._delete, [choice, self._last], outputs, **INSTANTLY)

    def _open_photo(self, generator: str, name: str) -> Updates:
        choice = FaceChoice(0, photo=Path(name))
        photo = self._studio.face(generator, choice, views.progress_bar()).photo
        remark = photo.remark([photo.person]) if photo else ""
        note = views.note(f"{remark} {_PROMISE}".strip())
        return {self._choice: choice, self._last: choice, self._note: note}

    def _delete(self, chosen: FaceChoice, last: FaceChoice | None) -> Updates:
        if not (last and last.photo):
            return {self._note: views.note(_PROMISE)}
        last.photo.unlink(missing_ok=True)
        self._studio.forget_deleted_photos()
        return {
            self._choice: FaceChoice(GALLERY_SEEDS[0]) if chosen == last else chosen,
            self._last: None,
            self._note: views.note("Your photo is deleted."),
        }
