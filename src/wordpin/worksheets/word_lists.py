"""Turns a word list's rows into entries, leaving out its numbers, bullets, titles, header and other columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from wordpin.corpus.readers.records import HEADER_SEARCH_LINES, header_score, numbered, places_of
from wordpin.errors import UserError
from wordpin.text.capitals import have_own_capitals, is_name, with_capitals, without_capitals
from wordpin.text.forms import forms_of
from wordpin.text.spelling import fold
from wordpin.worksheets.glosses import glosses_of
from wordpin.worksheets.list_files import LONGEST, TITLE, Rows, is_json, rows_by_sheet, split_outside_brackets, unmarked
from wordpin.worksheets.list_markup import DRAWN_RULE
from wordpin.worksheets.notation import (
    GRAMMAR_WORD,
    LEVEL,
    PART,
    POSITION,
    Reading,
    are_forms_of_a_verb,
    listed_reading,
    reading_of,
    without_notes,
)
from wordpin.worksheets.note_names import former_pin

ENGLISH = "english|anglais|englisch|inglés|ingles|inglês|inglese|engels|engelska|angielski|английский|英語|英语|영어"
HEADINGS = re.compile(
    rf"(?:head|key|target |english )?words?(?: ?list)?|vocab(?:ulary)?(?: list)?|terms|lemmas?|base form|{ENGLISH}"
)
OTHER_HEADINGS = re.compile(
    "translation|meaning|definition|french|german|spanish|level|cefr|pos|part of speech|past(?: simple)?"
)
BETWEEN_WORDS = re.compile(rf"[;；，、≠]|(?:,\s+|(?<!\d),(?!\s))(?!\s|(?:{PART}))|\s(?=\d{{1,3}}[.)] )")
BARE_NUMBER = re.compile(r"(?:#(?=\d+ ))?(\d{1,5})[.)]?(?:\s+|$)")
RULE = re.compile(r"[-–—_*=~`]{3,}")  # This matches a line that is drawn between the parts of a list.
SENTENCE = re.compile(r"[A-Z]\S*(?: \S+){3,}(?<!\.)(?<!sb)(?<!sth)[.!?]")
MAX_COLUMNS = 50  # A table is read to this many columns, unless its header has more.
LAST_LEVEL = re.compile(rf"(?<!\s)\s+{LEVEL}$")


def place_of(sheet: str, line: int) -> str:
    return f"sheet {sheet!r}, line {line}" if sheet else f"line {line}"


class Entry(NamedTuple):
    line: int
    typed: str  # This is the entry as it was typed, without its number or bullet.
    reading: Reading
    hint: str = ""  # The hint is usually a translation.
    sheet: str = ""  # This is the sheet's title, if the workbook has several.

    @property
    def place(self) -> str:
        return place_of(self.sheet, self.line)

    @property
    def name(self) -> str:
        """Anki's note ids are made from this name."""
        return POSITION.sub("", former_pin(self.typed)).replace("|", "/")

    @property
    def text(self) -> str:
        """This is the entry for a list of words to allow or to ban: it has no gaps, and | between its choices."""
        return " ".join(self.reading.pins)

    @property
    def request(self) -> dict[str, Any]:
        _, pins, gaps, part, doubt, meaning = self.reading
        if doubt:
            raise UserError(doubt)
        word = POSITION.sub("", pins[0])
        sense = {"meaning": {word: meaning}} if meaning else {}
        return {"words": list(pins), "gaps": list(gaps) or None, "pos": part and {word: part}, **sense}


class Listing(NamedTuple):
    entries: list[Entry]
    left_out: list[tuple[int, str]]  # Each line that was left out is given with its text.


class ColumnChoice(NamedTuple):
    """Says which cells of a table hold the word list."""

    flag: str  # Messages name this flag, such as "--allow".
    column: str | None = None
    where: Sequence[str] = ()  # Each filter has the form COLUMN=VALUE,VALUE.
    # This matters only if columns are chosen by number. With None, the first row's words decide.
    has_header: bool | None = None

    @property
    def filters(self) -> list[tuple[str, set[str]]]:
        """These are the parsed filters of `where`: each column, with the values that a row may have in it."""
        return [_parse_filter(each, self.flag) for each in self.where]


