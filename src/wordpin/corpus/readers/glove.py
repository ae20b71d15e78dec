"""Reads the vectors of a vocabulary's words from a file in GloVe's text format."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.readers.archives import Member, open_files
from wordpin.corpus.vocabulary import RESERVED, Vocabulary
from wordpin.errors import UserError


def read_glove(path: Path, pattern: str, vocabulary: Vocabulary) -> tuple[NDArray[np.float32], dict[str, float]]:
    """Returns a vector for every word of the vocabulary, and figures on how many words the file covers.

    Words that the file lacks get random vectors of the same scale.
    """
    members = open_files(path, pattern)
    member = next(members)
    found = _vectors_in(member, vocabulary)
    if other := next(members, None):
        raise UserError(f"Both {member.name} and {other.name} fit vocabulary.glove.files. Name one.")
    if not found:
        raise UserError(f"{member.name} has a vector for no word of the vocabulary.")

    known = np.stack(list(found.values()))
    vectors = np.random.default_rng(0).normal(0, known.std(), (len(vocabulary), known.shape[1]))
    vectors[list(found)] = known
    counts = np.array(vocabulary.counts)
    coverage = {
        "dimension": known.shape[1],
        "word_coverage": round(len(found) / (len(vocabulary) - len(RESERVED)), 4),
        "token_coverage": round(float(counts[list(found)].sum() / counts[len(RESERVED) :].sum()), 4),
    }
    return vectors.astype(np.float32), coverage


def _vectors_in(member: Member, vocabulary: Vocabulary) -> dict[int, NDArray[np.float32]]:
    found: dict[int, NDArray[np.float32]] = {}
    dimension = 0
    for number, line in enumerate(member.lines("utf-8"), start=1):
        line = line.rstrip(" \n")
        is_word2vec_header = number == 1 and line.count(" ") == 1 and line.replace(" ", "").isdigit()
        if not line or is_word2vec_header:
            continue
        dimension = dimension or line.count(" ")
        try:
            if not dimension or line.count(" ") < dimension:
                raise ValueError("too few numbers")
            if line.partition(" ")[0] not in vocabulary.ids:
                continue
            word, *numbers = line.rsplit(" ", dimension)  # A few words in the published files contain spaces.
            if vocabulary.ids.get(word, 0) >= len(RESERVED):
                found[vocabulary.ids[word]] = np.asarray_chkfinite(numbers, dtype=np.float32)
        except ValueError as error:
            raise UserError(
                f"{member.name}, line {number}: expected a word and {dimension or 'its'} numbers ({error})."
            ) from error
    return found
