"""How well generated sentences train a sentiment classifier, beside as many real ones.

    wordpin generate --total 1000 --output varied.csv
    python benchmarks/data_set.py sst2.txt varied.csv

Run it in the movies project. The first file has SST-2's sentences, each on a line after 0 or 1. SST-2 was cut from this
corpus's Rotten Tomatoes text, so only those that are in neither train nor dev are tested on. The classifier is naive
Bayes on the words that a sentence has.
"""

import argparse
import csv
import itertools
import json
import math
import random
import re
from collections import Counter
from pathlib import Path

from wordpin.evaluation.intervals import wilson
from wordpin.paths import CorpusPaths
from wordpin.storage import read_table
from wordpin.text.tokens import Tokeniser

VALUES, DRAWS, RUN = ("negative", "positive"), 20, 6
Labelled = list[tuple[list[str], str]]


def accuracy(train: Labelled, test: Labelled) -> float:
    counts = [Counter(word for tokens, label in train if label == value for word in set(tokens)) for value in VALUES]
    known = counts[0].keys() | counts[1].keys()
    totals = [own.total() + len(known) for own in counts]
    odds = {word: math.log((counts[1][word] + 1) / totals[1] * totals[0] / (counts[0][word] + 1)) for word in known}
    return sum(VALUES[sum(odds.get(word, 0) for word in set(tokens)) > 0] == label for tokens, label in test) / len(
        test
    )


def marks_of(text: str) -> set[str]:
    """Its letters, and its runs of words: enough to know a sentence by, however it was split and tokenised."""
    words = re.findall("[a-z0-9]+", re.sub("-[lr]rb-| ?(n?'[a-z]+)", r"\1", text.lower()).replace("'", ""))
    return {"".join(words), *(" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("test", type=Path)
    parser.add_argument("sets", type=Path, nargs="+", help="CSV files of `wordpin generate`")
    parser.add_argument("--first", type=int, help="use only so many sentences of each")
    arguments, paths, tokenise = parser.parse_args(), CorpusPaths("movies"), Tokeniser()
    texts = (text for split in ("train", "dev") for text in read_table(paths.split(split), ["text"])[0].to_pylist())
    seen = {mark for text in texts for mark in marks_of(text)}
    lines = [line.split(" ", 1) for line in arguments.test.read_text(encoding="utf-8").splitlines()]
    test = [(tokenise(text), VALUES[int(label)]) for label, text in lines if seen.isdisjoint(marks_of(text))]
    table = read_table(paths.split("train"), ["cased", "label:sentiment"]).to_pydict()
    real = [(cased.lower().split(" "), label) for cased, label in zip(*table.values(), strict=True)]
    for path in arguments.sets:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(itertools.islice(csv.DictReader(file), arguments.first))
        ours = accuracy([(tokenise(row["text"]), row["sentiment"]) for row in rows], test)
        baseline = sum(accuracy(random.Random(n).sample(real, len(rows)), test) for n in range(DRAWS)) / DRAWS
        figures = {"ours": ours, "interval": wilson(round(ours * len(test)), len(test))[1:], "baseline": baseline}
        facts = {
            "set": path.name,
            "sentences": len(rows),
            "words": len({row["words"] for row in rows}),
            "test": len(test),
        }
        print(re.sub(r"(\.\d{3})\d+", r"\1", json.dumps(facts | figures | {"ratio": ours / baseline})))


if __name__ == "__main__":
    main()
