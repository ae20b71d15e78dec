"""Turns the cells of a label column into an attribute's values."""

import re

from wordpin.corpus.settings import LabelSettings
from wordpin.errors import UserError
from wordpin.text.spelling import fold

# What pandas and spreadsheets write in a cell that has no value.
NO_VALUE = ("nan", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")


def spelling(cell: object) -> str:
    """One spelling for `5`, `"5.0"` and `" 5 "`, and for `True` and `"TRUE"`."""
    text = "" if cell is None or cell != cell else fold(str(cell))  # NaN is how pandas leaves a cell empty
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


class LabelMap:
    def __init__(self, attribute: str, settings: LabelSettings) -> None:
        self._attribute = attribute
        self._is_open = not settings.values
        self._values: dict[str, str | None] = {"": None}
        groups = [(fold(value), cells) for value, cells in settings.values.items()]
        for value, cells in [*groups, (None, settings.unlabelled)]:
            for cell in cells:
                if self._values.setdefault(spelling(cell), value) != value:
                    raise UserError(f"read.labels.{attribute} gives {cell!r} more than one meaning.")

    def value_of(self, cell: object, file: str, line: int) -> str | None:
        key = spelling(cell)
        if key in self._values:
            return self._values[key]
        if self._is_open:
            return None if key in NO_VALUE else key
        raise UserError(
            f"{file}, line {line}: {cell!r} is not a value of {self._attribute}. "
            f"List it under read.labels.{self._attribute}, in values or in unlabelled."
        )
