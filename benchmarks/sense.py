"""Makes a blind sheet from several systems' sentences, and scores it once a reader has graded it.

Each file is one system's JSON Lines, with `text` and either `words` or a receipt. The sheet has an id, the words and
the sentence on each line. The grades are lines of an id and 2 (usable), 1 (odd) or 0 (broken).

    python benchmarks/sense.py ours.jsonl real.jsonl > sheet.txt
    python benchmarks/sense.py ours.jsonl real.jsonl --grades grades.txt
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

from wordpin.evaluation.diversity import distinct_share
from wordpin.evaluation.intervals import wilson
from wordpin.text.tokens import Tokeniser


def words_of(row: dict[str, Any]) -> list[str]:
    return row.get("words") or [word for word, _ in row["receipt"]["request"]["words"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--grades", type=Path)
    arguments = parser.parse_args()
    rows = [(path, json.loads(line)) for path in sorted(arguments.systems) for line in path.read_bytes().splitlines()]
    random.Random(0).shuffle(rows)
    if not arguments.grades:
        print(*(f"{at} | {', '.join(words_of(row))} | {row['text']}" for at, (_, row) in enumerate(rows)), sep="\n")
        return
    grades = {int(at): int(grade) for at, grade in map(str.split, arguments.grades.read_text().splitlines())}
    for system in arguments.systems:
        own = {at: Tokeniser()(row["text"]) for at, (path, row) in enumerate(rows) if path == system}
        usable, low, high = wilson(sum(grades[at] == 2 for at in own), len(own))
        length, bigrams = sum(map(len, own.values())) / len(own), distinct_share(list(own.values()), 2)
        print(f"{system.stem:24}{len(own):4} sentences, usable {usable:.0%} ({low:.0%} to {high:.0%}), ", end="")
        print(f"{length:.1f} tokens, distinct bigrams {bigrams:.2f}")


if __name__ == "__main__":
    main()
