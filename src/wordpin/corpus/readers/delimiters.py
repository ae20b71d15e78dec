"""Decides whether lines of text form a table, and which delimiter separates their cells.

`csv.Sniffer` finds a delimiter in ordinary prose too, so the main test here counts the cells of each row.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

DELIMITERS = ",;\t|"
TABLE_SHARE = 0.9  # In a corpus, at least this share of a table's rows have the same number of cells.
SAME_WIDTH_SHARE = 0.8  # Among the rows that have several cells, at least this share must have the same number.
NUMBER_AND_TEXT = re.compile(r'\d+,(?:[^\W\d]| ?")')


def forms_table(widths: Sequence[int], share: float, min_rows: int, *, may_be_ragged: bool) -> bool:
    """Returns whether rows with these numbers of cells form a table. Corpora and word lists both use this test.

    At least `share` of the rows, and at least `min_rows`, must have several cells. Unless the table `may_be_ragged`,
    those rows must also have the same number of cells.
    """
    counts = Counter(width for width in widths if width > 1)
    regular = counts.total() if may_be_ragged else max(counts.values(), default=0)
    return regular >= max(min_rows, share * len(widths), SAME_WIDTH_SHARE * counts.total())


def delimiter_of(top: list[str], min_rows: int = 1, usual: str = "\t") -> str | None:
    """Returns the delimiter of a corpus file's first lines, or None if they are not a table.

    A tab is tried first, and then `usual`. Prose has no tabs at all, so a table with tabs may be ragged.
    """
    lines = [line[:100_000].lstrip("\t") for line in top if line.strip()]
    quotings: list[Any] = [csv.QUOTE_NONE, csv.QUOTE_MINIMAL]
    needed_rows = max(min_rows, min(len(lines), 2))
    for delimiter, quoting in itertools.product(dict.fromkeys(f"\t{usual}|;,"), quotings):
        rows = list(csv.reader(lines, delimiter=delimiter, quoting=quoting))
        # Prose has a space after its commas and semicolons.
        is_prose = delimiter in ",;" and sum(row[-1].startswith(" ") for row in rows if row) >= len(rows) / 2
        if not is_prose and forms_table(
            list(map(len, rows)), TABLE_SHARE, needed_rows, may_be_ragged=delimiter == "\t"
        ):
            return delimiter
    # Rows such as `0,We waited, and waited.` are ragged, because their text is not quoted.
    numbered_rows = sum(bool(NUMBER_AND_TEXT.match(line)) for line in lines[1:])
    return "," if numbered_rows >= max(TABLE_SHARE * (len(lines) - 1), min_rows, 2) else None


def delimiter_of_header(line: str, usual: str) -> str:
    """Returns the delimiter of a single line that may be a header, or `usual` if it has none."""
    try:
        # The sniffer takes quadratic time, and a header is short.
        sniffed = csv.Sniffer().sniff(line[:2000], DELIMITERS).delimiter
    except csv.Error:
        return usual  # The line has a single column.
    return sniffed if sniffed in DELIMITERS else usual
