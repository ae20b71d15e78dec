"""Decides how many rows each value of a data set's attribute still needs."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class Size(NamedTuple):
    """The size of a data set, as the user gave it. Exactly one field is set."""

    total: int | None = None
    top_up: int | None = None  # the rows that each value is to have, with its real ones


class Quotas:
    def __init__(self, size: Size, real_counts: Mapping[str, int]) -> None:
        """`real_counts` has every value. A data set without an attribute has the one value ""."""
        self._values, self.top_up = list(real_counts), size.top_up
        self._lacking = {value: max((size.top_up or 0) - count, 0) for value, count in real_counts.items()}
        self.total = size.total or sum(self._lacking.values())

    def needs(self, rows: Mapping[str, int], given_up: Collection[str]) -> dict[str, int]:
        """Returns the number of rows that each open value lacks. A total is divided as evenly as it still can be."""
        values = [value for value in self._values if value not in given_up]
        if self.top_up:
            needs = {value: self._lacking[value] - rows[value] for value in values}
        else:
            needs, left = {}, self.total - sum(rows.values()) + sum(rows[value] for value in values)
            for done, value in enumerate(sorted(values, key=lambda value: -rows[value])):
                share = max(-(-left // (len(values) - done)), rows[value])
                needs[value], left = share - rows[value], left - share
        return {value: needs[value] for value in values if needs[value] > 0}
