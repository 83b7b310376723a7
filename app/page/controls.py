"""The prompt, the factor, the layer toggles and the choice of mapper."""

from pathlib import Path
from typing import Any

import gradio as gr

from app.page import views
from app.page.studio import BEST, OWN, Studio
from app.page.uploads import MAX_UPLOAD_BYTES
from app.page.views import INSTANTLY, ON_MODEL, Updates, reporting_to
from ppe_core.editing.steps import INSTANT
from ppe_core.files.mapper_checkpoint import TrainedMapper, read_mapper
from ppe_core.layers import (
    ALL_ROWS,
    DEFAULT_FACTOR,
    GROUPS,
    MAX_FACTOR,
    Rows,
    describe_layers,
    parse_layers,
)

PAPER_PROMPT = "with bangs"
PAPER_LAYERS = "medium"
EXAMPLES = (
    PAPER_PROMPT,
    "a beard",
    "a smile",
    "blond hair",
    "lipstick",
    "glasses",
    "older",
    "curly hair",
)

# Resolves only for the last key press, so a prompt is drawn when the typing pauses.
_AFTER_PAUSE = """() => new Promise((resolve) => {
  clearTimeout(window.typingPause);
  window.typingPause = setTimeout(() => resolve(Date.now()), 450);
})"""


class Controls:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self.prompt = gr.Textbox(
            PAPER_PROMPT,
            label="Prompt",
            placeholder="What should change?",
            max_lines=1,
            elem_id="prompt",
        )
        with gr.Row(elem_id="chips"):
            chips = [gr.Button(example, size="sm", min_width=0) for example in EXAMPLES]
        self.factor = gr.Slider(
            -MAX_FACTOR, MAX_FACTOR, DEFAULT_FACTOR, step=0.1, label="Factor", elem_id="factor"
        )
        # The library checks the factor, and its message says what to do.
        self.factor.preprocess = lambda payload: payload  # type: ignore[method-assign]
        self.groups = gr.CheckboxGroup(
            list(GROUPS), label="Layers that may change", elem_id="groups"
        )
        self.auto = gr.Checkbox(True, label="Choose the layers for me", elem_id="auto")
        with gr.Accordion("Advanced", open=False):
            self.rows = gr.CheckboxGroup(list(ALL_ROWS), label="Rows of W+", elem_id="rows")
            self.mapper = gr.Dropdown(
                self.mapper_choices(), value=BEST, label="Mapper", elem_id="mapper"
            )
            upload = views.upload_button("Open a mapper", elem_id="mapper-file")
            self._note = gr.HTML()
        self.own_mapper = gr.State()
        # A menu inside a closed accordion misses updates, so the choice itself is kept apart.
        self.chosen_mapper = gr.State(BEST)
        self.layers = gr.State("auto")
        self.changed = gr.Number(0, elem_classes="unseen", container=False)
        """Changes whenever the result is due to be drawn again with the prompt as it stands."""

        self._toggles = [self.layers, self.auto, self.groups, self.rows]
        self.groups.input(self._toggle_groups, [self.groups, self.rows], self._toggles, **INSTANTLY)
        self.rows.input(self._choose, self.rows, self._toggles, **INSTANTLY)
        self.auto.input(self._toggle_auto, [self.auto, self.rows], self._toggles, **INSTANTLY)
        self.prompt.input(None, None, self.changed, js=_AFTER_PAUSE, trigger_mode="multiple")
        for chip in chips:
            chip.click(None, chip, [self.prompt, self.changed], js="text => [text, Date.now()]")
        self.adopted = [self.own_mapper, self.chosen_mapper, self.mapper, self.prompt, self.changed]
        """What `adopt` updates."""
        self.mapper.input(
            self._pick_mapper, [self.mapper, self.own_mapper], self.adopted, **ON_MODEL
        )
        opening = reporting_to(self._note)(self._open_mapper)
        upload.upload(opening, upload, [*self.adopted, self._note], **ON_MODEL)
        self.paper = [
            *self._toggles,
            self.chosen_mapper,
            self.prompt,
            self.factor,
            self.mapper,
            self.changed,
        ]
        """What `paper_settings` updates."""

    def mapper_choices(self, own: TrainedMapper | None = None) -> list[tuple[str, str]]:
        listed = [(label, key) for key, (label, _) in self._studio.mappers().items()]
        yours = [(f"{own.prompt} (yours)", OWN)] if own else []
        return [("Best for the prompt", BEST), ("Instant", INSTANT), *yours, *listed]

    def show_rows(self, rows: Rows) -> Updates:
        whole = [name for name, group in GROUPS.items() if set(group) <= set(rows)]
        return {self.groups: whole, self.rows: list(rows)}

    def _choose(self, layers: Any) -> Updates:
        rows = parse_layers(layers)
        return {self.layers: describe_layers(rows), self.auto: False, **self.show_rows(rows)}

    def _toggle_groups(self, groups: list[str], rows: list[int]) -> Updates:
        # Rows picked one by one stay, unless their whole group was just switched off.
        kept = [
            row
            for group in GROUPS.values()
            if not set(group) <= set(rows)
            for row in group
            if row in rows
        ]
        return self._choose([*groups, *kept])

    def _toggle_auto(self, auto: bool, rows: list[int]) -> Updates:
        return {self.layers: "auto"} if auto else self._choose(rows)

    def paper_settings(self) -> Updates:
        chosen = {
            self.prompt: PAPER_PROMPT,
            self.factor: DEFAULT_FACTOR,
            self.mapper: BEST,
            self.chosen_mapper: BEST,
        }
        return {**self._choose(PAPER_LAYERS), **chosen, **self._redraw()}

    def _redraw(self) -> Updates:
        return {self.changed: views.fresh_number()}

    def _pick_mapper(self, key: str, own: TrainedMapper | None) -> Updates:
        """A trained mapper makes one edit only, so its prompt comes with it."""
        prompts = {key: prompt for key, (_, prompt) in self._studio.mappers().items()}
        prompt = own.prompt if own and key == OWN else prompts.get(key)
        return {self.chosen_mapper: key, self.prompt: prompt or gr.skip(), **self._redraw()}

    def _open_mapper(self, name: str) -> Updates:
        return {**self.adopt(read_mapper(Path(name), MAX_UPLOAD_BYTES)), self._note: ""}

    def adopt(self, mapper: TrainedMapper) -> Updates:
        """Makes a mapper this visitor's own, and edits with it."""
        menu = gr.Dropdown(self.mapper_choices(mapper), value=OWN)
        return {
            self.own_mapper: mapper,
            self.chosen_mapper: OWN,
            self.mapper: menu,
            self.prompt: mapper.prompt,
            **self._redraw(),
        }
