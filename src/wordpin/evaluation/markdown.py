"""Tables for people to read."""

import re
from collections.abc import Iterable, Mapping, Sequence

Metrics = dict[str, dict[str, float]]


def escape(text: str) -> str:
    """Keeps corpus text from being taken for markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"## {title}", "", *lines, ""])


def with_interval(metrics: Mapping[str, float], name: str, *, scale: float = 1, digits: int = 2) -> str:
    if name not in metrics:
        return ""
    value, low, high = (metrics.get(name + end, 0) * scale for end in ("", "_low", "_high"))
    return f"{value:.{digits}f}" + (f" ({low:.{digits}f} to {high:.{digits}f})" if f"{name}_low" in metrics else "")


def metric_table(title: str, metrics: Metrics, columns: Mapping[str, str], *, scale: float = 1, digits: int = 2) -> str:
    """A row for each entry that has any of the columns, which map a metric's name to its heading."""
    rows = [
        [name, *(with_interval(values, key, scale=scale, digits=digits) for key in columns)]
        for name, values in metrics.items()
    ]
    return table(title, ["", *columns.values()], [row for row in rows if any(row[1:])])
