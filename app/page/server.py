"""Serves the page with safe settings, and clears away what visitors leave."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from app.page import api, views
from app.page.demo import create_demo
from app.page.guard import Guard
from app.page.scheduling import in_own_thread
from app.page.studio import Studio
from app.page.uploads import KEPT_SECONDS, MAX_UPLOAD_BYTES, delete_old_uploads, upload_folder
from ppe_core import InputError

MAX_SESSIONS = 200
# An upload's time, these two and a second sweep add up to less than an hour.
RESULTS_KEPT_SECONDS = 10 * 60
SWEEP_SECONDS = 60


@dataclass(frozen=True)
class Server:
    address: str
    demo: gr.Blocks
    studio: Studio
    uploads: Path

    def sweep(self, uploads: float = KEPT_SECONDS, results: float = RESULTS_KEPT_SECONDS) -> None:
        """Deletes what is older than these many seconds."""
        for clear in (
            partial(delete_old_uploads, self.uploads, uploads),
            self.studio.forget_deleted_photos,
            partial(self.studio.forget_results, results),
            partial(self._clear_gradio, results),
        ):
            # Privacy rests on these, so one failure stops neither the others nor the next sweep.
            try:
                clear()
            except Exception:
                logging.getLogger(__name__).exception("A sweep failed, and will be tried again.")

    def _clear_gradio(self, seconds: float) -> None:
        queue, sessions = self.demo._queue, self.demo.state_holder
        # Gradio keeps each visitor's last pictures, for links that the guard does not allow.
        for session in list(sessions.session_data.values()):
            session.config_values.clear()
        # It also keeps answers for visitors who left before they came.
        waiting = {event.session_hash for event in list(queue.event_ids_to_events.values())}
        for name in set(queue.pending_messages_per_session) - waiting:
            last_seen = sessions.time_last_used.get(name, datetime.min)
            if (datetime.now() - last_seen).total_seconds() > seconds:
                queue.pending_messages_per_session.pop(name, None)


@contextmanager
def serving(studio: Studio, host: str, port: int | None) -> Iterator[Server]:
    with upload_folder() as uploads:
        demo, stopped = in_own_thread(lambda: create_demo(studio)), threading.Event()
        server = Server(_launch(demo, host, port, uploads), demo, studio, uploads)

        def keep_sweeping() -> None:
            while not stopped.wait(SWEEP_SECONDS):
                server.sweep()

        threading.Thread(target=keep_sweeping, daemon=True).start()
        try:
            yield server
        finally:
            stopped.set()
            demo.close(verbose=False)


def _launch(demo: gr.Blocks, host: str, port: int | None, uploads: Path) -> str:
    # The theme's own fonts would be fetched from Google.
    theme = gr.themes.Default(
        primary_hue="indigo",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
        spacing_size="md",
        radius_size="md",
    )
    api_index = next(index for index, fn in demo.fns.items() if fn.api_name == api.NAME)
    try:
        _, address, _ = demo.launch(
            server_name=host,
            server_port=port,
            share=False,
            theme=theme,
            css_paths=views.FOLDER / "style.css",
            max_file_size=MAX_UPLOAD_BYTES,
            state_session_capacity=MAX_SESSIONS,
            app_kwargs={"middleware": [Middleware(Guard, uploads, api_index)]},
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            footer_links=[],
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}. Choose another --port or --host."
        ) from error
    return str(address)
