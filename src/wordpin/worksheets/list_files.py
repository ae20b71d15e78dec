"""Reads a word list's file as rows of cells. It may be text, Markdown, CSV, xlsx, or an export of Anki or Kindle."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress

from wordpin.corpus.readers.delimiters import forms_table
from wordpin.corpus.readers.workbooks import sheets_of
from wordpin.errors import UserError
from wordpin.lines import decoded_lines
from wordpin.worksheets.list_markup import markdown_headers, markdown_rows, unformatted, without_html
from wordpin.worksheets.notation import BRACKETED, PICTURES

MAX_ROWS, LONGEST = 500_000, 1000  # A cell of more than LONGEST characters is not parsed. Its request refuses it later.
TITLE = re.compile(r"(?i)(?:week|unit|lesson|chapter|list|part|module) \d+\b.*|.*_{3,}.*")
PICTURE = rf"[{PICTURES}]+\s*(?=[\w(])"
BEFORE_WORD = rf"\s*(?:(?=[^\W\d])|{PICTURE})"
MARKER = re.compile(
    rf"\d{{1,5}}[.):]{BEFORE_WORD}|\((?!(?:to|be|a|an|the)\))\w{{1,5}}\)\s*"
    r"|(?:[a-zA-Z]\)|[a-z]\.|[ivx]{2,5}[.)])\s+(?=\w)"
    rf"|{PICTURE}|[•⁃‣▪◦●·☐☑➢➤►✓\uf0a7\uf0b7]\s*(?:{PICTURE})?|[*+-] \[[ xX]\] |[*+–—-]{BEFORE_WORD}"
)
OTHER_SCRIPT = r"[\u0370-\u1dff\u3040-\ud7ff]"  # These are the scripts from Greek to Korean.
EAST_ASIAN = r"[\u3040-\ud7ff]"  # These scripts follow "n." without a space.
# This matches what separates a word from its translation (its gloss). GLOSS also accepts a run of spaces.
GLOSS_MARK = re.compile(
    rf"\s+[-–—=→>•·]+\s+|\s*[=：\t]\s*|(?<=\w)(?::\s+|-\s+|[–—](?=\w))"
    rf"|(?:(?<=[a-z)\]])|(?<=[a-z]\.))[\s，]+(?={OTHER_SCRIPT})|(?<=[a-z]\.)(?={EAST_ASIAN})"
)
GLOSS = re.compile(rf"{GLOSS_MARK.pattern}|(?<=[^\d.)\s])\s{{2,}}(?![(\[/\s.…])")
KINDLE_RULE = "=========="  # This line follows each highlight in Kindle's export.
COMMENT = re.compile(r"# |##|sep=|#[a-z ]+:")  # Lines such as "#html:true" are the settings of Anki's export.
# This matches words with notes, whose commas are not delimiters: "cat (n), dog (n)" once masked, or "act v. A2, n. B1".
NOTED_WORDS = re.compile(r"[^,()]+\(x+\), [^,()]+\(x+\)|[^,]+ [a-z]{1,4}\.(?: [ABC][12])?(?:, [a-z]{1,4}\.|$)")
HEADER = re.compile(r"(?i)(?:head)?word, ")
TYPED_COLUMNS = 3  # A table that is typed by hand has at most this many columns.
TABLE_SHARE = 0.6  # In a word list, at least this share of a table's lines have the same number of cells.
AS_TEXT = 'Save it as "Plain Text", with the encoding UTF-8, or paste its words.'
AS_TABLE = 'Save it as "Excel Workbook (.xlsx)" or "CSV UTF-8".'
# These kinds of file are refused with advice. Each is known by its first bytes, or by the name of a file in its zip.
OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": f"an older Excel or Word file (.xls or .doc). {AS_TABLE} From Word: {AS_TEXT}",
    b"%PDF": "a PDF. Copy its words into a text file, or paste them.",
    b"{\\rtf": f"rich text. {AS_TEXT}",
    "word/document.xml": f"a Word document. {AS_TEXT}",
    "content.xml": f"an OpenDocument file. {AS_TABLE} From Writer: {AS_TEXT}",
    "Index/Document.iwa": "a file of Numbers or Pages. Export it as Excel, CSV or plain text.",
}

Rows = list[tuple[int, list[str]]]  # Each row that is not blank is given as its line number and its cells.


def rows_by_sheet(name: str, content: bytes, wants_column: bool) -> dict[str, Rows]:
    """Returns the rows of each sheet that has any, by its title. A lone sheet, such as a text file, has no title.

    `wants_column` says that the user has chosen a column. Lines that could be a table or a list are then a table.
    """
    _refuse_other_kinds(name, content)
    if not content.startswith(b"PK\x03\x04"):
        return {"": _file_rows(name, content, wants_column)}
    sheets = _workbook_rows(name, content)
    return sheets if len(sheets) > 1 else {"": next(iter(sheets.values()), [])}


def _file_rows(name: str, content: bytes, wants_column: bool) -> Rows:
    if max(content.count(b"\n"), content.count(b"\r")) > 2 * MAX_ROWS:  # Every other line may be blank.
        raise _too_long(name)
    if len(lines := decoded_lines(name, content)) > MAX_ROWS:
        raise _too_long(name)
    if any(line == KINDLE_RULE for _, line in lines[:5]):
        return [(number, [line]) for (number, line), (_, after) in itertools.pairwise(lines) if after == KINDLE_RULE]
    anki = dict(line[1:].strip().lower().split(":", 1) for _, line in lines[:10] if re.match("#[a-z ]+:", line))
    lines = [(number, line) for number, line in lines if not COMMENT.match(line)]
    is_html = anki.get("html") == "true"
    if not is_html:
        lines = [(number, unformatted(line)) for number, line in lines]
    if markdown_headers(lines[:200]):
        return markdown_rows(lines)
    rows = _table_rows(lines, "|") if anki.get("separator") == "pipe" else _text_rows(lines, wants_column)
    # These columns hold Anki's own data, such as the deck's name.
    own = {value for key, value in anki.items() if key.endswith(" column")}
    plain = without_html if is_html else str
    return [(n, ["" if str(at) in own else plain(cell) for at, cell in enumerate(cells, start=1)]) for n, cells in rows]


def masked(line: str) -> str:
    """Replaces the text inside brackets by x's of the same length, so that no delimiter is found there."""
    return (
        re.sub(BRACKETED, lambda found: f"({'x' * (len(found[0]) - 2)})", line) if "(" in line or "[" in line else line
    )


