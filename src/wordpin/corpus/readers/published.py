"""Two research corpora in their publishers' own formats."""

import re
from collections.abc import Iterable, Iterator

from wordpin.corpus.readers.records import RawRecord
from wordpin.errors import UserError

TREE_ROOT = re.compile(r"\((\d) .*\)")
TREE_LEAF = re.compile(r"\(\d ([^()]+)\)")  # not split at spaces: a few words hold a no-break space
OPENING_TAG = re.compile(r"<(\w+)>")


def sst_records(name: str, lines: Iterable[str]) -> Iterator[RawRecord]:
    """The Stanford Sentiment Treebank: a tree on each line, whose root has the sentence's `label`, 0 to 4."""
    for number, line in enumerate(lines, start=1):
        if tree := line.strip():
            root = TREE_ROOT.fullmatch(tree)
            if not root or tree.count("(") != tree.count(")"):
                raise UserError(f"{name}, line {number}: this is not a whole sentiment tree.")
            yield RawRecord(number, {"text": " ".join(TREE_LEAF.findall(tree)), "label": root[1]})


def blitzer_records(name: str, lines: Iterable[str]) -> Iterator[RawRecord]:
    """The Multi-Domain Sentiment Dataset. It only looks like XML: each tag has its own line, and text is raw."""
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
