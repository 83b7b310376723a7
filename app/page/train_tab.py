"""The tab that trains a mapper. The result is the visitor's alone, and is not kept."""

from typing import Any

import gradio as gr

from app.page import views
from app.page.controls import Controls
from app.page.studio import Studio
from app.page.views import LONG_JOB, PRIVATE, Updates, reporting_to
from ppe_core.files.mapper_checkpoint import TrainedMapper, mapper_file
from ppe_core.mappers.trained import mapper_filename
from ppe_core.ppe.recipe import Recipe

MAX_STEPS = 1000


class TrainTab:
    def __init__(self, studio: Studio, generator: gr.State, controls: Controls) -> None:
        self._studio, self._controls = studio, controls
        gr.Markdown(
            "Trains PPE's mapper for one prompt, and puts it to use on the **Edit** tab. "
            "An entanglement weight of 0 gives plain StyleCLIP. Download it to keep it."
        )
        usual = Recipe()
        with gr.Row():
            prompt = gr.Textbox("curly hair", label="Prompt to train", max_lines=1)
            regulariser = gr.Radio([("L2", "l2"), ("L1", "l1")], value="l2", label="Regulariser")
            weight = gr.Slider(
                0, 300, usual.entanglement_weight, step=10, label="Entanglement weight"
            )
            steps = gr.Slider(1, MAX_STEPS, usual.steps, step=1, label="Steps", elem_id="steps")
        train = gr.Button("Train", variant="primary", elem_id="train")
        self._note = gr.HTML(elem_id="training", min_height=60)
        self._save = gr.Button("Download the mapper", visible=False)
        train.click(
            reporting_to(self._note)(self._train),
            [generator, prompt, regulariser, weight, steps],
            [*controls.adopted, self._note, self._save],
            **{**LONG_JOB, "concurrency_id": "training"},
            show_progress_on=self._note,
        )
        self._save.click(_save, controls.own_mapper, views.saver(), **PRIVATE)

    def _train(
        self, generator: str, prompt: str, regulariser: str, weight: float, steps: float
    ) -> Updates:
        recipe = Recipe(int(steps), regulariser, weight)
        mapper = self._studio.editor(generator).train(prompt, recipe, progress=views.progress_bar())
        return {
            **self._controls.adopt(mapper),
            self._note: views.note(f"{mapper.summary} It is now in use on the Edit tab."),
            self._save: gr.Button(visible=True),
        }


def _save(mapper: TrainedMapper | None) -> Any:
    return (
        views.download(mapper_filename(mapper.prompt), mapper_file(mapper)) if mapper else gr.skip()
    )