def split_outside_brackets(mark: re.Pattern[str], line: str) -> list[str]:
    ends = [0, *(end for found in mark.finditer(masked(line)) for end in found.span()), len(line)]
    return [line[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def is_json(line: str) -> bool:
    return line.startswith(("{", "["))


def unmarked(line: str) -> str:
    """Strips the number or bullet from the start of a line."""
    return line[marker.end() if (marker := MARKER.match(line)) else 0 :].strip()


def _too_long(name: str) -> UserError:
    return UserError(f"{name} has more than {MAX_ROWS:,} rows, which is the limit for a word list.")


def _refuse_other_kinds(name: str, content: bytes) -> None:
    inside: list[str] = []
    with suppress(zipfile.BadZipFile):
        inside = zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(b"PK") else []
    for sign, advice in OTHER_KINDS.items():
        if content.startswith(sign) if isinstance(sign, bytes) else sign in inside:
            raise UserError(f"{name} is {advice}")


def _text_rows(lines: list[tuple[int, str]], wants_column: bool) -> Rows:
    """Reads the lines as a delimited table, or else as words with their translations, or else as a plain list."""
    if any(line.startswith("{") for _, line in lines[:200]):
        return [(number, [_lone_cell(line)]) for number, line in lines]
    sample = [masked(line[:LONGEST]) for _, line in lines[:200]]
    if delimiter := _list_delimiter(sample, wants_column):
        return _table_rows(lines, delimiter)
    if any(re.search(r"\w[,;] ?\w", line) and not GLOSS_MARK.search(line) for line in sample):
        # In a list that has commas or semicolons between its words, a tab separates words too.
        lines = [(number, line.replace("\t", "; ")) for number, line in lines]
    # A single line with a translation makes the list a table, so that the translation is never read as part of a word.
    # A run of spaces counts only if most lines have one, because it may also separate the words of a plain list.
    marked = (line[:LONGEST].strip() for _, line in lines if GLOSS_MARK.search(line[:LONGEST]))
    has_gloss = any(GLOSS_MARK.search(masked(unmarked(line))) and not TITLE.fullmatch(line) for line in marked)
    if has_gloss or forms_table(_widths(map(_glossed, sample)), TABLE_SHARE, 2, may_be_ragged=True):
        return [(number, _glossed(line)) for number, line in lines]
    return [(number, [_lone_cell(line)]) for number, line in lines]


def _list_delimiter(sample: list[str], wants_column: bool) -> str | None:
    """Returns the delimiter if the masked lines are a table, and None if they are a list with several words a line.

    Unlike a corpus, a word list is often typed by hand, so a space after a comma does not rule a table out.
    """
    # In "big - grand, gros", the comma is a part of the translation.
    glossed = sum(bool(GLOSS_MARK.search(re.split("[,;\t]", unmarked(line))[0])) for line in sample)
    if 2 * glossed > len(sample) and not any("\t" in line for line in sample):
        return None
    for delimiter in "\t;,":
        widths = _widths(cells for _, cells in _table_rows(list(enumerate(sample)), delimiter))
        if wants_column and forms_table(widths, TABLE_SHARE, 1, may_be_ragged=True):
            return delimiter
        # A program puts no space after its commas, and nobody types a table of many columns.
        is_long = all(line.count(f"{delimiter} ") >= TYPED_COLUMNS for line in sample[:-1] or sample)
        is_list = is_long or all(NOTED_WORDS.match(line) for line in sample if delimiter in line)
        is_regular = forms_table(widths, TABLE_SHARE, 2, may_be_ragged=delimiter == "\t")
        if is_regular and (not is_list or HEADER.match(sample[0])):
            return delimiter
    return None


def _widths(rows: Iterable[list[str]]) -> list[int]:
    """Counts the cells of each row. A row with only one filled cell, such as "plum,,", counts as one cell."""
    return [len(cells) if sum(map(bool, cells)) > 1 else 1 for cells in rows]


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))]


