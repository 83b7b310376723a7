"""Choosing a face: the generated gallery, a seed, a photo, CelebA-HQ or a latent file."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from app.page import views
from app.page.photo_panel import PhotoPanel
from app.page.studio import FaceChoice, Studio
from app.page.uploads import MAX_UPLOAD_BYTES
from app.page.views import INSTANTLY, LONG_JOB, PRIVATE, Updates, reporting_to
from ppe_core.faces import GALLERY_SEEDS
from ppe_core.files.latents import obtain_celeba_hq, read_latents

PAGE_SIZE = 12
_ON_GALLERY: dict[str, Any] = {
    **PRIVATE,
    "concurrency_id": "gallery",
    "trigger_mode": "always_last",
}


class FacesPanel:
    def __init__(self, studio: Studio, demo: gr.Blocks, generator: gr.State) -> None:
        self._studio = studio
        self.first_choice = (
            FaceChoice(0, studio.latents) if studio.latents else FaceChoice(GALLERY_SEEDS[0])
        )
        self.choice = gr.State(self.first_choice)
        self.file = gr.State(studio.latents)
        with gr.Tabs(selected="file" if studio.latents else "generated") as self._tabs:
            with gr.Tab("Generated", id="generated"):
                self._generated = views.gallery(self._generated_tiles(studio.first), "generated")
                seed = gr.Textbox(
                    placeholder="Or type any seed", label="Seed", container=False, elem_id="seed"
                )
            with gr.Tab("Your photo", id="photo", elem_id="photo-tab", render_children=True):
                PhotoPanel(studio, generator, self.choice)
            with gr.Tab("CelebA-HQ, files", id="file", render_children=True):
                with gr.Row():
                    celeba = gr.Button("CelebA-HQ", size="sm", min_width=100)
                    upload = views.upload_button("Open latents", elem_id="latents")
                self._listed = views.gallery("", "listed")
                with gr.Row(visible=False, elem_id="paging") as self._paging:
                    back = gr.Button("Previous", size="sm", min_width=70)
                    self._page = gr.Number(1, label="Page", container=False, min_width=70)
                    forward = gr.Button("Next", size="sm", min_width=70)
                self._note = gr.HTML(elem_id="faces-note")

        self.opened = [self.file, self.choice, self._page, self._tabs, self._note]
        """What `open_celeba_hq` updates."""
        reporting = reporting_to(self._note)
        celeba.click(
            reporting(self.open_celeba_hq),
            None,
            self.opened,
            **LONG_JOB,
            show_progress_on=self._note,
        )
        upload.upload(reporting(self._open_upload), upload, self.opened, **_ON_GALLERY)
        self._generated.select(_pick_seed, None, self.choice, **INSTANTLY)
        self._listed.select(_pick_listed, self.file, self.choice, **INSTANTLY)
        seed.change(_type_seed, seed, self.choice, **INSTANTLY)
        back.click(None, self._page, self._page, js="page => Math.max(1, page - 1)")
        forward.click(None, self._page, self._page, js="page => page + 1")
        generator.change(
            reporting(self._redraw_generated),
            generator,
            [self._generated, self._note],
            **_ON_GALLERY,
        )
        gr.on(
            [demo.load, self.file.change, self._page.change, generator.change],
            reporting(self._list),
            [generator, self.file, self._page],
            [self._listed, self._paging, self._page, self._note],
            **_ON_GALLERY,
        )

    def _generated_tiles(self, generator: str) -> str:
        thumbnails = {s: self._studio.thumbnail(generator, FaceChoice(s)) for s in GALLERY_SEEDS}
        return views.tiles(thumbnails, "Seed", "seed ")

    def _redraw_generated(self, generator: str) -> Updates:
        return {self._generated: self._generated_tiles(generator)}

    def open_celeba_hq(self) -> Updates:
        return self._open(obtain_celeba_hq(views.progress_bar()))

    def _open_upload(self, name: str) -> Updates:
        read_latents(Path(name), MAX_UPLOAD_BYTES)
        return self._open(Path(name))

    def _open(self, path: Path) -> Updates:
        self._studio.open_faces(path)
        return {
            self.file: path,
            self.choice: FaceChoice(0, path),
            self._page: 1,
            self._tabs: gr.Tabs(selected="file"),
        }

    def _list(self, generator: str, path: Path | None, page: float | None) -> Iterator[Updates]:
        """Only this page's thumbnails are drawn, and each is shown as soon as it is."""
        if path is None or page is None:
            yield {self._paging: gr.skip()}
            return
        faces = self._studio.open_faces(path)
        pages = math.ceil(len(faces) / PAGE_SIZE)
        shown = int(min(max(page, 1), pages))
        indices = range(len(faces))[(shown - 1) * PAGE_SIZE : shown * PAGE_SIZE]
        thumbnails: dict[int, str | None] = dict.fromkeys(indices)
        yield {
            self._listed: views.tiles(thumbnails, "Face", f"{faces.name}:"),
            self._paging: gr.Row(visible=pages > 1),
            self._page: gr.skip() if shown == page else shown,
            self._note: views.note(f"{faces.name}: {len(faces):,} faces, page {shown} of {pages}"),
        }
        for index in indices:
            thumbnails[index] = self._studio.thumbnail(generator, FaceChoice(index, path))
            yield {self._listed: views.tiles(thumbnails, "Face", f"{faces.name}:")}


def _pick_seed(event: gr.EventData) -> FaceChoice:
    return FaceChoice(int(event.index))


def _pick_listed(path: Path | None, event: gr.EventData) -> FaceChoice:
    return FaceChoice(int(event.index), path)


def _type_seed(text: str) -> Any:
    """What is not a whole number becomes an invalid seed, which the edit then reports."""
    text = text.strip()
    if not text:
        return gr.skip()
    return FaceChoice(int(text) if text.isdecimal() and len(text) < 20 else -1)
