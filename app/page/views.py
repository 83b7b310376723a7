"""The page's own components.

Pictures and downloads travel inside the response, so the server keeps no file of them that
could pile up or that another visitor could fetch. Users' text is escaped here, or set as
textContent; it never goes through a template, as Gradio evaluates those as JavaScript.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from html import escape
from inspect import isgeneratorfunction
from pathlib import Path
from typing import Any

import gradio as gr

from app.data_uris import bytes_uri
from app.page.scheduling import in_own_thread, pause_for_short_jobs
from ppe_core import InputError
from ppe_core.editing.steps import PICTURES
from ppe_core.progress import Progress

FOLDER = Path(__file__).parent
PHOTOS = ("before", "after")
PROGRESS_MARKS = 20

Updates = dict[Any, Any]

PRIVATE: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
INSTANTLY: dict[str, Any] = {**PRIVATE, "concurrency_id": "controls", "trigger_mode": "always_last"}
"""Work with no model in it. It is still queued, as only then does a State report its change."""
ON_MODEL: dict[str, Any] = {**PRIVATE, "concurrency_id": "model", "trigger_mode": "always_last"}
"""Short work. One at a time, as one call already uses every core."""
LONG_JOB: dict[str, Any] = {**PRIVATE, "concurrency_id": "long", "show_progress": "full"}
"""In a queue of its own, so that other visitors' sliders keep moving."""
ON_PHOTOS: dict[str, Any] = {**LONG_JOB, "concurrency_id": "photos"}
DOWNLOAD: dict[str, Any] = {**PRIVATE, "concurrency_id": "downloads"}


def _script(name: str) -> str:
    return (FOLDER / f"{name}.js").read_text(encoding="utf-8")


def note(text: str = "") -> str:
    return f'<p class="note" role="status">{escape(text)}</p>' if text else ""


def problem(text: str) -> str:
    return f'<p class="note problem" role="alert">{escape(text)}</p>' if text else ""


def reporting_to(place: gr.HTML) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Runs a handler in its own thread. An `InputError` shows in `place`; other outputs stay."""

    def decorate(handler: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(handler)
        def once(*arguments: Any) -> Any:
            try:
                return in_own_thread(lambda: handler(*arguments))
            except InputError as error:
                return {place: problem(str(error))}

        @wraps(handler)
        def streaming(*arguments: Any) -> Iterator[Updates]:
            try:
                steps = handler(*arguments)
                while (updates := in_own_thread(lambda: next(steps, None))) is not None:
                    yield updates
            except InputError as error:
                yield {place: problem(str(error))}

        return streaming if isgeneratorfunction(handler) else once

    return decorate


def progress_bar() -> Progress:
    """For use inside a long job, which then gives way to short ones at each report."""
    bar, pause, shown = gr.Progress(), pause_for_short_jobs(), set()

    def report(task: str, done: int, total: int) -> None:
        # Each message costs the browser some of the cores.
        if (mark := (task, PROGRESS_MARKS * done // max(total, 1))) not in shown:
            shown.add(mark)
            bar(done / total if total else 0, desc=task)
        pause()

    return report


def pictures(value: Mapping[str, Any], names: Sequence[str] = PICTURES) -> gr.HTML:
    """Takes {name: {"source", "caption"}}. None dims a picture, {} removes it, and a missing name
    leaves it."""
    figures = "".join(
        f'<figure id="{name}" style="--tone: var(--{name})"><img alt="{name}">'
        f"<figcaption><b>{name.title()}</b> <span></span></figcaption></figure>"
        for name in names
    )
    template = f'<div class="pictures">{figures}</div>'
    return gr.HTML(value, html_template=template, js_on_load=_script("pictures"))


def compare_slider() -> gr.HTML:
    def choice(side: str, chosen: str) -> str:
        options = "".join(
            f'<option value="{name}"{" selected" * (name == chosen)}>{name.title()}</option>'
            for name in PICTURES
        )
        return f'<select class="{side}" aria-label="Picture on the {side}">{options}</select>'

    template = (
        '<div class="compare"><img class="before" alt="left"><img class="after" alt="right">'
        '<input type="range" aria-label="Drag to compare" value="50"><div class="handle"></div>'
        f"{choice('left', 'baseline')}{choice('right', 'masked')}</div>"
    )
    return gr.HTML(html_template=template, js_on_load=_script("compare"))


def region_painter() -> gr.HTML:
    """Takes {"found": a mask's picture}. Its `input` event carries the painted "mask", or None."""
    template = (
        '<div class="painter"><img alt="original"><canvas width="64" height="64"></canvas>'
        '<div class="tools"><button value="source-over" aria-pressed="true">Paint</button>'
        '<button value="destination-out">Erase</button><button value="clear">Clear</button>'
        '<button value="auto">Automatic</button></div></div>'
    )
    return gr.HTML(html_template=template, js_on_load=_script("painter"))


def upload_button(label: str, **options: Any) -> gr.UploadButton:
    """Gives its handler the upload's path."""
    button = gr.UploadButton(label, size="sm", min_width=100, **options)
    # Gradio's own step would leave an empty file behind each time.
    button.preprocess = lambda payload: payload.path  # type: ignore[method-assign,union-attr]
    return button


def photo_sources() -> gr.HTML:
    """Sends what is dropped, pasted or shot through the upload button in #photo-file."""
    template = (
        '<div class="sources"><video hidden muted playsinline></video>'
        "<p>Drop or paste a photo anywhere</p>"
        '<button value="camera">Webcam</button><button value="paste">Paste</button></div>'
    )
    return gr.HTML(html_template=template, js_on_load=_script("photo"))


def gallery(value: str, name: str) -> gr.HTML:
    """Takes `tiles`. Its `select` event carries the tile's "index"."""
    return gr.HTML(value, js_on_load=_script("gallery"), elem_id=name)


def tiles(thumbnails: Mapping[int, str | None], noun: str, prefix: str) -> str:
    """A face's name is `prefix` and its index."""
    buttons = "".join(
        f'<button value="{index}" title="{escape(prefix)}{index}" aria-label="{noun} {index}">'
        + (f'<img src="{source}" alt="">' if source else "")
        + "</button>"
        for index, source in thumbnails.items()
    )
    return f'<div class="gallery">{buttons}</div>'


def saver() -> gr.HTML:
    """Invisible. Takes `download`, and has the browser save it."""
    return gr.HTML(html_template="<a></a>", js_on_load=_script("saver"), elem_classes="unseen")


def download(name: str, content: bytes) -> dict[str, str]:
    # The token makes a second download of the same file count as a change.
    source = bytes_uri(content, "application/octet-stream")
    return {"name": name, "source": source, "token": secrets.token_hex(4)}


def chart(name: str) -> gr.Plot:
    return gr.Plot(show_label=False, elem_id=name, elem_classes="chart", min_width=260)


def fresh_number() -> int:
    """For a hidden field whose only use is that it changes."""
    return secrets.randbits(48)
