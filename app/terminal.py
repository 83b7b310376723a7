"""Progress and messages on the command line. Results go to stdout, the rest to stderr."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.table import Table

from ppe_core.progress import Progress

# Without markup, a prompt or file name with brackets in it stays text.
output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for the current task; in a log, a line for each tenth of it."""
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    )
    tasks: dict[str, bars.TaskID] = {}
    logged: set[tuple[str, int]] = set()

    def report(task: str, done: int, total: int) -> None:
        tenth = 10 * done // max(total, 1)
        if not messages.is_terminal and (task, tenth) not in logged:
            logged.add((task, tenth))
            messages.print(f"{task}: {10 * tenth}%")
        if task not in tasks:
            while tasks:
                display.remove_task(tasks.popitem()[1])
            tasks[task] = display.add_task(task, total=None)
        display.update(
            tasks[task], completed=done, total=total or None, visible=done != total or not total
        )

    with display:
        yield report


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*header, box=None)
    for row in rows:
        table.add_row(*row)
    output.print()
    output.print(table)


def overall(
    progress: Progress, name: str, index: int, count: int, task: str, done: int, total: int
) -> None:
    """With its first four arguments, shows one item's progress as part of a bar for `count`."""
    if task.startswith("Downloading"):
        progress(task, done, total)
    else:
        progress(name, 100 * index + 100 * done // max(total, 1), 100 * count)
