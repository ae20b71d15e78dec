"""Tables for people to read. The pipeline writes them as Markdown, and the report as HTML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Metrics = dict[str, dict[str, float]]


class Marked(NamedTuple):
    """A sentence's tokens, with the positions of the pinned ones in `places`, counted from 1."""

    tokens: Sequence[str]
    places: Sequence[int]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]  # cells are plain text, or Marked
    published: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    note: str = ""  # what its figures mean

    def markdown(self) -> str:
        cells = [[_markdown(cell) for cell in row] for row in self.rows]
        lines = ["| " + " | ".join(row) + " |" for row in (self.header, ["---"] * len(self.header), *cells)]
        note = [self.note, ""] if self.note else []
        return "\n".join([f"## {self.title}", "", *note, *lines, ""])


def page(heading: str, tables: Iterable[Table]) -> str:
    return "\n".join([f"# {heading}\n", *(table.markdown() for table in tables)])


def escape(text: str) -> str:
    """Escapes corpus text so that Markdown does not take it for markup. An underscore inside a word is left alone."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _markdown(cell: object) -> str:
    if not isinstance(cell, Marked):
        return escape(str(cell))
    tokens = enumerate(map(escape, cell.tokens), start=1)
    return " ".join(f"**{token}**" if place in cell.places else token for place, token in tokens)


def with_interval(metrics: Mapping[str, float], name: str, *, scale: float = 1, digits: int = 2) -> str:
    if name not in metrics:
        return ""
    value, low, high = (metrics.get(name + end, 0) * scale for end in ("", "_low", "_high"))
    return f"{value:.{digits}f}" + (f" ({low:.{digits}f} to {high:.{digits}f})" if f"{name}_low" in metrics else "")


@dataclass(frozen=True)
class MetricTables:
    ours: Metrics
    published: Metrics = field(default_factory=dict)

    def __call__(
        self, title: str, columns: Mapping[str, str], note: str, *, scale: float = 1, digits: int = 2
    ) -> Table:
        """Builds a table with a row for each entry that has a figure. `columns` maps the metrics' names to headings."""

        def cells(values: Mapping[str, float]) -> list[str]:
            return [with_interval(values, key, scale=scale, digits=digits) for key in columns]

        names = [name for name, values in self.ours.items() if any(cells(self.published.get(name, {}) | values))]
        published = {
            (row, column): cell
            for row, name in enumerate(names)
            for column, cell in enumerate(cells(self.published.get(name, {})), start=1)
            if cell
        }
        return Table(
            title, ["", *columns.values()], [[name, *cells(self.ours[name])] for name in names], published, note
        )
