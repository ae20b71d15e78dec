"""Makes a gap-fill exercise. The page prints the same exercise that it downloads, so one answer key serves both."""

import random
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordpin.generation.constraints.inflect import Inflect
from wordpin.generation.sentence import Row
from wordpin.worksheets.notation import POSITION
from wordpin.worksheets.slashes import PARTICLES

GAP = "________"
INSTRUCTION, CHANGE = "Fill each gap with one of these words", ". Some must change their form"
NAME_AND_DATE = f"Name: {GAP * 3}    Date: {GAP * 2}"


class WordGroup(NamedTuple):
    """Holds the sentences of one request, under their heading."""

    heading: str
    rows: list[Row]
    words: Sequence[str] = ()  # These pins are searched for in a sentence that a person wrote.
    hint: str = ""
    name: str = ""  # Anki's note ids are made from this name or, if it is empty, from the heading.


class Exercise(NamedTuple):
    title: str
    instruction: str
    bank: list[str]
    tasks: list[str]
    key: list[str]
    credit: str

    def __str__(self) -> str:
        tasks, key = ([f"{n}. {line}" for n, line in enumerate(own, start=1)] for own in (self.tasks, self.key))
        top = [*filter(None, [self.title]), NAME_AND_DATE, f"{self.instruction}:", ", ".join(self.bank)]
        return "\n".join([*top, "", *tasks, "", "Key", *key, *(["", self.credit] if self.credit else []), ""])


def exercise_of(groups: Iterable[WordGroup], title: str) -> Exercise:
    every = [(group.heading, parts_of(row, group.words), row) for group in groups for row in group.rows]
    items = [item for item in every if len(item[1]) > 1]
    random.Random(0).shuffle(items)  # Otherwise the order would give the answers away.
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
    )


def parts_of(row: Row, words: Sequence[str] = ()) -> list[str]:
    """Splits a sentence's text so that every second part is a gap."""
    text, parts, at = row["text"], list[str](), 0
    for start, end in gaps_in(row, words):
        if start < at:  # Phrases may overlap.
            parts[-1] += text[at:end]
        else:
            parts += [text[at:start], text[start:end]]
        at = max(at, end)
    return [*parts, text[at:]]


def gaps_in(row: Row, words: Sequence[str] = ()) -> list[tuple[int, int]]:
    """Returns the slices of a sentence to blank: those that a teacher chose, or else its pinned words.

    Any other form of a pinned word in the sentence becomes a gap too, since it would give the answer away.
    """
    if "gaps" in row:
        return sorted(row["gaps"])
    text, spans = row["text"], {(pin["start"], pin["end"]) for pin in row["pins"]}
    # In a phrase, a second "to" or "off" gives nothing away, so it stays.
    for pin in (pin["word"] for pin in row["pins"] if len(row["pins"]) == 1 or pin["word"] not in PARTICLES):
        spans |= {found.span() for found in re.finditer(_any_form(pin), text)}
    if not spans and len(words) == 1:
        spans = {found.span() for found in re.finditer(_any_form(words[0]), text)}
        verb, _, particle = words[0].partition(" ")
        if not spans and particle in PARTICLES:  # as in "gave it up"
            return _parts_in_order(text, [verb, particle], r"(?: \S+){1,3}? ")
    return sorted(spans) or (_parts_in_order(text, words, ".+?") if len(words) > 1 else [])


def _parts_in_order(text: str, parts: Sequence[str], between: str) -> list[tuple[int, int]]:
    found = re.search(between.join(f"({_any_form(part)})" for part in parts), text)
    return [found.span(group) for group in range(1, len(parts) + 1)] if found else []


def _any_form(pin: str) -> str:
    """Returns a regular expression that matches any inflected form of the pin."""
    options = (tuple(option.lower().split()) for option in POSITION.sub("", pin).split("|"))
    forms = {" ".join(form) for option in options if option for form in Inflect(True).own_forms(option)}
    spelt = (re.escape(form).replace("'", "['’]") for form in sorted(forms, key=lambda form: (-len(form), form)))
    return rf"(?i:(?<!\w)(?<!\w['’])(?:{'|'.join(spelt) or '(?!)'})(?!\w|['’]t))"
