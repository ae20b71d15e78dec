"""Restores the capitals of two-word names such as "New York", whose words are usually written in lower case."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.ngrams import known_ngrams
from wordpin.corpus.vocabulary import Vocabulary

CAPITALISED_PAIR = re.compile(r"(?<=[\w,] )(?=([A-Z][a-z]\S* [A-Z][a-z]\S*))")  # not at a sentence's start
FEWEST = 3


def find_names(cased: Iterable[str], train: Sentences, vocabulary: Vocabulary) -> dict[str, str]:
    """Returns the names, keyed by their lower-case form. `cased` is the training text, as space-separated tokens."""
    counts = Counter(pair for text in cased for pair in CAPITALISED_PAIR.findall(text))
    pairs = {name: vocabulary.encode(name.lower().split(" ")) for name, count in counts.items() if count >= FEWEST}
    pairs = {
        name: ids for name, ids in pairs.items() if min(ids) and name.split(" ") != [vocabulary.written[i] for i in ids]
    }
    if not pairs:
        return {}
    keys, wanted = np.sort(known_ngrams(train, 2)[0]), known_ngrams(Sentences.of(list(pairs.values())), 2)[0]
    totals = keys.searchsorted(wanted, side="right") - keys.searchsorted(wanted)
    return {name.lower(): name for name, total in sorted(zip(pairs, totals, strict=True)) if counts[name] > total / 2}


def with_names(written: list[str], names: dict[str, str]) -> list[str]:
    cased = list(written)
    for place in range(len(cased) - 1):
        if name := names.get(" ".join(cased[place : place + 2]).lower()):
            cased[place : place + 2] = name.split(" ")
    return cased
