"""Turns the cells of a label column into an attribute's values."""

import re
import unicodedata
from typing import Self

from wordpin.corpus.settings import LabelSettings
from wordpin.errors import UserError
from wordpin.text.spelling import fold

# pandas and spreadsheets write these in a cell that has no value.
NO_VALUE = ("nan", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
LIST = re.compile(r"""\[(?:|(["']).*\1|[\d, ]+)\]""")  # as pandas writes a list into a CSV cell


class ClassLabel(int):
    """A number from a Hugging Face data set, with the name that its feature gives it. The name of -1 is empty."""

    name: str

    @classmethod
    def of(cls, number: int, names: list[str]) -> Self:
        label = cls(number)
        label.name = names[number] if 0 <= number < len(names) else ""
        return label


def spelling(cell: object) -> str:
    """Normalises a cell, so that `5`, `"5.0"` and `" 5 "` are equal, and so are `True` and `"TRUE"`."""
    return fold(as_written(cell))


def as_written(cell: object) -> str:
    """Returns a cell as a value, in its own case."""
    text = "" if cell is None or cell != cell else str(cell)  # pandas writes NaN for an empty cell.
    text = text.lower() if isinstance(cell, bool) else " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text)


class LabelMap:
    """Matches cells in any case. A value is spelt as the settings have it, or else as its first cell does."""

    def __init__(self, attribute: str, settings: LabelSettings) -> None:
        self._attribute = attribute
        self._accepts_any_value = not settings.values
        self._values: dict[str, str | None] = {"": None}
        spelt = {spelling(value): as_written(value) for value in reversed(settings.values)}
        groups = [(spelt[spelling(value)], cells) for value, cells in settings.values.items()]
        for value, cells in [*groups, (None, settings.unlabelled)]:
            for cell in cells:
                if self._values.setdefault(spelling(cell), value) != value:
                    raise UserError(f"read.labels.{attribute} gives {cell!r} more than one meaning.")

    def value_of(self, cell: object, file: str, line: int) -> str | None:
        key = spelling(cell)
        if isinstance(cell, ClassLabel) and key not in self._values:  # the settings may list it by its number
            key = spelling(cell := cell.name)
        if key in self._values:
            return self._values[key]
        if isinstance(cell, list | dict) or LIST.fullmatch(key):
            raise UserError(
                f"{file}, line {line}: {self._attribute} is a list, {key:.60}, but a sentence has one value of each "
                "attribute. Keep one label for each row, or make a column of yes and no for each label."
            )
        if self._accepts_any_value:
            return None if key in NO_VALUE else self._values.setdefault(key, as_written(cell))
        raise UserError(
            f"{file}, line {line}: {cell!r} is not a value of {self._attribute}. "
            f"List it under read.labels.{self._attribute}, in values or in unlabelled."
        )
