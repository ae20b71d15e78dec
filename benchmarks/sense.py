"""Makes a blind sheet from several systems' sentences, and scores it once a reader has answered it.

Each file is one system's JSON Lines, with `text` and either `words` or a receipt. Each line of the sheet starts with an
id, and each line of the answers is an id and the answer. docs/benchmarks.md has the reader's instructions.

    python benchmarks/sense.py ours.jsonl real.jsonl > sheet.txt
    python benchmarks/sense.py ours.jsonl real.jsonl --grades grades.txt
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from wordpin.data_sets.table import rows_in
from wordpin.evaluation.diversity import distinct_share
from wordpin.evaluation.intervals import wilson
from wordpin.text.tokens import Tokeniser

CHOICES = 12  # words for a gap
Row = dict[str, Any]
Systems = dict[str, list[Row]]


class Question(NamedTuple):
    system: str
    text: str
    shown: str
    right: str  # the answer that counts for the system


def usable(systems: Systems, draw: random.Random) -> Iterator[Question]:
    for name, rows in systems.items():
        yield from (Question(name, row["text"], f"{', '.join(row['words'])} | {row['text']}", "2") for row in rows)


def labelled(systems: Systems, draw: random.Random) -> Iterator[Question]:
    """Usable, and with the sentiment that was asked for. The reader is not shown it, and answers as in 2:negative."""
    rows = (row for own in systems.values() for row in own)
    for question, row in zip(usable(systems, draw), rows, strict=True):
        yield question._replace(right=f"2:{row.get('asked_labels', row)['sentiment']}")


def fitting(systems: Systems, draw: random.Random) -> Iterator[Question]:
    """Usable, and a fit for its label, for an attribute with too many values to choose from. The answer is like 2:y.

    Add a system of real sentences under wrong labels, to see that the reader does say n.
    """
    for name, rows in systems.items():
        for row in rows:
            [value] = row["asked_labels"].values()
            yield Question(name, row["text"], f"{value} | {row['text']}", "2:y")


def gap(systems: Systems, draw: random.Random) -> Iterator[Question]:
    for name, rows in systems.items():
        words = sorted({row["words"][0] for row in rows})
        for row in rows:
            [word] = row["words"]
            choices = sorted([word, *draw.sample([other for other in words if other != word], CHOICES - 1)])
            blanked = re.sub(rf"(?i)\b{re.escape(word)}\b", "____", row["text"])
            yield Question(name, row["text"], f"{blanked} | {' '.join(choices)}", word)


def preferred(systems: Systems, draw: random.Random) -> Iterator[Question]:
    """The first system against the second, on each one's first sentence for a word."""
    name, (ours, theirs) = (
        next(iter(systems)),
        ({r["words"][0]: r["text"] for r in firsts(s)} for s in systems.values()),
    )
    for word in sorted(ours.keys() & theirs.keys()):
        first, second = draw.sample([ours[word], theirs[word]], 2)
        yield Question(name, ours[word], f"{word} | A: {first} | B: {second}", "A" if first == ours[word] else "B")


def part_of_speech(systems: Systems, draw: random.Random) -> Iterator[Question]:
    for name, rows in systems.items():
        for row in rows:
            marked = re.sub(rf"(?i)\b{re.escape(row['words'][0])}\b", r"[\g<0>]", row["text"], count=1)
            yield Question(name, row["text"], marked, row["pos"])


def meant(systems: Systems, draw: random.Random) -> Iterator[Question]:
    """Whether the word has the meaning that was asked for or, without one, a phrasal verb's own. Answered y or n."""
    for name, rows in systems.items():
        for row in rows:
            wanted = f"{' ... '.join(row['words'])} ({row.get('meaning', 'as a phrasal verb')})"
            yield Question(name, row["text"], f"{wanted} | {row['text']}", "y")


MEASURES = {each.__name__: each for each in (usable, labelled, fitting, gap, preferred, part_of_speech, meant)}


def firsts(rows: list[Row]) -> list[Row]:
    return list({tuple(row["words"]): row for row in reversed(rows)}.values())


def rows_of(path: Path) -> list[Row]:
    rows = rows_in(path) if path.suffix == ".parquet" else map(json.loads, path.read_bytes().splitlines())
    return [row if "words" in row else row | {"words": [pin["word"] for pin in row["pins"]]} for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--measure", choices=MEASURES, default="usable")
    parser.add_argument("--first", action="store_true", help="only the first sentence of each request")
    parser.add_argument("--sample", type=int, help="only so many sentences of each system, drawn at random")
    parser.add_argument("--grades", type=Path)
    arguments, draw = parser.parse_args(), random.Random(0)
    systems = {path.stem: firsts(rows_of(path)) if arguments.first else rows_of(path) for path in arguments.systems}
    if arguments.sample:
        systems = {name: draw.sample(rows, min(arguments.sample, len(rows))) for name, rows in systems.items()}
    questions = list(MEASURES[arguments.measure](systems, draw))
    draw.shuffle(questions)
    if not arguments.grades:
        print(*(f"{at} | {question.shown}" for at, question in enumerate(questions)), sep="\n")
        return
    answers = {int(at): answer for at, answer in map(str.split, arguments.grades.read_text().splitlines())}
    for name in sorted({question.system for question in questions}):
        own = {at: question for at, question in enumerate(questions) if question.system == name}
        share, low, high = wilson(sum(answers[at] == question.right for at, question in own.items()), len(own))
        tokens = [Tokeniser()(question.text) for question in own.values()]
        print(f"{name:24}{len(own):4} sentences, {arguments.measure} {share:.0%} ({low:.0%} to {high:.0%}), ", end="")
        print(f"{sum(map(len, tokens)) / len(own):.1f} tokens, distinct bigrams {distinct_share(tokens, 2):.2f}")


if __name__ == "__main__":
    main()
