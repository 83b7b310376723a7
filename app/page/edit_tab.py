"""The main tab. Baseline and masked come first; the focused picture and the charts follow."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gradio as gr
from PIL import Image

from app import charts
from app.embedding import data_uri, strip
from app.page import views
from app.page.controls import PAPER_PROMPT, Controls
from app.page.faces_panel import FacesPanel
from app.page.studio import Request, Studio
from app.page.turns import short_job
from app.page.views import DOWNLOAD, INSTANTLY, LONG_JOB, ON_MODEL, Updates, reporting_to
from ppe_core import Edit, InputError
from ppe_core.files.results import edit_files
from ppe_core.layers import DEFAULT_FACTOR, MAX_FACTOR, describe_layers
from ppe_core.pictures import encode
from ppe_core.prompts import slug

SWEEP_FACTORS = (-3.0, 0.0, 1.5, 3.0, 4.5, 6.0)
SWEEP_SIZE = 256
DOWNLOAD_QUALITY = 95


class EditTab:
    def __init__(self, studio: Studio, demo: gr.Blocks, generator: gr.State) -> None:
        self._studio = studio
        self.request = gr.State()
        """The last request that worked, which is what the page shows."""
        with gr.Row():
            with gr.Column(scale=0, min_width=350, elem_id="controls"):
                self.faces = FacesPanel(studio, demo, generator)
                self.controls = Controls(studio)
            with gr.Column(min_width=320, elem_id="results"):
                self._lay_out_results()

        controls, region = self.controls, gr.State()
        self._painter.input(_painted, None, region, **INSTANTLY)
        settings = [generator, self.faces.choice, controls.prompt, controls.factor, controls.layers]
        settings += [controls.chosen_mapper, controls.own_mapper, region]
        changes: list[Any] = [
            generator,
            self.faces.choice,
            controls.factor,
            controls.layers,
            region,
        ]
        triggers = [demo.load, controls.prompt.submit, controls.changed.change]
        shown = [self._pictures, self._photos, self._note]
        drawn = [*shown, self.request, controls.groups, controls.rows]
        latest = [self.request, controls.factor]
        reporting = reporting_to(self._note)
        gr.on(
            triggers + [control.change for control in changes],
            reporting(self._draw),
            settings,
            drawn,
            **ON_MODEL,
        ).then(reporting(self._focus), latest, [*shown, self._painter], **ON_MODEL).then(
            reporting(self._measure), latest, [*self._charts, self._caution, self._note], **ON_MODEL
        )

        self._saver = views.saver()
        for button, save in ((self._download, self._archive), (self._download_photo, self._jpeg)):
            button.click(reporting(save), self.request, [self._saver, self._note], **DOWNLOAD)
        self._sweep_button.click(
            reporting(self._sweep),
            self.request,
            [self._strip, self._sweep_chart, self._note],
            **LONG_JOB,
            show_progress_on=self._strip,
        )

    def _lay_out_results(self) -> None:
        first = Request(
            self._studio.first, self.faces.first_choice, PAPER_PROMPT, DEFAULT_FACTOR, "auto"
        )
        opening = {}
        with suppress(InputError):  # The page says why when it loads.
            opening = _first_pictures(self._studio.edit(first))
        with gr.Column(elem_id="photo-result"):
            self._photos = views.pictures({}, views.PHOTOS)
            self._download_photo = gr.Button("Download the photo", size="sm", variant="primary")
        self._pictures = views.pictures(opening)
        with gr.Row(elem_id="status"):
            self._note = gr.HTML(elem_id="note", scale=1, min_width=200)
            self._download = gr.Button("Download all", size="sm", scale=0, min_width=120)
        self._caution = gr.HTML(elem_id="caution")
        with gr.Row():
            with gr.Column(scale=1, min_width=280), gr.Tabs():
                with gr.Tab("Drag to compare"):
                    views.compare_slider()
                with gr.Tab("Region", render_children=True):
                    self._painter = views.region_painter()
            with gr.Column(scale=2, min_width=280, elem_id="charts"):
                with gr.Row():
                    self._charts = [views.chart("layer-chart"), views.chart("norm-chart")]
                with gr.Row():
                    self._charts += [views.chart("drift-chart"), views.chart("effect-chart")]
        with gr.Accordion("Factor sweep", open=False):
            self._sweep_button = gr.Button("Sweep this edit", size="sm")
            self._strip = gr.HTML(elem_id="sweep", min_height=40)
            self._sweep_chart = views.chart("sweep-chart")

    @short_job()
    def _draw(self, *settings: Any) -> Updates:
        request = Request(*settings)
        edit = self._studio.edit(request)
        return {
            self._pictures: _first_pictures(edit),
            self._photos: _unedited_photo(edit),
            self._note: views.note(edit.summary),
            self.request: request,
            **(self.controls.show_rows(edit.rows) if request.layers == "auto" else {}),
        }

    def _current(self, request: Request | None, factor: object) -> Edit | None:
        """None while the slider is still moving: a newer request is on its way."""
        moving = isinstance(factor, int | float) and abs(factor) <= MAX_FACTOR
        if request is None or (moving and factor != request.factor):
            return None
        return self._studio.edit(request)

    @short_job()
    def _focus(self, request: Request | None, factor: object) -> Any:
        if not (edit := self._current(request, factor)):
            return gr.skip()
        tint = Image.new("RGB", edit.region.size, charts.COLOURS["focused"])
        tint.putalpha(edit.region)
        where = ", ".join(edit.parts) if edit.settings["region"] == "auto" else "your region"
        return {
            self._pictures: {"focused": _shown(edit, "focused", where or "nothing to change")},
            self._painter: {"found": data_uri(tint, {}, "png")},
            self._photos: _edited_photo(edit),
        }

    @short_job()
    def _measure(self, request: Request | None, factor: object) -> Any:
        if not (edit := self._current(request, factor)):
            return gr.skip()
        report = edit.report()
        norms, scores = report["norms"], report["scores"]
        figures = [charts.layer_chart(norms), charts.norm_chart(norms)]
        figures += (
            [charts.drift_chart(scores), charts.effect_chart(scores)] if scores else [None, None]
        )
        updates: Updates = dict(zip(self._charts, figures, strict=True))
        return updates | {self._caution: views.note(edit.caution)}

    def _archive(self, request: Request | None) -> Any:
        if request is None:
            return gr.skip()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in edit_files(self._studio.edit(request, full_size=True)).items():
                archive.writestr(name, content)
        return {self._saver: views.download("ppe-edit.zip", buffer.getvalue())}

    def _jpeg(self, request: Request | None) -> Any:
        edit = request and self._studio.edit(request, full_size=True)
        if not (edit and edit.photo):
            return gr.skip()
        content = encode(edit.photo, "jpeg", edit.settings_of("photo"), DOWNLOAD_QUALITY)
        return {self._saver: views.download(f"{slug(edit.prompt)}.jpg", content)}

    def _sweep(self, request: Request | None) -> Any:
        if request is None:
            return gr.skip()
        progress = views.progress_bar()
        frames: dict[str, list[tuple[str, str]]] = {name: [] for name in charts.COLOURS}
        scores: dict[float, Any] = {}
        for factor in SWEEP_FACTORS:
            progress("Sweeping", len(scores), len(SWEEP_FACTORS))
            edit = self._studio.edit(replace(request, factor=factor))
            scores[factor] = edit.scores()
            for name, row in frames.items():
                image = edit.pictures[name].image
                image.thumbnail((SWEEP_SIZE, SWEEP_SIZE))
                row.append((f"{name}, {factor:g}", data_uri(image, edit.settings_of(name))))
        strips = "".join(strip(row) for row in frames.values())
        return {self._strip: strips, self._sweep_chart: charts.sweep_chart(scores)}


def _painted(event: gr.EventData) -> Any:
    return event.mask


def _shown(edit: Edit, name: str, caption: str) -> dict[str, str]:
    source = data_uri(edit.pictures[name].image, edit.settings_of(name))
    return {"source": source, "caption": caption}


def _unedited_photo(edit: Edit) -> dict[str, Any]:
    if not edit.face.photo:
        return {name: {} for name in views.PHOTOS}
    source = data_uri(edit.face.photo.image, None)
    return {"before": {"source": source, "caption": edit.face.name}, "after": None}


def _edited_photo(edit: Edit) -> Any:
    if not edit.photo:
        return gr.skip()
    source = data_uri(edit.photo, edit.settings_of("photo"))
    return {"after": {"source": source, "caption": edit.prompt}}


def _first_pictures(edit: Edit) -> dict[str, Any]:
    return {
        "original": _shown(edit, "original", edit.face.name),
        "baseline": _shown(edit, "baseline", "all 18 rows"),
        "masked": _shown(edit, "masked", describe_layers(edit.rows).replace(",", ", ")),
        "focused": None,
    }
