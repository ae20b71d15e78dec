"""Word lists as teachers keep them: text, CSV or xlsx, with numbers, bullets, a header, notes or further columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from wordpin.console import say
from wordpin.corpus.records import HEADER_SEARCH_LINES, header_score, numbered, places_of
from wordpin.corpus.workbooks import sheets_of
from wordpin.errors import UserError
from wordpin.lines import decoded_lines
from wordpin.text.spelling import fold

MAX_ROWS = 500_000
HEADINGS = re.compile(r"(?:head|key|target |english )?words?(?: ?list)?|vocab(?:ulary)?(?: list)?|terms|lemmas?")
TITLE = re.compile(r"(?i)(?:week|unit|lesson|chapter|list|part|module) \d+\b.*|.*_{3,}.*")
MARKER = re.compile(
    r"(?:\d{1,5}[.):]\s*(?=[^\W\d])|\(\w{1,5}\)\s*|(?:[a-zA-Z]\)|[a-z]\.|[ivx]{2,5}[.)])\s+(?=\w)"
    r"|[•⁃‣▪◦●·☐➢➤►✓\uf0a7\uf0b7]\s*|[*+–—-]\s*(?=[^\W\d]))"
)
BETWEEN_WORDS = re.compile(r"\s*;\s*|,\s+|(?<!\d),|\s+(?=\d{1,3}[.)] )")
BARE_NUMBER = re.compile(r"(\d{1,5})[.)]?(?:\s+|$)")
# A note in brackets, a pronunciation, or a dictionary's part of speech and level.
NOTE = re.compile(
    r"(?:\s+|(?<=\w)(?=\())(?:\([^()]*\)|\[[^][]*\]|/[^/\s][^/]*/|(?:n|v|adj|adv|prep|pron|conj|det)\.|[ABC][12]\b),?(?=\s|$)"
)
PARTS = {  # as notes spell them. A pin cannot ask for those that have None
    **dict.fromkeys(["n", "noun"], "noun"),
    **dict.fromkeys(["v", "vb", "vt", "vi", "verb"], "verb"),
    **dict.fromkeys(["adj", "adjective"], "adjective"),
    **dict.fromkeys(["adv", "adverb"], "adverb"),
    **dict.fromkeys(["prep", "preposition", "pron", "pronoun", "conj", "conjunction", "det", "determiner"]),
}
GRAMMAR_NOTE = re.compile(rf"{'|'.join(PARTS)}|and|or|[abc][12]|[cuti]|pl|plural|phr|phrasal|(?:un)?countable")
SPELLINGS = re.compile(r"(?<=[^\W\d]|\.) ?/ ?(?=[^\W\d])")
GLOSS_MARK = re.compile(r"\s+[-–—=→]+\s+|\s*=\s*|:\s+")
GLOSS = re.compile(rf"{GLOSS_MARK.pattern}|(?<=[^\d.)\s])\s{{2,}}(?![(\[/\s])")
TYPED_COLUMNS = 3  # at most
TABLE_SHARE = 0.6  # of the lines have the same cells


class Entry(NamedTuple):
    line: int
    text: str  # other spellings stand between |
    part_of_speech: str | None = None  # if its notes name exactly one


class Choice(NamedTuple):
    """Which cells of a table are the list."""

    flag: str  # such as "--allow", for messages
    column: str | None = None
    where: Sequence[str] = ()  # each as COLUMN=VALUE,VALUE
    has_header: bool = False  # although the columns go by number


@dataclass(frozen=True)
class WordList:
    name: str
    rows: list[tuple[int, list[str]]]  # those that are not blank, each with its line

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        if content.startswith(b"PK\x03\x04"):
            rows = _workbook_rows(name, content)
        elif len(lines := decoded_lines(name, content)) > MAX_ROWS:
            raise UserError(f"{name} has more than {MAX_ROWS:,} lines, which is the limit for a word list.")
        else:
            rows = _text_rows([(number, line) for number, line in lines if not line.startswith(("# ", "##", "sep="))])
        rows = [(number, cells) for number, cells in rows if any(cells)]
        used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
        # A column that only counts the rows is no part of the list.
        if len(used) == 2 and all(BARE_NUMBER.fullmatch(cells[used[0]]) for _, cells in rows[1:]):
            used = used[1:]
        return cls(name, [(n, cells[used[0] :][:1]) for n, cells in rows] if len(used) == 1 else rows)

    @property
    def is_table(self) -> bool:
        return any(len(cells) > 1 for _, cells in self.rows)

    def header(self, columns: Sequence[str] = ()) -> int:
        """The place of the row that names the columns, if any does; a title may stand above it."""
        return max(range(len(self.rows))[:HEADER_SEARCH_LINES], key=lambda at: header_score(self.rows[at][1], columns))

    def entries(self, choice: Choice) -> list[Entry]:
        cells = self._chosen(choice) if self.is_table else [(number, "".join(cells)) for number, cells in self.rows]
        first = fold(cells[0][1]) if len(cells) > 1 else ""
        if (HEADINGS.fullmatch(first) and cells[0][1] != "word") or (self.is_table and first in ("word", "english")):
            say(f"{self.name}: {cells.pop(0)[1]!r} is taken for the list's heading.")
        elif len(cells) > 1 and fold(cells[0][1]) == fold(choice.column or ""):
            del cells[0]
        counts = [int(found[1]) for _, cell in cells if (found := BARE_NUMBER.match(cell))]
        is_counted = len(counts) > max(1, len(cells) / 2) and counts == sorted(set(counts))
        listed = ((number, item) for number, cell in cells for item in _listed_in(cell, self.is_table))
        entries = (Entry(number, _word_in(item, is_counted), _part_in(item)) for number, item in listed)
        return [entry for entry in entries if entry.text]

    def _chosen(self, choice: Choice) -> list[tuple[int, str]]:
        tests = [_test_of(each, choice.flag) for each in choice.where]
        columns = [choice.column or "", *(column for column, _ in tests)]
        header = self.rows[at := self.header(columns)][1]
        if not choice.column:
            raise UserError(
                f"{self.name} is a table, with the columns {numbered(header)}. Pick one with {choice.flag}-column. "
                "If all are words for the list, put one on each line."
            )
        place, *tested = places_of(self.name, header, columns)
        is_named = choice.has_header or not all(column.isdecimal() for column in columns)
        if not is_named:
            say(f"{self.name}: its first row is taken for words too. If it is a header, pick the column by its name.")
        rows = [
            (n, [*cells, *[""] * len(header)])
            for n, cells in self.rows[at + is_named :]
            if cells != header or not is_named
        ]
        for other, (column, values) in zip(tested, tests, strict=True):
            found = Counter(fold(cells[other]) for _, cells in rows)
            if missing := values - found.keys():
                has = ", ".join(sorted(value for value, _ in found.most_common(20) if value))
                raise UserError(f"{self.name}: no row has {min(missing)!r} for {column}. It has: {has}.")
        kept = (
            row for row in rows if all(fold(row[1][o]) in values for o, (_, values) in zip(tested, tests, strict=True))
        )
        return [(number, cells[place]) for number, cells in kept]


def _test_of(text: str, flag: str) -> tuple[str, set[str]]:
    column, _, values = text.partition("=")
    if not column.strip() or not values.strip(", "):
        raise UserError(f"{flag}-where takes COLUMN=VALUE,VALUE, such as CEFR=A1,A2, not {text!r}.")
    return column, {fold(value) for value in values.split(",") if value.strip()}


def _word_in(cell: str, is_counted: bool) -> str:
    if _is_json(cell):
        return cell
    if marker := MARKER.match(cell) or (is_counted and BARE_NUMBER.match(cell)):
        cell = cell[marker.end() :]
    if (len(cell) > 1 and cell.endswith(":")) or TITLE.fullmatch(cell[:1000]):  # a section's heading
        return ""
    return _spellings(NOTE.sub("", cell).strip()) if len(cell) < 1000 else cell


def _part_in(cell: str) -> str | None:
    """As in "book (v.)", "book v." or "book [verb]". A remark, such as "(not a verb)", names none."""
    if _is_json(cell) or len(cell) >= 1000:
        return None
    notes = (re.findall(r"[^\W\d]+\d?", note.lower()) for note in NOTE.findall(cell))
    named = [word for words in notes if all(map(GRAMMAR_NOTE.fullmatch, words)) for word in words if word in PARTS]
    parts = {PARTS[word] for word in named}
    return parts.pop() if len(parts) == 1 else None


def _spellings(text: str) -> str:
    """ "turn on/off" is two phrases, and so is "bank card/credit card"."""
    first, *others = SPELLINGS.split(text)
    if len(others) != 1 or (" " in first) == (" " in others[0]):
        return "|".join([first, *others])
    before, _, one = first.rpartition(" ")
    other, _, after = others[0].partition(" ")
    if other.replace("-", "") == first.replace(" ", "") or one.replace("-", "") == others[0].replace(" ", ""):
        return f"{first}|{others[0]}"  # "web site/website"
    return "|".join(f"{before} {word} {after}".strip() for word in (one, other))


def _listed_in(cell: str, is_in_table: bool) -> list[str]:
    """A line may hold several words. A comma stays in a phrase of which some part has several words."""
    if is_in_table or _is_json(cell):
        return [cell]
    parts = [part for part in BETWEEN_WORDS.split(cell) if part]
    is_list = len(parts) > 2 or (len(parts) == 2 and not any(" " in MARKER.sub("", part, 1) for part in parts))
    return parts if is_list and not re.search(r"[.!?]$|@|\(", cell) else [cell]


def _is_json(line: str) -> bool:
    return line.startswith(("{", "["))


def _text_rows(lines: list[tuple[int, str]]) -> list[tuple[int, list[str]]]:
    sample = [line[:1000] for _, line in lines[:200]]
    if not any(map(_is_json, sample)):
        for delimiter in "\t;,":
            # A program puts no space after its commas, and nobody types a table of many columns.
            is_typed_list = all(line.count(f"{delimiter} ") >= TYPED_COLUMNS for line in sample[:-1] or sample)
            rows = [cells for _, cells in _table_rows(list(enumerate(sample)), delimiter)]
            if not is_typed_list and _is_regular(rows, delimiter == "\t"):
                return _table_rows(lines, delimiter)
        # Even one translation must not become part of its word. Mere spaces may part the words of a list.
        is_glossed = any(GLOSS_MARK.search(_unmarked(line)) and not TITLE.fullmatch(line) for line in sample)
        if is_glossed or _is_regular(list(map(_glossed, sample)), True):
            return [(number, _glossed(line)) for number, line in lines]
    if (
        len(lines) == 1
        and not _is_json(sample[0])
        and HEADINGS.fullmatch(fold(re.split("[,;]", sample[0])[0]))
        and "," in sample[0]
    ):
        return []  # a table's header, and no rows
    return [(number, [_lone_cell(line)]) for number, line in lines]


def _is_regular(rows: list[list[str]], may_be_ragged: bool) -> bool:
    """Words between commas, so many to a line as fit, are a list and no table."""
    sizes = Counter(len(cells) for cells in rows if sum(map(bool, cells)) > 1)
    count = sizes.total() if may_be_ragged else max(sizes.values(), default=0)
    return count > 1 and count >= TABLE_SHARE * len(rows) and (may_be_ragged or count >= 0.8 * sizes.total())


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))]


def _table_rows(lines: list[tuple[int, str]], delimiter: str) -> list[tuple[int, list[str]]]:
    """A quoted cell may hold a line break. Where quotes do not pair up, they are text, and each line is a row."""
    reader = csv.reader((f"{line} " for _, line in lines), delimiter=delimiter, skipinitialspace=True)
    if sum(line.count('"') for _, line in lines) % 2:
        return [(number, _cells(line, delimiter)) for number, line in lines]
    try:
        return [(lines[reader.line_num - 1][0], [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UserError(f"Line {lines[reader.line_num - 1][0]} of the list cannot be read ({error}).") from error


def _glossed(line: str) -> list[str]:
    """As in "apple - pomme"."""
    return GLOSS.split(_unmarked(line), 1)


def _unmarked(line: str) -> str:
    return line[marker.end() if (marker := MARKER.match(line)) else 0 :][:1000].strip()


def _lone_cell(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet adds to a list."""
    word = line.strip(",; \t") if len(line) > 1 else line
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word


def _workbook_rows(name: str, content: bytes) -> list[tuple[int, list[str]]]:
    """Of the first sheet that has any."""
    sheets = list(sheets_of(name, io.BytesIO(content)))
    for title, rows in sheets:
        cells = [
            (n, ["" if c is None else str(c).strip() for c in row])
            for n, row in zip(range(1, MAX_ROWS + 2), rows, strict=False)
        ]
        if len(cells) > MAX_ROWS:
            raise UserError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit for a word list.")
        if any(any(row) for _, row in cells):
            if len(sheets) > 1:
                say(f"{name}: only the sheet {title!r} is read.")
            return cells
    return []
