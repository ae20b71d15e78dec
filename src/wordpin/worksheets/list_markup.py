"""Removes the HTML and Markdown that come along when a word list is pasted or exported."""

import html
import itertools
import re

STYLE = re.compile(r"</?[biu]>|\x1b\[[\d;]*m")  # This matches HTML's style tags and ANSI colour codes.
# Emphasis counts only around whole words. A Markdown parser would also pair the backticks of "don`t, can`t".
EMPHASIS = re.compile(r"(?<![\w*`])(\*{1,3}|_{1,2}|`)([^\W_][^*_`]*)(?<!\s)\1(?![\w*`])")
# An entity needs its semicolon here, because html.unescape alone would also change "cut&copy".
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")
# This matches the rule under the header of a Markdown table.
UNDER_HEADER = re.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:?)?")
BAR = re.compile(r"(?<!\\)\|")
DRAWN_RULE = "---"


def without_html(cell: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<(?:br|div)\b[^<>]*>", " ", cell))).split())


def unformatted(line: str) -> str:
    """Removes emphasis and style tags from a line, and decodes its entities. A JSON request stays as it is."""
    if line.startswith("{"):
        return line
    line = EMPHASIS.sub(r"\2", STYLE.sub("", line))
    return ENTITY.sub(_character, line).strip(" \u00a0")


def _character(entity: re.Match[str]) -> str:
    """Decodes an HTML entity, unless its character would end a cell or a line."""
    character = html.unescape(entity[0])
    return entity[0] if character in '",;|\t\r\n' else character


def markdown_headers(lines: list[tuple[int, str]]) -> list[int]:
    """Returns the line numbers of the headers of Markdown tables."""
    pairs = itertools.pairwise(lines)
    return [number for (number, line), (_, below) in pairs if "|" in line and UNDER_HEADER.fullmatch(below)]


def markdown_rows(lines: list[tuple[int, str]]) -> list[tuple[int, list[str]]]:
    """Splits the lines of Markdown tables into cells.

    Text around the tables, any later table's header, and a header of one column are given a final colon. That makes
    them section titles, which the list leaves out.
    """
    first, *later = markdown_headers(lines)
    rows, titles = [], set(later)
    for number, line in lines:
        cells = [cell.strip().replace("\\|", "|") for cell in BAR.split(line.removeprefix("|").removesuffix("|"))]
        if UNDER_HEADER.fullmatch(line):
            cells = [DRAWN_RULE]
        elif "|" not in line or number in titles or (number == first and len(cells) == 1):
            cells = [f"{', '.join(cells).rstrip(':')}:"]
        rows.append((number, cells))
    return rows
