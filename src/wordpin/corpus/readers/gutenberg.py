"""Separates a book from the header and licence that Project Gutenberg puts around it."""

import re

MARKER = re.compile(
    r"(?im)^[ \t]*(?:(?P<start>\*{3} ?start of (?:the|this) (?:copyrighted )?project gutenberg[^*]{0,300}\**"
    r"|\*end\*? ?the small print.*)"
    r"|\*{3} ?end of (?:the|this) (?:copyrighted )?project gutenberg"
    r"|end of (?:the |this )?project gutenberg)"
)
CREDITS = "Distributed Proofread|www.pgdp.net"  # The proofreaders' credits come after the start marker.
HEADER_LINES = 1000


def _markers(text: str) -> list[re.Match[str]]:
    return list(MARKER.finditer(text)) if "GUTENBERG" in text or "Gutenberg" in text or "SMALL PRINT" in text else []


def opens_with_header(text: str) -> bool:
    return any(marker["start"] for marker in _markers(text)[:1])


def ends_outside(text: str, starts_outside: bool) -> bool:
    """Returns whether the text ends in boilerplate, given whether it starts there."""
    return not found[-1]["start"] if (found := _markers(text)) else starts_outside


def parted(text: str, starts_outside: bool) -> tuple[str, str]:
    """Returns the book's text and the boilerplate.

    In the book's text, the boilerplate is replaced by blank lines, so that line numbers stay the same.
    """
    if not (markers := _markers(text)):
        return ("", text) if starts_outside else (text, "")
    book, rest, at, is_outside = "", "", 0, starts_outside or bool(markers[0]["start"])
    cuts = [(marker.end(), False) if marker["start"] else (marker.start(), True) for marker in markers]
    for cut, is_next_outside in [*cuts, (len(text), False)]:
        book += "\n" * text.count("\n", at, cut) if is_outside else text[at:cut]
        rest += text[at:cut] * is_outside
        at, is_outside = cut, is_next_outside
    return book, rest
