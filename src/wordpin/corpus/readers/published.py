"""Reads two research corpora in their publishers' own formats."""

import re
from collections.abc import Iterable, Iterator

from wordpin.corpus.readers.records import RawRecord
from wordpin.errors import UserError

TREE_ROOT = re.compile(r"\((\d) .*\)")
TREE_LEAF = re.compile(r"\(\d ([^()]+)\)")  # A leaf is not split at spaces, since a few words contain a no-break space.
OPENING_TAG = re.compile(r"<(\w+)>")


def sst_records(name: str, lines: Iterable[str]) -> Iterator[RawRecord]:
    """Reads the Stanford Sentiment Treebank. Each line is a tree, whose root has the sentence's `label`, 0 to 4."""
    for number, line in enumerate(lines, start=1):
        if tree := line.strip():
            root = TREE_ROOT.fullmatch(tree)
            if not root or tree.count("(") != tree.count(")"):
                raise UserError(f"{name}, line {number}: this is not a whole sentiment tree.")
            yield RawRecord(number, {"text": " ".join(TREE_LEAF.findall(tree)), "label": root[1]})


def blitzer_records(name: str, lines: Iterable[str]) -> Iterator[RawRecord]:
    """Reads the Multi-Domain Sentiment Dataset.

    It looks like XML, but its text is not escaped, so it is parsed by lines: each tag has a line of its own.
    """
    start, field = 0, ""
    fields: dict[str, list[str]] = {}
    starts: dict[str, int] = {}
    for number, line in enumerate(lines, start=1):
        tag = line.strip()
        if field and tag != f"</{field}>":
            fields[field].append(line)
            if tag:
                starts.setdefault(field, number)
        elif field:
            field = ""
        elif tag == "<review>" and not start:
            start, fields, starts = number, {}, {}
        elif tag == "</review>" and start:
            yield RawRecord(start, {key: "".join(text).strip() for key, text in fields.items()}, starts)
            start = 0
        elif start and tag != "<review>" and (opening := OPENING_TAG.fullmatch(tag)):
            field = opening[1]
            fields[field] = []
        elif tag:
            raise UserError(f"{name}, line {number}: {tag[:40]!r} does not belong here in a file of reviews.")
    if start:
        raise UserError(f"{name}, line {start}: the review is cut off.")
