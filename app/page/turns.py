"""Shares the cores: long jobs stand still while someone's slider or prompt is being drawn."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A long job waits at most this many times as long as it works, so that it always finishes.
PATIENCE = 3.0
LONGEST_WAIT = 1.5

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


def giving_way() -> Callable[[], None]:
    """For a long job to call between its steps."""
    credit, resumed = LONGEST_WAIT, time.monotonic()

    def give_way() -> None:
        nonlocal credit, resumed
        paused = time.monotonic()
        credit = min(credit + PATIENCE * (paused - resumed), LONGEST_WAIT)
        with _idle:
            _idle.wait_for(lambda: not _short_jobs, max(credit, 0))
        resumed = time.monotonic()
        credit -= resumed - paused

    return give_way
