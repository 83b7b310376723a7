"""The main tab. Baseline and masked come first; the focused picture and the charts follow."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gradio as gr
from PIL import Image

from app import charts
from app.data_uris import data_uri, strip
from app.page import views
from app.page.controls import PAPER_PROMPT, Controls
from app.page.faces_panel import FacesPanel
from app.page.scheduling import short_job
from app.page.studio import Choices, Studio
from app.page.views import DOWNLOAD, INSTANTLY, LONG_JOB, ON_MODEL, Updates, reporting_to
from ppe_core import InputError, Result
from ppe_core.editing.saving import SAVED_OUTPUTS, result_files
from ppe_core.editing.steps import PICTURES
from ppe_core.files.images import encode
from ppe_core.layers import ALL_ROWS, DEFAULT_FACTOR, MAX_FACTOR, describe_layers
from ppe_core.prompts.grammar import slug

SWEEP_FACTORS = (-3.0, 0.0, 1.5, 3.0, 4.5, 6.0)
SWEEP_SIZE = 256
DOWNLOAD_QUALITY = 95
_FIRST = PICTURES[:3]


class EditTab:
    def __init__(self, studio: Studio, demo: gr.Blocks, generator: gr.State) -> None:
        self._studio = studio
        self.choices = gr.State()
        """The last choices that worked, which are what the page shows."""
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
        drawn = [*shown, self.choices, controls.groups, controls.rows]
        latest = [self.choices, controls.factor]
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
            button.click(reporting(save), self.choices, [self._saver, self._note], **DOWNLOAD)
        self._sweep_button.click(
            reporting(self._sweep),
            self.choices,
            [self._strip, self._sweep_chart, self._note],
            **LONG_JOB,
            show_progress_on=self._strip,
        )

    def _lay_out_results(self) -> None:
        first = Choices(
            self._studio.first, self.faces.first_choice, PAPER_PROMPT, DEFAULT_FACTOR, "auto"
        )
        opening = {}
        with suppress(InputError):  # The page says why when it loads.
            opening = _first_pictures(self._studio.run(first, _FIRST))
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
        choices = Choices(*settings)
        result = self._studio.run(choices, _FIRST)
        return {
            self._pictures: _first_pictures(result),
            self._photos: _unedited_photo(result),
            self._note: views.note(result.summary),
            self.choices: choices,
            **(self.controls.show_rows(result.rows) if choices.layers == "auto" else {}),
        }

    def _current(
        self, choices: Choices | None, factor: object, outputs: list[str]
    ) -> Result | None:
        """None while the slider is still moving: newer choices are on their way."""
        moving = isinstance(factor, int | float) and abs(factor) <= MAX_FACTOR
        if choices is None or (moving and factor != choices.factor):
            return None
        return self._studio.run(choices, outputs)

    @short_job()
    def _focus(self, choices: Choices | None, factor: object) -> Any:
        if not (result := self._current(choices, factor, ["focused", "photo", "changes"])):
            return gr.skip()
        tint = Image.new("RGB", result.region.size, charts.COLOURS["focused"])
        tint.putalpha(result.region)
        where = ", ".join(result.parts) if result.settings["region"] == "auto" else "your region"
        return {
            self._pictures: {"focused": _shown(result, "focused", where or "nothing to change")},
            self._painter: {"found": data_uri(tint, {}, "png")},
            self._photos: _edited_photo(result),
        }

    @short_job()
    def _measure(self, choices: Choices | None, factor: object) -> Any:
        if not (result := self._current(choices, factor, ["scores", "caution"])):
            return gr.skip()
        report = result.report()
        norms, scores = report["norms"], report["scores"]
        figures = [charts.layer_chart(norms), charts.norm_chart(norms)]
        figures += (
            [charts.drift_chart(scores), charts.effect_chart(scores)] if scores else [None, None]
        )
        updates: Updates = dict(zip(self._charts, figures, strict=True))
        return updates | {self._caution: views.note(result.caution)}

    def _archive(self, choices: Choices | None) -> Any:
        if choices is None:
            return gr.skip()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in result_files(
                self._studio.run(choices, SAVED_OUTPUTS, full_size=True)
            ).items():
                archive.writestr(name, content)
        return {self._saver: views.download("ppe-result.zip", buffer.getvalue())}

    def _jpeg(self, choices: Choices | None) -> Any:
        result = choices and self._studio.run(choices, ["photo"], full_size=True)
        if not (result and (photo := result.photo)):
            return gr.skip()
        content = encode(photo, "jpeg", result.settings_of("photo"), DOWNLOAD_QUALITY)
        return {self._saver: views.download(f"{slug(result.prompt)}.jpg", content)}

    def _sweep(self, choices: Choices | None) -> Any:
        if choices is None:
            return gr.skip()
        progress = views.progress_bar()
        frames: dict[str, list[tuple[str, str]]] = {name: [] for name in charts.COLOURS}
        scores: dict[float, Any] = {}
        for factor in SWEEP_FACTORS:
            progress("Sweeping", len(scores), len(SWEEP_FACTORS))
            result = self._studio.run(replace(choices, factor=factor), [*PICTURES, "scores"])
            scores[factor] = result.scores()
            for name, row in frames.items():
                image = result.output(name).image
                image.thumbnail((SWEEP_SIZE, SWEEP_SIZE))
                row.append((f"{name}, {factor:g}", data_uri(image, result.settings_of(name))))
        strips = "".join(strip(row) for row in frames.values())
        return {self._strip: strips, self._sweep_chart: charts.sweep_chart(scores)}


def _painted(event: gr.EventData) -> Any:
    return event.mask


def _shown(result: Result, name: str, caption: str) -> dict[str, str]:
    source = data_uri(result.output(name).image, result.settings_of(name))
    return {"source": source, "caption": caption}


def _unedited_photo(result: Result) -> dict[str, Any]:
    if not result.face.photo:
        return {name: {} for name in views.PHOTOS}
    source = data_uri(result.face.photo.image, None)
    return {"before": {"source": source, "caption": result.face.name}, "after": None}


def _edited_photo(result: Result) -> Any:
    if not (photo := result.photo):
        return gr.skip()
    source = data_uri(photo, result.settings_of("photo"))
    return {"after": {"source": source, "caption": result.prompt}}


def _first_pictures(result: Result) -> dict[str, Any]:
    return {
        "original": _shown(result, "original", result.face.name),
        "baseline": _shown(result, "baseline", _baseline_caption(result)),
        "masked": _shown(result, "masked", describe_layers(result.rows).replace(",", ", ")),
        "focused": None,
    }


def _baseline_caption(result: Result) -> str:
    """A published mapper may have no network for a group of rows."""
    rows = tuple(row for row in ALL_ROWS if result.direction[row].any())
    if rows in (ALL_ROWS, ()):
        return "all 18 rows"
    return f"all the mapper's rows: {describe_layers(rows).replace(',', ', ')}"
