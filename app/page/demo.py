"""Puts the page together."""

import gradio as gr

from app.page import views
from app.page.api import add_endpoint
from app.page.compare_tab import CompareTab
from app.page.edit_tab import EditTab
from app.page.scheduling import in_own_thread
from app.page.studio import FaceChoice, Studio
from app.page.train_tab import TrainTab
from app.page.views import INSTANTLY, LONG_JOB, ON_MODEL, Updates, reporting_to
from ppe_core import InputError

MAX_QUEUE = 64

_TITLE = "<h1>PPE Studio</h1><p>Type a few words. The face changes in that one way.</p>"


def create_demo(studio: Studio) -> gr.Blocks:
    with gr.Blocks(title="PPE Studio", analytics_enabled=False) as demo:
        with gr.Row(elem_id="header"):
            gr.HTML(_TITLE, scale=1, min_width=280)
            names = [(title, key) for key, title in studio.generators.items()]
            menu = gr.Radio(
                names,
                value=studio.first,
                label="Generator",
                container=False,
                elem_id="generator",
                scale=0,
                min_width=140 * len(names) + 20,
            )
            setup = gr.Button("StyleGAN2 on CelebA-HQ", size="md", scale=0, min_width=200)
            paper = gr.Button("Paper's settings", size="md", scale=0, min_width=140)
        notice = gr.HTML(views.problem(studio.notice), elem_id="notice")
        # Unlike the menu, this changes only once the generator has loaded.
        generator = gr.State(studio.first)
        with gr.Tabs():
            with gr.Tab("Edit"):
                edit = EditTab(studio, demo, generator)
            with gr.Tab("Compare over faces", render_children=True):
                CompareTab(studio, edit)
            with gr.Tab("Train a mapper", render_children=True):
                TrainTab(studio, generator, edit.controls)

        def switch(wanted: str, current: str, face: FaceChoice | None = None) -> Updates:
            try:
                in_own_thread(lambda: studio.editor(wanted, views.progress_bar()))
                # Inverted now, or the redraw would do it while every other slider waits.
                if face and face.photo:
                    in_own_thread(lambda: studio.face(wanted, face, views.progress_bar()))
            except InputError as error:
                return {menu: current, notice: views.problem(str(error))}
            return {menu: wanted, generator: wanted, notice: ""}

        def set_up_paper(current: str) -> Updates:
            switched = switch("stylegan2", current)
            if generator not in switched:
                return switched
            return switched | reporting_to(notice)(edit.faces.open_celeba_hq)()

        switched = [menu, generator, notice]
        loading = {**LONG_JOB, "concurrency_id": "loading", "show_progress_on": notice}
        menu.input(
            switch,
            [menu, generator, edit.faces.choice],
            switched,
            **loading,
            trigger_mode="always_last",
        )
        setup.click(set_up_paper, generator, switched + edit.faces.opened, **loading)
        paper.click(edit.controls.paper_settings, None, edit.controls.paper, **INSTANTLY)
        demo.load(
            lambda: gr.Dropdown(in_own_thread(edit.controls.mapper_choices)),
            None,
            edit.controls.mapper,
            **ON_MODEL,
        )
        add_endpoint(studio)
    return demo.queue(max_size=MAX_QUEUE, api_open=False)
