"""Which punctuation a generator writes by itself, and whether quotes and brackets pair up."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import RESERVED, Vocabulary

END_MARKS = (".", "!", "?", "。", "！", "？", "।", "؟")
INNER_MARKS = (",", ";", ":", "$", "%", "，", "、", "،")
PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"'}


def word_mask(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """True for all but punctuation, symbols and the reserved tokens."""
    return np.array([any(map(str.isalnum, word)) and word not in RESERVED for word in vocabulary.words])


def known(marks: Iterable[str], vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.ids[mark] for mark in marks if mark in vocabulary.ids]


def end_marks_of(train: Sentences, vocabulary: Vocabulary) -> list[int]:
    """None in a corpus such as one of headlines, whose sentences mostly end in a word."""
    marks = known(END_MARKS, vocabulary)
    return marks if np.isin(train.tokens[train.starts + train.lengths - 1], marks).mean() > 0.3 else []


def partners(tokens: Iterable[str]) -> list[str]:
    pinned = set(tokens)
    return [mark for pair in PAIRS.items() if pinned.intersection(pair) for mark in pair]


def has_stray_mark(tokens: list[str], is_free: list[bool]) -> bool:
    """A comma or the like that follows no word or ends the sentence, or a sign without its number."""
    for before, token, after, free in zip(["", *tokens], tokens, [*tokens[1:], ""], is_free, strict=False):
        if free and token in INNER_MARKS:
            has_number = {"$": after[:1].isdigit(), "%": before[-1:].isdigit()}.get(token)
            beside = {"", *INNER_MARKS, *END_MARKS}.difference("$%")
            if has_number is False or (has_number is None and (before in beside or after in beside)):
                return True
    return False


def is_balanced(tokens: Iterable[str]) -> bool:
    awaited: list[str] = []
    for token in tokens:
        if awaited and token == awaited[-1]:
            awaited.pop()
        elif token in PAIRS:
            awaited.append(PAIRS[token])
        elif token in PAIRS.values():
            return False
    return not awaited
