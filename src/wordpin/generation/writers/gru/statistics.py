"""Counts and hashes of the training text, which the word-level writer stores in place of the text itself."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from wordpin.corpus.encoded import Ints, Sentences
from wordpin.corpus.hashing import among
from wordpin.corpus.ngrams import Keys, known_ngrams, ngram_keys
from wordpin.generation.writers.rules import GruRules
from wordpin.models.framed import with_markers

EDGE = 3  # with this many tokens on one side, or more, a word is simply in the middle


@dataclass(frozen=True)
class CorpusStatistics:
    lengths: Ints  # how many sentences have each length
    edges: NDArray[np.int32]  # [left and right, words, EDGE + 1]: occurrences by the tokens on that side
    sentence_keys: Keys  # sorted hashes of the training sentences, without their punctuation
    trigram_keys: NDArray[np.uint32]  # sorted hashes; 32 bits suffice, as a collision misjudges one trigram

    @classmethod
    def of(cls, train: Sentences, is_word: NDArray[np.bool_], max_tokens: int) -> Self:
        edges = np.zeros((2, len(is_word), EDGE + 1), dtype=np.int32)
        for side, beside in enumerate((train.positions - 1, train.lengths[train.owners] - train.positions)):
            np.add.at(edges[side], (train.tokens, np.minimum(beside, EDGE)), 1)
        lengths = np.bincount(train.lengths, minlength=max_tokens + 1)
        return cls(lengths, edges, np.unique(_sentence_keys(train, is_word)), np.unique(_trigrams(train)))

    def save(self, path: Path) -> None:
        path.write_bytes(save({field.name: getattr(self, field.name) for field in fields(self)}))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def position_ratios(self, side: int, word: int, rules: GruRules) -> NDArray[np.float64]:
        """Returns how much likelier than usual the word is to have 0, 1, ... EDGE or more tokens on one side.

        `side` is 0 for the left, and 1 for the right.
        """
        usual = self.lengths.sum() / (self.lengths @ np.arange(len(self.lengths)))
        shares = np.append(np.full(EDGE, usual), max(1 - EDGE * usual, usual))
        own = self.edges[side, word]
        return (own / shares + rules.smoothing * rules.smoothing_share) / (own.sum() + rules.smoothing)

    def copied(self, sentences: Sentences, is_word: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Returns whether each sentence has the same words as a training sentence."""
        return among(_sentence_keys(sentences, is_word), self.sentence_keys)

    def unseen_trigrams(self, sentences: Sentences) -> NDArray[np.bool_]:
        """Returns whether the corpus lacks the trigram around each token. The sentences must hold no <unk>."""
        return ~among(_trigrams(sentences), self.trigram_keys)


def _sentence_keys(sentences: Sentences, is_word: NDArray[np.bool_]) -> Keys:
    kept = is_word[sentences.tokens]
    so_far = np.cumsum(kept)
    places: Ints = so_far - (so_far - kept)[sentences.starts][sentences.owners]
    pairs = np.stack([places, sentences.tokens], axis=1).flatten()
    return np.add.reduceat(ngram_keys(pairs, np.arange(0, len(pairs), 2), 2) * kept, sentences.starts)


def _trigrams(sentences: Sentences) -> NDArray[np.uint32]:
    return known_ngrams(with_markers(sentences), 3)[0].astype(np.uint32)
