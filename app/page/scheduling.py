"""Shares the cores: long jobs stand still while someone's slider or prompt is being drawn."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

# A long job waits at most this many times as long as it works, so that it always finishes.
PATIENCE = 2.0
LONGEST_WAIT = 1.5

Result = TypeVar("Result")

_idle = threading.Condition()
_short_jobs: list[None] = []


@contextmanager
def short_job() -> Iterator[None]:
    with _idle:
        _short_jobs.append(None)
    try:
        yield
    finally:
        with _idle:
            _short_jobs.pop()
            _idle.notify_all()


def in_own_thread(work: Callable[[], Result]) -> Result:
    """Runs torch on a thread that then ends.

    OpenMP keeps a team for each thread that has used it, and once they outnumber the cores it
    stops spinning. A photo then takes a third longer.
    """
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    try:
        return outcome.result()
    finally:
        # An error's traceback leads back here, and that cycle would hold the work's photo.
        outcome = Future()


def pause_for_short_jobs() -> Callable[[], None]:
    """For a long job to call between its steps."""
    credit, resumed = LONGEST_WAIT, time.monotonic()

    def pause() -> None:
        nonlocal credit, resumed
        paused = time.monotonic()
        credit = min(credit + PATIENCE * (paused - resumed), LONGEST_WAIT)
        with _idle:
            _idle.wait_for(lambda: not _short_jobs, max(credit, 0))
        resumed = time.monotonic()
        credit -= resumed - paused

    return pause
