"""Settings for the whole process, which a library should not make but a program may."""

import atexit
import ctypes
import gc
import os
import platform

_USUAL_THRESHOLDS = gc.get_threshold()
_M_ARENA_MAX = -8


def tune_process() -> None:
    # torch's idle threads spin, which costs many times over when a browser wants the same cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # At the usual threshold, collecting takes a fifth of the time that the imports do.
    gc.set_threshold(50_000)
    # Collecting them again on the way out would take another second.
    atexit.register(gc.freeze)
    # With a heap for each thread, every one would grow to the size of the largest job.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def settle_for_a_long_run() -> None:
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)