class Body(NamedTuple):
    above: Rows  # These rows are the header and any title above it.
    rows: Rows
    header: list[str]
    width: int
    place: int  # This is the index of the column of words.
    filtered: list[int]  # These are the indices of the columns that filter the rows.


class Cell(NamedTuple):
    line: int
    text: str
    hint: str = ""


@dataclass(frozen=True)
class Sheet:
    """Holds a text file, or one sheet of a workbook. Each sheet has its own header and columns."""

    file: str
    title: str  # The title is empty unless the file has several sheets.
    rows: Rows

    @classmethod
    def of(cls, file: str, title: str, rows: Rows, wants_column: bool) -> Self:
        """Makes a sheet from a file's rows.

        A table that is really a list is reduced to one column: one with a single column of words, or with a verb's
        forms in each row.
        """
        rows = [(number, cells) for number, cells in rows if any(cells)]
        used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell})
        # A column that only counts the rows is no part of the list.
        is_counted = len(used) == 2 and all(BARE_NUMBER.fullmatch(cells[used[0]]) for _, cells in rows[1:] or rows)
        if wants_column and used[-1:] > [0]:
            return cls(file, title, rows)
        if is_counted or len(used) == 1:
            return cls(file, title, [(number, cells[used[-1] :][:1]) for number, cells in rows])
        wide = [cells for _, cells in rows[:200] if len(cells) > 1]
        if len(used) > 2 and 2 * sum(map(are_forms_of_a_verb, wide)) >= len(wide) > 0:
            return cls(file, title, [(number, [_forms_line(cells)]) for number, cells in rows])
        return cls(file, title, rows)

    @property
    def name(self) -> str:
        return f"{self.file}, sheet {self.title!r}" if self.title else self.file

    @cached_property
    def is_table(self) -> bool:
        return any(len(cells) > 1 for _, cells in self.rows)

    def header(self, columns: Sequence[str] = ()) -> int:
        """Returns the index of the row that is most likely the header, since a title may come before it."""
        return max(range(len(self.rows))[:HEADER_SEARCH_LINES], key=lambda at: header_score(self.rows[at][1], columns))

    @property
    def has_header(self) -> bool:
        """Says whether the likeliest header row names columns.

        Only whole cells are compared, since "password" and "terminer" are ordinary words.
        """
        cells = list(map(fold, self.rows[at := self.header()][1]))
        # A cell that the next row repeats, such as the name of an Anki deck, is not a heading.
        below = [fold(cell) for _, own in self.rows[at + 1 : at + 2] for cell in own]
        names = any(HEADINGS.fullmatch(cell) and cell not in below for cell in cells)
        is_marked = below == [DRAWN_RULE] or cells[:2] == ["front", "back"]
        return names or is_marked or any(map(OTHER_HEADINGS.fullmatch, cells[1:]))

    def listing(self, choice: ColumnChoice, for_pins: bool) -> Listing:
        """Returns the sheet's entries, and the lines that were left out.

        With `for_pins`, capitals are corrected and the whole notation is parsed, which a list to allow or to ban does
        not need.
        """
        cells, left_out = self._table_cells(choice) if self.is_table else self._list_cells(choice)
        counts = [int(found[1]) for cell in cells if (found := BARE_NUMBER.match(cell.text))]
        is_counted = len(counts) > max(1, len(cells) / 2) and counts == sorted(set(counts))
        items = list[Cell]()
        for cell in cells:
            number = BARE_NUMBER.match(cell.text) if is_counted else None
            text = cell.text[number.end() :] if number else cell.text
            # If the numbering skips some numbers, this one may have been a part of the phrase, so it is reported.
            if number and counts[-1] - counts[0] >= len(counts):
                left_out.append((cell.line, number[1]))
            is_example = for_pins and items and not self.is_table and _is_example(unmarked(text), items[-1].text)
            if is_example or _is_section(unmarked(text)):
                left_out.append((cell.line, cell.text))
            elif text:
                parts = [text] if self.is_table else _listed_in(text)
                items += [cell._replace(text=own) for part in parts if (own := unmarked(part))]
        # "Vitamin B1" is a phrase, unless most entries of the list end in a level.
        has_levels = sum(bool(LAST_LEVEL.search(item.text)) for item in items) > max(1, len(items) / 2)
        corrected = _capitals_for([item.text for item in items]) if for_pins else [None] * len(items)
        entries = [_entry(item, has_levels, cased) for item, cased in zip(items, corrected, strict=True)]
        if for_pins:
            glosses = glosses_of(["" if each.reading.pins == (each.typed,) else each.typed for each in entries])
            readings = (each.reading._replace(meaning=gloss) for each, gloss in zip(entries, glosses, strict=True))
            entries = [each._replace(reading=reading) for each, reading in zip(entries, readings, strict=True)]
        return Listing(
            [each._replace(sheet=self.title) for each in entries] if self.title else entries, sorted(left_out)
        )

    def _list_cells(self, choice: ColumnChoice) -> tuple[list[Cell], list[tuple[int, str]]]:
        """Returns the cells of a sheet of one column, and its heading, if any, as a line that is left out."""
        cells = [Cell(number, "".join(own)) for number, own in self.rows]
        first = fold(cells[0].text) if cells else ""
        is_named = first == fold(choice.column or "")
        is_word = bool(cells) and (cells[0].text == "word" or all(is_name(cell.text) for cell in cells[:3]))
        is_heading = is_named or (HEADINGS.fullmatch(first) and not is_word)
        is_bare_header = len(cells) == 1 and "," in first and HEADINGS.fullmatch(re.split("[,;]", first)[0])
        is_alone = len(cells) < 2 and not self.title  # Among several sheets, one may have only its heading.
        return (cells[1:], [cells[0][:2]]) if (is_heading and not is_alone) or is_bare_header else (cells, [])

    def body(self, choice: ColumnChoice) -> Body:
        """Returns the rows of a table below its header, with the indices of the chosen columns."""
        columns = [*filter(None, [choice.column]), *(column for column, _ in choice.filters)]
        header = self.rows[at := self.header(columns)][1]
        if not choice.column:
            raise UserError(
                f"{self.name} is a table, with the columns {numbered(header)}. Pick one with {choice.flag}-column. "
                "If all are words for the list, put one on each line."
            )
        width = min(max(len(cells) for _, cells in self.rows), max(len(header), MAX_COLUMNS))
        place, *filtered = places_of(self.name, [*header, *[""] * (width - len(header))], columns)
        has_header = self.has_header if choice.has_header is None else choice.has_header
        first = at + 1 if has_header or not all(column.isdecimal() for column in columns) else 0
        rows = [(n, [*cells, *[""] * width]) for n, cells in self.rows[first:] if cells != header or not first]
        return Body(self.rows[:first], rows, header, width, place, filtered)

    def _table_cells(self, choice: ColumnChoice) -> tuple[list[Cell], list[tuple[int, str]]]:
        """Returns the chosen column's cells in the rows that pass the filters, and the lines that are left out."""
        above, rows, _, width, place, filtered = self.body(choice)
        for other, (_, values) in zip(filtered, choice.filters, strict=True):
            rows = [(number, cells) for number, cells in rows if fold(cells[other]) in values]
        hints = next((other for other in range(width) if other != place and _holds_hints(rows, place, other)), None)
        left_out = [*above, *((number, cells) for number, cells in rows if not cells[place])]
        cells = [Cell(number, own[place], "" if hints is None else own[hints]) for number, own in rows]
        return cells, [(number, ", ".join(filter(None, own))) for number, own in left_out]


