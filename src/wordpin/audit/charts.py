"""Draws the report's line charts as inline SVG."""

import io
import re
from collections.abc import Mapping

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

Points = list[tuple[float, float]]

INK = "#010203"  # stands for the page's own colour, which follows the reader's dark mode
STYLE = {
    "svg.fonttype": "none",  # text stays text, which matplotlib escapes
    "svg.hashsalt": "wordpin",  # equal charts get equal ids
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": "cycler(color=['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#888888'])",
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}


def chart(x_label: str, series: Mapping[str, Points]) -> Markup:
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure, svg = Figure(figsize=(4.2, 3.2), layout="constrained"), io.StringIO()
        axes = figure.subplots()
        for name, points in series.items():
            axes.plot(*zip(*points, strict=True), label=name, marker=".", markevery=[-1], clip_on=False)
        axes.set_xlabel(x_label)
        figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
        figure.savefig(
            svg, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    # Inside HTML it needs no prologue or namespaces, and its style sheet would hold for the whole page.
    inner = re.sub(r"(?s)<style.*?</style>", "", svg.getvalue().partition("<svg")[2])
    inner = re.sub(r' (?:xmlns[:\w]*|width|height)="[^"]*"', "", inner, count=4)
    return Markup(f'<svg role="img"{inner}'.replace(INK, "currentColor"))
