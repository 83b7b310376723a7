"""The tab that runs the Edit tab's settings over several faces."""

from pathlib import Path
from typing import Any

import gradio as gr

from app import report
from app.page import views
from app.page.edit_tab import EditTab
from app.page.studio import Choices, Studio
from app.page.views import LONG_JOB, PRIVATE, Updates, reporting_to
from ppe_core import InputError
from ppe_core.files.store import json_file

MAX_FACES = 50


class CompareTab:
    def __init__(self, studio: Studio, edit_tab: EditTab) -> None:
        self._studio = studio
        gr.Markdown(
            "Runs the prompt, factor, layers and mapper of the **Edit** tab over several faces: "
            "from the latent file if the face there is from one, and generated faces if not."
        )
        with gr.Row(equal_height=True):
            count = gr.Slider(4, MAX_FACES, 8, step=1, label="Faces", elem_id="count")
            only = gr.Radio(["all", "men", "women"], value="all", label="As CLIP classifies them")
            run = gr.Button("Run the comparison", variant="primary")
        self._result = gr.HTML(elem_id="comparison", min_height=60)
        self._chart = views.chart("comparison-chart")
        with gr.Row(visible=False) as self._downloads:
            buttons = {
                name: gr.Button(f"Download {name}") for name in ("report.html", "report.json")
            }
        self._files = gr.State()
        outputs = [self._result, self._chart, self._files, self._downloads]
        handler = reporting_to(self._result)(self._compare)
        run.click(
            handler,
            [edit_tab.choices, count, only],
            outputs,
            **LONG_JOB,
            show_progress_on=self._result,
        )
        saver = views.saver()
        for name, button in buttons.items():
            button.click(_save, [gr.State(name), self._files], saver, **PRIVATE)

    def _compare(self, choices: Choices | None, count: float, only: str) -> Updates:
        if choices is None:
            raise InputError("Make an edit on the Edit tab first.")
        file: Path | None = choices.face.file
        evaluation = self._studio.editor(choices.generator).evaluate(
            choices.prompt,
            faces=self._studio.open_faces(file) if file else None,
            count=int(count),
            only=None if only == "all" else only,
            factor=choices.factor,
            layers=choices.layers,
            mapper=self._studio.mapper(choices),
            progress=views.progress_bar(),
        )
        return {
            self._result: report.overview(evaluation),
            self._chart: report.leak_chart(evaluation.results),
            self._files: evaluation,
            self._downloads: gr.Row(visible=True),
        }


def _save(name: str, evaluation: Any) -> Any:
    if evaluation is None:
        return gr.skip()
    if name.endswith(".json"):
        return views.download(name, json_file("evaluation", evaluation.results))
    return views.download(name, report.html_report(evaluation).encode())
