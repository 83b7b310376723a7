"""Plotly charts of one edit."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

from ppe_core.layers import ALL_ROWS, GROUPS

COLOURS = {"baseline": "#e8710a", "masked": "#4f6bed", "focused": "#0f9d76"}
GRID = "rgba(128,128,128,0.2)"
HEIGHT = 195

Report = Mapping[str, Any]
Trace = dict[str, Any]


def figure(title: str, traces: Sequence[Trace], **layout: Any) -> go.Figure:
    """Transparent, so that it suits a light page and a dark one."""
    axes = {name for name in layout if name[1:5] == "axis"} | {"xaxis", "yaxis"}
    plain = {"gridcolor": GRID, "zerolinecolor": GRID, "fixedrange": True, "automargin": True}
    layout = {
        "title": {"text": escape(title), "x": 0.02, "y": 0.96, "font": {"size": 13}},
        "height": HEIGHT,
        "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 11, "family": "system-ui, sans-serif"},
        "showlegend": False,
        "template": {},
        **layout,
        **{axis: {**plain, **layout.get(axis, {})} for axis in axes},
    }
    # Checking every property takes longer than drawing a face; a test checks them instead.
    return go.Figure({"data": traces, "layout": layout}, _validate=False)


def side_by_side(titles: Sequence[str], **x_axis: Any) -> dict[str, Any]:
    """The axes of one panel a title. `panel` puts a trace in one."""
    layout: dict[str, Any] = {}
    for index, title in enumerate(titles):
        start, suffix = index / len(titles), _suffix(index)
        layout[f"xaxis{suffix}"] = {
            "domain": [start + 0.07 * bool(index), start + 1 / len(titles) - 0.03],
            "anchor": f"y{suffix}",
            "title": {"text": title, "standoff": 4, "font": {"size": 11}},
            **x_axis,
        }
        layout[f"yaxis{suffix}"] = {"anchor": f"x{suffix}", "rangemode": "tozero"}
    return layout


def panel(index: int) -> Trace:
    return {"xaxis": f"x{_suffix(index)}", "yaxis": f"y{_suffix(index)}"}


def _suffix(index: int) -> str:
    return str(index + 1) if index else ""


def _bars(name: str, **trace: Any) -> Trace:
    return {"type": "bar", "name": name, "marker": {"color": COLOURS[name]}, **trace}


def layer_chart(norms: Report) -> go.Figure:
    traces = [_bars(name, x=ALL_ROWS, y=values["per_row"]) for name, values in norms.items()]
    bands = [
        {
            "type": "rect",
            "layer": "below",
            "x0": rows.start - 0.5,
            "x1": rows.stop - 0.5,
            "yref": "paper",
            "y0": 0,
            "y1": 1.14,
            "line": {"width": 0},
            "fillcolor": f"rgba(128,128,128,{0.16 if index % 2 else 0.06})",
            "label": {"text": name, "textposition": "top center", "font": {"size": 11}},
        }
        for index, (name, rows) in enumerate(GROUPS.items())
    ]
    return figure(
        "Change per layer, mean |Δw|",
        traces,
        shapes=bands,
        xaxis={"dtick": 2, "range": [-0.5, len(ALL_ROWS) - 0.5]},
        yaxis={"rangemode": "nonnegative"},
        margin={"l": 8, "r": 8, "t": 48, "b": 8},
    )


def _panels_chart(title: str, results: Report, measures: Mapping[str, str]) -> go.Figure:
    traces = [
        _bars(
            name,
            x=[name],
            y=[values[key]],
            texttemplate="%{y:.2~r}",
            textposition="outside",
            cliponaxis=False,
            constraintext="none",
            textangle=0,
            **panel(index),
        )
        for index, key in enumerate(measures)
        for name, values in results.items()
    ]
    layout = side_by_side(list(measures.values()), showticklabels=False)
    hidden = {axis: {**layout[axis], "showticklabels": False} for axis in layout}
    return figure(title, traces, **hidden)


def norm_chart(norms: Report) -> go.Figure:
    return _panels_chart("Size of the change", norms, {"l1": "L1", "l2": "L2"})


def _measures(scores: Report) -> dict[str, str]:
    known = all(values["identity"] is not None for values in scores.values())
    return {"gain": "target gain", "drift": "drift"} | ({"identity": "identity"} if known else {})


def effect_chart(scores: Report) -> go.Figure:
    measures = _measures(scores)
    title = "Effect and leak" + ("" if "identity" in measures else " (identity unavailable)")
    return _panels_chart(title, scores, measures)


def drift_chart(scores: Report) -> go.Figure:
    traces = [
        _bars(name, x=[escape(a) for a in values["anchors"]], y=list(values["anchors"].values()))
        for name, values in scores.items()
    ]
    return figure(
        "Drift of the entangled attributes",
        traces,
        xaxis={"tickangle": -35, "tickfont": {"size": 10}},
        yaxis={"tickformat": ".0%"},
    )


def sweep_chart(scores_at: Mapping[float, Report]) -> go.Figure:
    first = next(iter(scores_at.values()))
    measures = _measures(first)
    traces = [
        {
            "type": "scatter",
            "name": name,
            "x": list(scores_at),
            "y": [scores[name][key] for scores in scores_at.values()],
            "line": {"color": COLOURS[name]},
            "showlegend": index == 0,
            **panel(index),
        }
        for index, key in enumerate(measures)
        for name in first
    ]
    layout = side_by_side([f"{label}, by factor" for label in measures.values()])
    return figure("Factor sweep", traces, height=260, showlegend=True, **layout)
