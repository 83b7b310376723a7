"""An evaluation as tables, and as one HTML file with the counterparts of the paper's figures."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from app import charts
from app.data_uris import data_uri, strip
from ppe_core.layers import GROUPS
from ppe_core.ppe.experiment import Evaluation

Results = Mapping[str, Any]
Table = tuple[list[str], list[list[str]]]

MEASURES = {
    "l1": "L1",
    "l2": "L2",
    **{name: f"{name.title()} rows, mean change" for name in GROUPS},
    "gain": "Target gain",
    "drift": "Anchor drift",
    "indicator": "Indicator",
    "identity": "Identity distance",
}
CONDITIONS = {"equal_factor": "At equal factor", "equal_effect": "At equal effect"}
NO_EQUAL_EFFECT = (
    "A method did not move towards the prompt, so there is no equal effect to compare at."
)

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; width: 100%; }
td, th { border-bottom: 1px solid #8884; padding: 4px 8px; text-align: left; }
.figures { overflow-x: auto; margin-bottom: 1.5em; }
.strip { display: flex; gap: 8px; } .strip figure { flex: 1; margin: 0; } img { width: 100%; }
"""


def table(results: Results, condition: str) -> Table:
    """Means over the faces, with their 95% intervals."""
    trials = results[condition]
    rows = [["Factor", *(f"{trial['factor']:.2f}" for trial in trials.values())]]
    for key, label in MEASURES.items():
        rows.append([label, *(_cell(trial[key]) for trial in trials.values())])
    return [CONDITIONS[condition], *trials], rows


def _cell(estimate: Mapping[str, float | None] | None) -> str:
    if estimate is None:
        return "unavailable"
    value, low, high = (estimate[part] for part in ("value", "low", "high"))
    if value is None:
        return "undefined"
    digits = 1 if abs(value) >= 10 else 3
    bounds = ("∞" if bound is None else f"{bound:.{digits}f}" for bound in (low, high))
    return f"{value:.{digits}f} ({' to '.join(bounds)})"


def description(results: Results) -> str:
    methods = "; ".join(f"{n}: {w['mapper']}, {w['layers']}" for n, w in results["ways"].items())
    return (
        f"“{results['prompt']}” on {len(results['faces'])} faces, drawn by {results['generator']} "
        f"({methods}). Anchors: {', '.join(results['anchors'])}. "
        f"Identity: {results['recogniser']}. Brackets give 95% intervals."
    )


def _tables(results: Results) -> str:
    html = f"<p>{escape(description(results))}</p>"
    for condition in CONDITIONS:
        if not results[condition]:
            return f"{html}<p>{NO_EQUAL_EFFECT}</p>"
        header, rows = table(results, condition)
        body = "".join(_row("td", row) for row in rows)
        html += f'<div class="figures"><table>{_row("th", header)}{body}</table></div>'
    return html


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _example(evaluation: Evaluation, sex: str) -> str:
    if sex not in evaluation.examples:
        return f"<p>CLIP found no {sex} among the first faces.</p>"
    settings = {key: evaluation.results[key] for key in ("prompt", "generator", "ways")}
    return strip((n, data_uri(image, settings)) for n, image in evaluation.examples[sex].items())


def overview(evaluation: Evaluation) -> str:
    return _tables(evaluation.results) + "".join(
        _example(evaluation, s) for s in evaluation.examples
    )


def leak_chart(results: Results) -> go.Figure:
    condition = "equal_effect" if results["equal_effect"] else "equal_factor"
    trials = results[condition]
    keys = [key for key in ("gain", "drift", "identity") if all(t[key] for t in trials.values())]
    traces = [
        {
            "type": "box",
            "name": escape(name),
            "y": trial["per_face"][key],
            "marker": {"color": charts.COLOURS.get(name)},
            **charts.panel(index),
        }
        for index, key in enumerate(keys)
        for name, trial in trials.items()
    ]
    layout = charts.side_by_side([MEASURES[key] for key in keys])
    return charts.figure(f"{CONDITIONS[condition]}, over the faces", traces, height=300, **layout)


def _per_face_chart(results: Results, method: str, keys: Sequence[str]) -> go.Figure:
    """The methods share their scales, so that two of these can be compared by eye."""
    trials = results["equal_factor"]
    colour = {"color": charts.COLOURS.get(method)}
    traces = [
        {
            "type": "scatter",
            "y": trials[method]["per_face"][key],
            "line": colour,
            **charts.panel(index),
        }
        for index, key in enumerate(keys)
    ]
    layout = charts.side_by_side([f"{MEASURES[key]}, by face" for key in keys])
    for axis, key in zip([name for name in layout if name.startswith("y")], keys, strict=True):
        top = max(max(trial["per_face"][key]) for trial in trials.values())
        layout[axis]["range"] = [-0.02 * top, 1.1 * top]
    return charts.figure(method, traces, height=260, **layout)


def html_report(evaluation: Evaluation) -> str:
    """Needs no network: Plotly and the pictures are inside it."""
    results = evaluation.results
    figures = {
        "Figure 1. L1 and L2, baseline": _per_face_chart(results, "baseline", ("l1", "l2")),
        "Figure 2. L1 and L2, masked": _per_face_chart(results, "masked", ("l1", "l2")),
        "Figure 3. Change per layer group, baseline": _per_face_chart(
            results, "baseline", list(GROUPS)
        ),
        "Figure 4. Change per layer group, masked": _per_face_chart(
            results, "masked", list(GROUPS)
        ),
        "What the pictures show": leak_chart(results),
    }
    sections = {"Table III. Comparison": _tables(results)}
    for index, (title, figure) in enumerate(figures.items()):
        options = {"include_plotlyjs": index == 0, "div_id": f"chart-{index}"}
        sections[title] = figure.to_html(
            full_html=False, config={"displayModeBar": False}, **options
        )
    sections["Figure 5. A man"] = _example(evaluation, "men")
    sections["Figure 6. A woman"] = _example(evaluation, "women")
    title = escape(f"PPE Studio: {results['prompt']}")
    body = "".join(f"<h2>{heading}</h2>{content}" for heading, content in sections.items())
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1>{body}</html>"
    )
