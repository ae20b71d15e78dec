"""The layout of the report's graph of stages. The template turns it into SVG, and escapes all text."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordpin.lineage.lock import Lock

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 168, 26, 182, 52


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
    """Lays out a box for each kind of stage. An arrow that a longer path implies is left out."""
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