@dataclass(frozen=True)
class WordList:
    """Holds all the sheets of a file. Until a column is chosen, its first table represents the others."""

    name: str
    sheets: list[Sheet]

    @classmethod
    def of(cls, name: str, content: bytes, wants_column: bool = False) -> Self:
        found = rows_by_sheet(name, content, wants_column)
        return cls(name, [Sheet.of(name, title, rows, wants_column) for title, rows in found.items()])

    @property
    def is_table(self) -> bool:
        return self._first.is_table

    @property
    def rows(self) -> Rows:
        return self._first.rows

    @property
    def has_header(self) -> bool:
        return self._first.has_header

    def header(self) -> int:
        return self._first.header()

    def listings(self, choice: ColumnChoice, for_pins: bool = False) -> dict[str, Listing]:
        """Returns the listing of each sheet, by its title.

        Ambiguous entries are included, and their `request` raises a UserError.
        """
        if self.is_table:
            self._check_tables(choice)
        elif choice.column not in (None, "1"):
            tops = [fold("".join(cells)) for sheet in self.sheets for _, cells in sheet.rows[:1]]
            if tops and fold(choice.column or "") not in tops:
                raise UserError(f"{self.name} has one column, so it has none that is {choice.column!r}.")
        return {sheet.title: sheet.listing(choice, for_pins) for sheet in self.sheets}

    def listing(self, choice: ColumnChoice, for_pins: bool = False) -> Listing:
        """Returns one listing for all the sheets together. An ambiguous entry is left out, with the reason."""
        whole = Listing([], [])
        for title, (entries, left_out) in self.listings(choice, for_pins).items():
            unclear = [(each.line, f"{each.typed} ({each.reading.doubt})") for each in entries if each.reading.doubt]
            whole.entries.extend(each for each in entries if not each.reading.doubt)
            whole.left_out.extend(
                (line, f"{text} (sheet {title})" if title else text) for line, text in sorted(left_out + unclear)
            )
        return whole

    @property
    def _first(self) -> Sheet:
        return next((sheet for sheet in self.sheets if sheet.is_table), self.sheets[0])

    def _check_tables(self, choice: ColumnChoice) -> None:
        """Refuses a choice that does not mean the same in every sheet, or that names a value which no sheet has."""
        tables = [(sheet, sheet.body(choice)) for sheet in self.sheets if sheet.is_table]
        if choice.where and (plain := next((sheet for sheet in self.sheets if not sheet.is_table), None)):
            raise UserError(
                f"{plain.name} has one column, so {choice.flag}-where cannot choose among its rows. "
                "Give it the same columns as the other sheets, or move it to another file."
            )
        for sheet, body in tables[1:]:
            if _column_has_moved(tables[0][1], body):
                raise UserError(
                    f"{sheet.name} has the columns {numbered(body.header)}, and the sheet {tables[0][0].title!r} has "
                    f"{numbered(tables[0][1].header)}. Pick columns by their names, or give the sheets the same order."
                )
        for at, (column, values) in enumerate(choice.filters):
            found = Counter(fold(cells[body.filtered[at]]) for _, body in tables for _, cells in body.rows)
            if missing := values - found.keys():
                has = ", ".join(sorted(value for value, _ in found.most_common(20) if value))
                raise UserError(f"{self.name}: no row has {min(missing)!r} for {column}. It has: {has}.")


