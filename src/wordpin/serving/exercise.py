"""A gap-fill exercise. The page prints the very same one that it downloads, so one key marks both."""

import random
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordpin.constraints.words import POSITIONED
from wordpin.data_sets.table import Row
from wordpin.text.forms import own_forms_of

GAP = "________"
INSTRUCTION, CHANGE = "Fill each gap with one of these words", ". Some must change their form"
NAME_AND_DATE = f"Name: {GAP * 3}    Date: {GAP * 2}"


class Group(NamedTuple):
    """One request's sentences."""

    heading: str
    rows: list[Row]
    words: Sequence[str] = ()  # its pins, which are sought in a sentence that a person wrote
    hint: str = ""
    name: str = ""  # for Anki's ids, if it is not the heading


class Exercise(NamedTuple):
    title: str
    instruction: str
    bank: list[str]
    tasks: list[str]
    key: list[str]
    credit: str
    without_gap: list[str]  # sentences that lack their word, and are left out

    def __str__(self) -> str:
        tasks, key = ([f"{n}. {line}" for n, line in enumerate(own, start=1)] for own in (self.tasks, self.key))
        top = [*filter(None, [self.title]), NAME_AND_DATE, f"{self.instruction}:", ", ".join(self.bank)]
        return "\n".join([*top, "", *tasks, "", "Key", *key, *(["", self.credit] if self.credit else []), ""])


def exercise_of(groups: Iterable[Group], title: str) -> Exercise:
    every = [(group.heading, parts_of(row, group.words), row) for group in groups for row in group.rows]
    items = [item for item in every if len(item[1]) > 1]
    random.Random(0).shuffle(items)  # or the order would give the answers away
    bank = sorted({heading for heading, _, _ in items}, key=lambda word: (word.casefold(), word))
    is_changed = any(part.casefold() not in heading.casefold() for heading, own, _ in items for part in own[1::2])
    sources = (row["source"] for *_, row in items if row.get("source"))
    credits = dict.fromkeys(", ".join(filter(None, (own["credit"], own["licence"]))) or own["file"] for own in sources)
    return Exercise(
        title,
        INSTRUCTION + CHANGE * is_changed,
        bank,
        [GAP.join(parts[::2]) for _, parts, _ in items],
        [", ".join(parts[1::2]) for _, parts, _ in items],
        f"With real sentences from: {'; '.join(credits)}" if credits else "",
        [row["text"] for _, parts, row in every if len(parts) == 1],
    )


def parts_of(row: Row, words: Sequence[str] = ()) -> list[str]:
    """The text, cut so that every second part is a gap. Its word must not be read beside it, in any form."""
    text, spans = row["text"], {(pin["start"], pin["end"]) for pin in row["pins"]}
    sought = [text[start:end] for start, end in spans] + [pin["word"] for pin in row["pins"]]
    if spans and len(words) > 1:  # of a phrase with gaps: another "to" or "off" gives nothing away
        sought = []
    for option in (option for word in (sought if spans else words) for option in _options(word)):
        first, _, rest = option.lower().partition(" ")
        forms = "|".join(re.escape(f"{form} {rest}".strip()) for form in sorted(own_forms_of(first)))
        spans |= {again.span() for again in re.finditer(rf"(?i)(?<![\w'’])(?:{forms})(?!\w|['’]t)", text)}
    parts, at = list[str](), 0
    for start, end in sorted(spans):
        if start < at:  # phrases may overlap
            parts[-1] += text[at:end]
        else:
            parts += [text[at:start], text[start:end]]
        at = max(at, end)
    return [*parts, text[at:]]


def _options(pin: str) -> list[str]:
    found = POSITIONED.fullmatch(pin)
    return list(filter(None, (found[1] if found and found[2].isdecimal() else pin).split("|")))
