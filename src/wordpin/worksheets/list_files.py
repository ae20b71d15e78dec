"""A word list's file as rows of cells, be it text, Markdown, CSV, xlsx or Anki's export."""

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

MAX_ROWS, LONGEST = 500_000, 1000  # a cell of more characters is left for the request to refuse
TITLE = re.compile(r"(?i)(?:week|unit|lesson|chapter|list|part|module) \d+\b.*|.*_{3,}.*")
PICTURE = rf"[{PICTURES}]+\s*(?=[\w(])"
BEFORE_WORD = rf"\s*(?:(?=[^\W\d])|{PICTURE})"
MARKER = re.compile(
    rf"\d{{1,5}}[.):]{BEFORE_WORD}|\((?!(?:to|be|a|an|the)\))\w{{1,5}}\)\s*"
    r"|(?:[a-zA-Z]\)|[a-z]\.|[ivx]{2,5}[.)])\s+(?=\w)"
    rf"|{PICTURE}|[•⁃‣▪◦●·☐☑➢➤►✓\uf0a7\uf0b7]\s*(?:{PICTURE})?|[*+-] \[[ xX]\] |[*+–—-]{BEFORE_WORD}"
)
OTHER_SCRIPT = r"[\u0370-\u1dff\u3040-\ud7ff]"  # Greek to Korean
EAST_ASIAN = r"[\u3040-\ud7ff]"  # these follow "n." without a space
GLOSS_MARK = re.compile(
    rf"\s+[-–—=→>•·]+\s+|\s*[=：\t]\s*|(?<=\w)(?::\s+|-\s+|[–—](?=\w))"
    rf"|(?:(?<=[a-z)\]])|(?<=[a-z]\.))[\s，]+(?={OTHER_SCRIPT})|(?<=[a-z]\.)(?={EAST_ASIAN})"
)
GLOSS = re.compile(rf"{GLOSS_MARK.pattern}|(?<=[^\d.)\s])\s{{2,}}(?![(\[/\s.…])")
KINDLE_RULE = "=========="  # follows each highlight
COMMENT = re.compile(r"# |##|sep=|#[a-z ]+:")  # the last are the settings of Anki's export
# "cat (n), dog (n)" once it is masked, and "act v. A2, n. B1"
NOTED_WORDS = re.compile(r"[^,()]+\(x+\), [^,()]+\(x+\)|[^,]+ [a-z]{1,4}\.(?: [ABC][12])?(?:, [a-z]{1,4}\.|$)")
HEADER = re.compile(r"(?i)(?:head)?word, ")
TYPED_COLUMNS = 3  # at most
TABLE_SHARE = 0.6  # of the lines have the same cells
AS_TEXT = 'Save it as "Plain Text", with the encoding UTF-8, or paste its words.'
AS_TABLE = 'Save it as "Excel Workbook (.xlsx)" or "CSV UTF-8".'
# By a file's first bytes, or by a file in its zip.
OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": f"an older Excel or Word file (.xls or .doc). {AS_TABLE} From Word: {AS_TEXT}",
    b"%PDF": "a PDF. Copy its words into a text file, or paste them.",
    b"{\\rtf": f"rich text. {AS_TEXT}",
    "word/document.xml": f"a Word document. {AS_TEXT}",
    "content.xml": f"an OpenDocument file. {AS_TABLE} From Writer: {AS_TEXT}",
    "Index/Document.iwa": "a file of Numbers or Pages. Export it as Excel, CSV or plain text.",
}

Rows = list[tuple[int, list[str]]]  # those that are not blank, each with its line


def rows_by_sheet(name: str, content: bytes, wants_column: bool) -> dict[str, Rows]:
    """The rows of each sheet that has any. Where there is only one, as in a text file, its title is empty.

    Where a column is wanted, lines that could be a table or a list are a table.
    """
    _refuse_other_kinds(name, content)
    if not content.startswith(b"PK\x03\x04"):
        return {"": _file_rows(name, content, wants_column)}
    sheets = _workbook_rows(name, content)
    return sheets if len(sheets) > 1 else {"": next(iter(sheets.values()), [])}


def _file_rows(name: str, content: bytes, wants_column: bool) -> Rows:
    if max(content.count(b"\n"), content.count(b"\r")) > 2 * MAX_ROWS:  # every other line may be blank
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
    own = {value for key, value in anki.items() if key.endswith(" column")}  # Anki's, such as the deck's name
    plain = without_html if is_html else str
    return [(n, ["" if str(at) in own else plain(cell) for at, cell in enumerate(cells, start=1)]) for n, cells in rows]


def masked(line: str) -> str:
    """Of the same length. Nothing inside brackets parts one word or cell from the next."""
    return (
        re.sub(BRACKETED, lambda found: f"({'x' * (len(found[0]) - 2)})", line) if "(" in line or "[" in line else line
    )


def split_outside_brackets(mark: re.Pattern[str], line: str) -> list[str]:
    ends = [0, *(end for found in mark.finditer(masked(line)) for end in found.span()), len(line)]
    return [line[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def is_json(line: str) -> bool:
    return line.startswith(("{", "["))


def unmarked(line: str) -> str:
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
    return [line] if TITLE.fullmatch(line[:LONGEST]) else split_outside_brackets(GLOSS, unmarked(line[:LONGEST]))


def _lone_cell(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet adds to a list."""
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