def _column_has_moved(first: Body, other: Body) -> bool:
    """Returns whether a column that was picked by its number has another number in the other table."""
    names, others = (
        ["word" if HEADINGS.fullmatch(fold(cell)) else fold(cell) for cell in body.header] + [""] * body.width
        for body in (first, other)
    )
    pairs = zip([first.place, *first.filtered], [other.place, *other.filtered], strict=True)
    return any(
        name != other_name and ((name and name in others) or (other_name and other_name in names))
        for name, other_name in ((names[place], others[other_place]) for place, other_place in pairs)
    )


def _forms_line(cells: list[str]) -> str:
    """Joins a row of a table of verb forms into one line.

    A row of several cells that are not a verb's forms, such as the header, gets a final colon, so that it is left out
    as a section title.
    """
    return ", ".join(cells) + ("" if len(cells) == 1 or are_forms_of_a_verb(cells) else ":")


def _parse_filter(text: str, flag: str) -> tuple[str, set[str]]:
    column, _, values = text.partition("=")
    if not column.strip() or not values.strip(", "):
        raise UserError(f"{flag}-where takes COLUMN=VALUE,VALUE, such as CEFR=A1,A2, not {text!r}.")
    return column, {fold(value) for value in values.split(",") if value.strip()}


def _holds_hints(rows: Rows, words: int, column: int) -> bool:
    """Returns whether a column can serve as hints, because many rows have a text of their own in it.

    Translations qualify. Levels and pronunciations do not, and nor do examples, which would give the word away.
    """
    texts = {
        cells[column]
        for _, cells in rows[:200]
        if re.match(r"[^\W\d]|[(¿¡]", cells[column])
        and not GRAMMAR_WORD.fullmatch(fold(cells[column]).strip("."))
        and not (" " in cells[column] and fold(cells[words]) in fold(cells[column]))
    }
    return len(texts) > len(rows[:200]) / 3


