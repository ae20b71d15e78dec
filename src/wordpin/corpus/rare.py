"""Finds a corpus's rare words and the spans around them, which is where its secrets and private facts are.

A word is rare if few documents have it. It forms a *rare span* with each run of three words that it stands in, and with
each content word of its sentence. The second kind catches a fact that is retold in other words. A bundle holds only
hashes of the spans that its writer learned from.
"""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordpin.corpus.hashing import among, hash_texts
from wordpin.corpus.vocabulary import RESERVED, Vocabulary, function_word_count
from wordpin.storage import read_table, write_table
from wordpin.text.marks import is_word
from wordpin.text.tokens import Phrase, phrases

FILE = "rare_spans.parquet"
RARE_COUNT = 10  # A rare word is in at most this many documents, or occurs at most this many times.
# The limit on documents is at most this share of them. So in a corpus of a few long documents, a word that one of them
# repeats is not rare.
RARE_SHARE = 0.05
RUN_WORDS = 3


def rare_words(split: Path) -> set[str]:
    """Returns the words of a split, in lower case, that are in few documents or occur only a few times."""
    table = read_table(split, ["document", "cased"])
    counts = pa.concat_tables(map(_counts_by_document, table.to_batches(100_000)))
    aggregates = [("document", "count_distinct"), ("count_all", "sum")]
    totals = counts.group_by("word", use_threads=False).aggregate(aggregates)
    few_documents = min(RARE_COUNT, RARE_SHARE * pc.count_distinct(table["document"]).as_py())
    is_rare = (pc.field("document_count_distinct") <= few_documents) | (pc.field("count_all_sum") <= RARE_COUNT)
    return set(filter(is_word, totals.filter(is_rare)["word"].to_pylist())).difference(RESERVED)


def _counts_by_document(batch: pa.RecordBatch) -> pa.Table:
    tokens = pc.split_pattern(pa.array([cased.lower() for cased in batch["cased"].to_pylist()], pa.string()), " ")
    pairs = pa.table({"word": tokens.flatten(), "document": batch["document"].take(pc.list_parent_indices(tokens))})
    return pairs.group_by(["word", "document"], use_threads=False).aggregate([([], "count_all")])


def is_seldom_counted(word: str, vocabulary: Vocabulary) -> bool:
    """Returns whether a word is rare by its count alone, since a bundle's vocabulary does not know the documents."""
    return is_word(word) and (word not in vocabulary.ids or vocabulary.counts[vocabulary.ids[word]] <= RARE_COUNT)


class RareSpans:
    def __init__(self, vocabulary: Vocabulary, keys: NDArray[np.uint64] | None) -> None:
        """`keys` are sorted hashes of the spans. They are None for a bundle that was stored without any."""
        self._vocabulary, self._keys = vocabulary, keys
        commonest = function_word_count(len(vocabulary))
        self._function_words = frozenset(vocabulary.words[len(RESERVED) : len(RESERVED) + commonest])

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary) -> Self:
        return cls(vocabulary, read_table(folder / FILE)["key"].to_numpy() if (folder / FILE).exists() else None)

    @classmethod
    def save(cls, folder: Path, sentences: Iterable[Sequence[str]], rare: set[str], vocabulary: Vocabulary) -> None:
        """Stores the hashes of the rare spans of some sentences, whose tokens must be in lower case."""
        finder = cls(vocabulary, None)
        spans = (span for tokens in sentences if not rare.isdisjoint(tokens) for span in finder._spans(tokens))
        keys = hash_texts(" ".join(span) for span in spans if not rare.isdisjoint(span))
        write_table(folder / FILE, pa.table({"key": np.unique(keys)}))

    def is_in(self, tokens: Sequence[str], pinned: Collection[str]) -> bool:
        """Returns whether a sentence repeats a rare span.

        A span does not count if all its content words are pinned, since the user already knows them.
        """
        own = {token for token in tokens if token not in pinned and token not in self._function_words}
        if self._keys is None:  # Without the spans, every rare word of the corpus has to be refused.
            return any(word in self._vocabulary.ids and is_seldom_counted(word, self._vocabulary) for word in own)
        keys = hash_texts(" ".join(span) for span in self._spans(tokens) if not own.isdisjoint(span))
        return bool(among(keys, self._keys).any())

    def _spans(self, tokens: Sequence[str]) -> Iterator[Phrase]:
        words = list(filter(is_word, tokens))
        yield from phrases(words, RUN_WORDS)
        yield from itertools.combinations(sorted(set(words) - self._function_words), 2)
