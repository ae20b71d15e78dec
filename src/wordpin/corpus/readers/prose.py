"""Cuts plain text into documents: its paragraphs, its lines, or the whole file."""

import itertools
import re
from collections.abc import Iterator

from wordpin.corpus.readers.limits import MAX_RECORD_CHARACTERS, record_too_large
from wordpin.corpus.readers.records import Row

# A longer paragraph is cut at a sentence's end. Otherwise, text without blank lines would be one document, which could
# not be split into train, dev and test.
LONG_PARAGRAPH_CHARACTERS = 2000
SURE_SENTENCE_END = re.compile(r"""\b[^\W\d_A-Z]{4,} ?[.!?]["'”’]?\s*$""")
ENDS_IN_MARK = re.compile(r"""[.!?…。]["'”’)]*$""")
INNER_SENTENCE_END = re.compile(r"[.!?] +[A-Z]")
SAMPLED_LINES, SAMPLED_CHARACTERS = 2000, 200_000


def first_lines(lines: Iterator[str]) -> list[str]:
    """Takes enough lines from the start of a file to tell what kind of text it is."""
    top: list[str] = []
    size = 0
    while len(top) < SAMPLED_LINES and size < SAMPLED_CHARACTERS and (line := next(lines, None)) is not None:
        top.append(line)
        size += len(line)
    return top


def text_rows(name: str, top: list[str], rest: Iterator[str], document: str) -> Iterator[Row]:
    lines = itertools.chain(top, rest)
    if document == "auto":
        document = "paragraph" if is_wrapped(top) else "line"
    if document == "line":
        yield from (Row(number, [line]) for number, line in enumerate(lines, start=1) if line.strip())
        return
    pending: list[str] = []
    start = size = 0
    for number, line in enumerate(lines, start=1):
        blank = document == "paragraph" and not line.strip()
        if not blank:
            start, size = (start, size + len(line)) if pending else (number, len(line))
            pending.append(line)
        if size > LONG_PARAGRAPH_CHARACTERS:
            if size > MAX_RECORD_CHARACTERS:
                raise record_too_large(name, start)
            blank = blank or (document == "paragraph" and bool(SURE_SENTENCE_END.search(line[-80:])))
        if pending and blank:
            yield Row(start, ["".join(pending)], start)
            pending = []
    if pending:
        yield Row(start, ["".join(pending)], start)


def is_wrapped(lines: list[str]) -> bool:
    """Returns whether the lines are hard-wrapped prose, as opposed to one document a line.

    Wrapped lines break in mid-sentence, and only where the next word would not have fitted.
    """
    texts = [line.strip() for line in lines]
    pairs = [(line, following) for line, following in itertools.pairwise(texts) if line and following]
    if not pairs:
        return False
    width = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10]
    # Lines are weighted by their length, so that a table of contents counts for little.
    total = sum(len(line) for line, _ in pairs)
    full = sum(len(line) for line, following in pairs if len(line) + len(following.split()[0]) >= 0.85 * width)
    open_ended = [(line, following) for line, following in pairs if not ENDS_IN_MARK.search(line[-20:])]
    carried_on = sum(len(line) for line, following in open_ended if not following[0].isupper())
    inner_ends = sum(bool(INNER_SENTENCE_END.search(text)) for text in texts)
    if not inner_ends and not any(ENDS_IN_MARK.search(text[-20:]) for text in texts):
        return False  # No sentence ends anywhere, so the lines are titles or queries.
    breaks_in_sentences = sum(len(line) for line, _ in open_ended) > 0.5 * total and carried_on > 0.3 * total
    return breaks_in_sentences and (full > 0.6 * total or inner_ends > 0.25 * len(pairs))