def _is_section(text: str) -> bool:
    is_heading = (len(text) > 1 and text.endswith(":")) or TITLE.fullmatch(text[:LONGEST])
    return not is_json(text) and bool(is_heading or RULE.fullmatch(text))


def _is_example(text: str, entry_above: str) -> bool:
    """Returns whether the text is a whole sentence that uses the entry above it."""
    if not SENTENCE.fullmatch(text[:LONGEST]):
        return False
    used, words = set(re.findall(r"[\w'-]+", text.lower())), without_notes(entry_above[:LONGEST])[0].lower().split()
    return all(used & forms_of(word) for word in (words[1:] if words[0] == "to" and words[1:] else words))


def _listed_in(cell: str) -> list[str]:
    """Splits a line that lists several words. It keeps a phrase with a comma whole, such as "well, maybe not"."""
    if is_json(cell):
        return [cell]
    parts = [part.strip() for part in split_outside_brackets(BETWEEN_WORDS, cell) if re.search(r"\w", part)]
    if len(parts) < 2 or re.search(r"[.!?]$|@", cell):
        return [cell]
    words = [without_notes(unmarked(part[:LONGEST]))[0] for part in parts]
    is_list = len(words) > 2 or all(part.endswith(")") for part in parts) or not any(" " in word for word in words)
    return parts if is_list and not are_forms_of_a_verb(words) else [cell]


def _capitals_for(texts: list[str]) -> list[Callable[[str], str]]:
    """Returns, for each entry, a function that corrects its capitals.

    A capital is no sign of a name if most entries have one, or if it is on the first entry, where an editor may have
    put it.
    """
    if len(texts) > 2 and have_own_capitals(texts[:200]):
        return [with_capitals] * len(texts)
    is_usual = 2 * sum(text[:1].isupper() for text in texts) > len(texts)
    phrases = [own for text in texts[:200] if " " in (own := without_notes(text[:LONGEST])[0])]
    is_title_case = all(map(str.isupper, texts)) or (len(phrases) > 1 and all(map(str.istitle, phrases)))

    def corrected(text: str) -> str:
        return with_capitals(without_capitals(text, is_title_case and len(texts) > 1, is_usual and len(texts) > 1))

    return [corrected if is_usual or not at else with_capitals for at in range(len(texts))]


def _entry(cell: Cell, has_levels: bool, cased: Callable[[str], str] | None) -> Entry:
    """Parses one cell. `cased` corrects the capitals of a pin, and is None for an entry to allow or to ban."""
    if is_json(cell.text) or len(cell.text) >= LONGEST:
        return Entry(cell.line, cell.text, Reading(cell.text, (cell.text,)))
    text, part = without_notes(LAST_LEVEL.sub("", cell.text) if has_levels else cell.text)
    forms = [form for form in re.split(r"(?<!^to)[\s,()-]+", cell.text) if form]
    if are_forms_of_a_verb(forms):
        text, part = "/".join(dict.fromkeys(form.lower().removeprefix("to ") for form in forms)), "verb"
    return Entry(cell.line, cell.text, reading_of(text, part, cased) if cased else listed_reading(text), cell.hint)
