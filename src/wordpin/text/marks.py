"""Lists the punctuation marks that a writer may add, and checks that they are paired and well placed."""

import itertools
from collections.abc import Iterable

END_MARKS = (".", "!", "?", "。", "！", "？", "।", "؟")
INNER_MARKS = (",", ";", ":", "$", "%", "，", "、", "،")
PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"'}


def is_word(token: str) -> bool:
    """Returns whether a token has a letter or a digit, as opposed to being punctuation or a symbol."""
    return token.isalnum() or any(map(str.isalnum, token))


def partners(tokens: Iterable[str]) -> list[str]:
    """Returns both marks of each pair of brackets or quotes that occurs among the tokens."""
    pinned = set(tokens)
    return [mark for pair in PAIRS.items() if pinned.intersection(pair) for mark in pair]


def has_stray_mark(tokens: list[str], is_free: list[bool]) -> bool:
    """Returns whether a mark such as a comma follows no word or ends the sentence, or a $ or % lacks its number.

    Only the tokens that `is_free` marks are checked.
    """
    for before, token, after, free in zip(["", *tokens], tokens, [*tokens[1:], ""], is_free, strict=False):
        if free and token in INNER_MARKS:
            has_number = {"$": after[:1].isdigit(), "%": before[-1:].isdigit()}.get(token)
            beside = {"", *INNER_MARKS, *END_MARKS}.difference("$%")
            if has_number is False or (has_number is None and (before in beside or after in beside)):
                return True
    return False


def unpaired(tokens: Iterable[str]) -> tuple[int, int]:
    """Returns how many brackets must be opened before these tokens, and how many must be closed after them."""
    depths = [0, *itertools.accumulate((token in PAIRS) - (token in PAIRS.values()) for token in tokens)]
    return -min(depths), depths[-1] - min(depths)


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
