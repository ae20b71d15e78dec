"""Finds a sentence's words in the training text: its longest copied span, and the sentences most like it."""

import difflib
from typing import NamedTuple

import numpy as np

from wordpin.corpus.encoded import Ints, Sentences, ranges
from wordpin.corpus.vocabulary import UNK

GAP = -1
SHORTLIST = 200


class Span(NamedTuple):
    start: int  # The start is counted from 0, in the sentence that was looked up.
    length: int
    row: int  # This training sentence contains the span.


class TextIndex:
    """This is an inverted index from each word to its positions in the training text."""

    def __init__(self, train: Sentences, vocabulary_size: int) -> None:
        self.train = train
        # A gap follows each sentence, so that no span runs from one into the next.
        self._starts = train.starts + np.arange(len(train))
        self._tokens = np.full(len(train.tokens) + len(train), GAP, dtype=np.int32)
        self._tokens[ranges(self._starts, train.lengths)] = train.tokens
        self._rows = np.repeat(np.arange(len(train), dtype=np.int32), train.lengths + 1)
        keys = (self._tokens + 1).astype(np.min_scalar_type(vocabulary_size))  # numpy sorts 16-bit keys in linear time.
        self._places = np.argsort(keys, kind="stable")
        self._ends = np.cumsum(np.bincount(keys, minlength=vocabulary_size + 1))

    def _places_of(self, word: int) -> Ints:
        """Returns the positions of a word. It returns none for <unk>, since two unknown words are seldom the same."""
        return self._places[self._ends[word] : self._ends[word + (word != UNK)]]

    def longest_span(self, words: list[int]) -> Span | None:
        best: Span | None = None
        for start, word in enumerate(words):
            if best and len(words) - start <= best.length:
                break
            places, length = self._places_of(word), 0
            while len(places):
                length += 1
                if not best or length > best.length:
                    best = Span(start, length, int(self._rows[places[0]]))
                if start + length == len(words) or words[start + length] == UNK:
                    break
                places = places[self._tokens[places + length] == words[start + length]]
        return best

    def nearest(self, words: list[int], count: int) -> list[tuple[int, float]]:
        """Returns the rows of the `count` most similar training sentences, each with its similarity from 0 to 1.

        The similarity is the share of tokens that match in order. It is computed only for a shortlist of the sentences
        that share the rarest words.
        """
        shared = np.zeros(len(self.train))
        for word in sorted(set(words)):
            if len(holders := self._rows[self._places_of(word)]):
                shared[holders] += np.log1p(len(self.train) / len(holders))
        shared /= self.train.lengths + len(words)
        rows = np.argpartition(-shared, min(SHORTLIST, len(shared) - 1))[:SHORTLIST]
        rows, known = rows[shared[rows] > 0], [GAP if word == UNK else word for word in words]
        likeness = [difflib.SequenceMatcher(None, known, other, False).ratio() for other in self.train.take(rows)]
        best = np.lexsort((rows, -shared[rows], -np.array(likeness)))[:count]
        return [(int(rows[place]), likeness[place]) for place in best]
