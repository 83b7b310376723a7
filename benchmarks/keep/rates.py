"""From labels to keep rates and silent failures, by kind."""

import json
import statistics
from collections import defaultdict
from pathlib import Path

from benchmarks.keep.sheets import read_cases
from benchmarks.timing import table

SOURCES = {int: "Generated", str: "Photos"}


def rates(folder: Path) -> str:
    cases, labels = read_cases(folder), json.loads((folder / "sheets/labels.json").read_text())
    outcomes: dict[str, dict[type, list[tuple[bool, bool]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for number, case in enumerate(cases, 1):
        kept = labels.get(str(number), {}).get("kept")
        if not isinstance(kept, bool):
            raise SystemExit(f"Edit {number} has no label. Every edit counts.")
        warned = bool((folder / "pairs" / f"{number}.txt").read_text(encoding="utf-8"))
        outcomes[case.kind][type(case.face)].append((kept, not kept and not warned))
    columns = [(source, which) for which in (0, 1) for source in SOURCES]
    counts = {
        kind: [
            (sum(o[which] for o in found[source]), len(found[source])) for source, which in columns
        ]
        for kind, found in outcomes.items()
    }
    rows = [[kind, *(f"{n} of {total}" for n, total in row)] for kind, row in counts.items()]
    means = (
        statistics.mean(n / total for n, total in column)
        for column in zip(*counts.values(), strict=True)
    )
    header = [f"{SOURCES[s]}, {('kept', 'silent failures')[which]}" for s, which in columns]
    return table(["Kind", *header], [*rows, ["mean of the kinds", *(f"{m:.0%}" for m in means)]])


def false_alarms(folder: Path) -> str:
    labels = json.loads((folder / "sheets/labels.json").read_text())
    kept = [number for number, label in labels.items() if label["kept"]]
    warned = sum(bool((folder / "pairs" / f"{n}.txt").read_text(encoding="utf-8")) for n in kept)
    return f"{warned} of the {len(kept)} kept edits carry a caution."