def _table_rows(lines: list[tuple[int, str]], delimiter: str) -> Rows:
    """Parses the lines as CSV, in which a quoted cell may contain a line break.

    If the quotes do not pair up, each line is parsed on its own.
    """
    reader = csv.reader((f"{line} " for _, line in lines), delimiter=delimiter, skipinitialspace=True)
    if sum(line.count('"') for _, line in lines) % 2:
        return [(number, _cells(line, delimiter)) for number, line in lines]
    try:
        return [(lines[reader.line_num - 1][0], [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise UserError(f"Line {lines[reader.line_num - 1][0]} of the list cannot be read ({error}).") from error


def _glossed(line: str) -> list[str]:
    """Splits a line such as "apple - pomme" into the word and its translation. A title stays whole."""
    return [line] if TITLE.fullmatch(line[:LONGEST]) else split_outside_brackets(GLOSS, unmarked(line[:LONGEST]))


def _lone_cell(line: str) -> str:
    """Strips the quotes and the empty cells that a spreadsheet adds to a list of one column."""
    word = line.strip(",; \t") if len(line) > 1 else line
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] == '"' else word


def _workbook_rows(name: str, content: bytes) -> dict[str, Rows]:
    sheets, room = {}, MAX_ROWS
    for title, rows in sheets_of(name, io.BytesIO(content)):
        cells = [
            ["" if cell is None else str(cell).strip() for cell in row] for row in itertools.islice(rows, room + 1)
        ]
        if (room := room - len(cells)) < 0:
            raise _too_long(name)
        if any(map(any, cells)):
            sheets[title] = list(enumerate(cells, start=1))
    return sheets
