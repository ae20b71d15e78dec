"""Geometry for the report's charts and its graph. The template turns it into SVG, and escapes all text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordpin.lineage.lock import Lock

LEFT, RIGHT, TOP, BOTTOM = 44, 388, 10, 196  # the plot area, in a view of 400 by 236
BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 168, 26, 182, 52

Points = list[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    lines: dict[str, Points]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def chart(title: str, x_label: str, series: Mapping[str, Points]) -> Chart:
    xs, ys = np.array([point for points in series.values() for point in points]).T
    x_ticks, y_ticks = _ticks(xs), _ticks(ys)

    def x_of(value: float) -> float:
        return round(float(np.interp(value, (x_ticks[0], x_ticks[-1]), (LEFT, RIGHT))), 1)

    def y_of(value: float) -> float:
        return round(float(np.interp(value, (y_ticks[0], y_ticks[-1]), (BOTTOM, TOP))), 1)

    lines = {name: [(x_of(x), y_of(y)) for x, y in points] for name, points in series.items()}
    return Chart(title, x_label, lines, [(x_of(x), f"{x:g}") for x in x_ticks], [(y_of(y), f"{y:g}") for y in y_ticks])


def _ticks(values: np.ndarray) -> list[float]:
    """Round numbers that span the values."""
    span = float(np.ptp(values)) or 1.0
    step = next(s for s in 10 ** np.floor(np.log10(span / 5)) * np.array([1, 2, 5, 10]) if span / s <= 5.5)
    first = np.floor(values.min() / step + 1e-9)
    return (np.arange(first, max(np.ceil(values.max() / step - 1e-9), first + 1) + 1) * step).round(10).tolist()


class Box(NamedTuple):
    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    arrows: list[tuple[Box, Box]]
    width: int
    height: int


def diagram(lock: Lock, corpus: str) -> Diagram:
    """A box for each kind of stage. An arrow that a longer path implies is left out."""
    names = [name for name in lock.stages if any(f"/{corpus}/" in dep.path for dep in lock.stages[name].deps)]
    parents: dict[str, set[str]] = {}
    for name in lock.upstream(names):
        if name in names:
            makers = {maker for dep in lock.stages[name].deps for maker in lock.makers(dep.path) if maker in names}
            parents.setdefault(name.partition("@")[0], set()).update(maker.partition("@")[0] for maker in makers)

    def ancestors(kind: str) -> set[str]:
        return parents[kind].union(*map(ancestors, parents[kind]))

    def depth(kind: str) -> int:
        return max(map(depth, parents[kind]), default=-1) + 1

    direct = {kind: sorted(own.difference(*map(ancestors, own))) for kind, own in parents.items()}
    levels: dict[int, list[str]] = {}
    for kind in parents:
        children = [depth(child) for child in direct if kind in direct[child]]
        levels.setdefault(depth(kind) if parents[kind] else min(children, default=1) - 1, []).append(kind)
    width, boxes = COLUMN * max(map(len, levels.values())), dict[str, Box]()
    for level, kinds in sorted(levels.items()):
        kinds.sort(key=lambda kind: np.mean([boxes[parent].x for parent in direct[kind]] or [width]))
        for place, kind in enumerate(kinds):
            count = sum(name.partition("@")[0] == kind for name in names)
            x = width / 2 + (place - (len(kinds) - 1) / 2) * COLUMN
            boxes[kind] = Box(kind + (f" × {count}" if count > 1 else ""), x, level * ROW + BOX_HEIGHT / 2 + 1)
    arrows = [(boxes[parent], boxes[kind]) for kind in direct for parent in direct[kind]]
    return Diagram(list(boxes.values()), arrows, width, max(levels) * ROW + BOX_HEIGHT + 2)
