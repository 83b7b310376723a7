"""Side-by-side timing, and the tables that the benchmarks print."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import torch

WARM_UP_RUNS = 3


def race(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median milliseconds. Contenders take turns, so a noisy spell slows them all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for run in contenders.values():
        for _ in range(WARM_UP_RUNS):
            run()
    for _ in range(rounds):
        for name, run in contenders.items():
            # The last contender's idle threads spin for a moment, and would slow this one.
            time.sleep(0.05)
            times[name].append(milliseconds(run))
    return {name: statistics.median(runs) for name, runs in times.items()}


def milliseconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return 1000 * (time.perf_counter() - start)


def seconds_and_memory(
    run: Callable[[], object], process: psutil.Process | None
) -> tuple[float, float]:
    """The peak is in GB: of the processes that `run` starts, or else of `process`."""
    me, peaks = psutil.Process(), {True: 0, False: 0}
    known = set(me.children())
    with ThreadPoolExecutor(1) as pool:
        stop = threading.Event()

        def watch() -> None:
            while not stop.wait(0.02):
                for each in filter(None, [process, *set(me.children()) - known]):
                    with suppress(psutil.NoSuchProcess):
                        new = each is not process
                        peaks[new] = max(peaks[new], each.memory_info().rss)

        pool.submit(watch)
        try:
            seconds = milliseconds(run) / 1000
        finally:
            stop.set()
    return seconds, (peaks[True] or peaks[False]) / 1e9


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}"
    name = torch.cpu.get_capabilities()["cpu_name"]
    return f"{name}, {torch.get_num_threads()} threads, torch {torch.__version__}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def print_race(times: Mapping[str, float], peer: str) -> None:
    """Each time, against the fastest of those whose name starts with `peer`."""
    best = min(ms for name, ms in times.items() if name.startswith(peer))
    rows = [(name, f"{ms:.1f}", f"{best / ms:.1f}x") for name, ms in times.items()]
    print(table(["Build", "ms", f"Against {peer}'s best"], rows))
