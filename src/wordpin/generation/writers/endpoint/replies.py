"""Extracts the sentences from a chat model's reply, without its reasoning, preambles, list markers and quotes."""

import re
from collections.abc import Iterator

from wordpin.generation.constraints.base import Constraints
from wordpin.text.detokenise import detokenise
from wordpin.text.marks import END_MARKS, INNER_MARKS, is_word
from wordpin.text.rules import LIST_MARKER
from wordpin.text.spelling import RESERVED

MOST_LINES, LONGEST_LINE = 10, 2000
THOUGHTS = re.compile(r"(?s)^.*</think>|<think>.*")
INTRODUCTION = re.compile(
    r"(?i)^[^:]*\b(?:sentences?|examples?|answer|output|here(?:'s| is| are| you go))\b[^:]*:(?=\s)"
)
# What a model says about its answer, or in place of one. It may well hold the pinned word.
REMARK = re.compile(
    r"(?i)^(?:(?:sure|certainly|of course|okay|absolutely)\W*$|here(?:'s| is| are)\b.*\bsentences?\b"
    r"|(?:sure|certainly|of course|okay)\b.*\bsentences?\b|(?:this|that|the) sentence (?:uses|has|contains|includes)"
    r"|note\b ?:|let me know if|i hope (?:this|that) helps|as an ai\b"
    r"|(?:i'm sorry|i apologi[sz]e|sorry)\b.*\b(?:can't|cannot|unable)\b.*\b(?:help|assist|comply|fulfil+|request)"
    r"|i (?:can't|cannot) (?:help|assist) with)"
)
WORD_COUNT = re.compile(r"\(\d+ words?\)$")
QUOTED = re.compile(r"[\"“„«'‘](.*)[\"”“»'’](\.?)")
EMPHASIS = re.compile(r"(\*{1,3}|_{1,3}|`)(?=\S)(.+?)(?<=\S)\1")
PLAIN_MARKS = frozenset({*END_MARKS, *INNER_MARKS, "--", "'", "¿", "¡"})


def sentences_in(reply: str, is_cut_off: bool, constraints: Constraints) -> list[list[str]]:
    """Returns each sentence as cased tokens. If the reply was cut off, an unfinished last sentence is dropped."""
    pinned, found = constraints.plan.pinned_tokens, list[list[str]]()
    for line in THOUGHTS.sub("", reply).strip().splitlines()[:MOST_LINES]:
        tokens = constraints.info.tokeniser.cased(_bare(line[:LONGEST_LINE], pinned))
        found += _split(tokens) if pinned.isdisjoint(END_MARKS) else filter(None, [tokens])
    if is_cut_off and found and found[-1][-1] not in END_MARKS:
        found.pop()
    return [tokens for tokens in found if any(map(is_word, tokens)) and not _is_remark(tokens, pinned)]


def has_stray_symbol(tokens: list[str], constraints: Constraints) -> bool:
    """Returns whether there is an emoji, leftover markup or the like. `BalancedMarks` checks quotes and brackets."""
    known = PLAIN_MARKS.union(constraints.plan.pinned_tokens, '"()[]{}')
    return any(token in RESERVED or not (is_word(token) or token in known) for token in tokens)


def _bare(line: str, pinned: frozenset[str]) -> str:
    line = re.sub(f"^(?:{LIST_MARKER}|>+ )", "", line.strip())
    if not any(mark in token for token in pinned for mark in "*_`"):
        line = EMPHASIS.sub(r"\2", line)
    if ":" not in pinned:
        line = "" if line.endswith(":") else INTRODUCTION.sub("", line)
    line = WORD_COUNT.sub("", line).strip()
    quoted = QUOTED.fullmatch(line) if '"' not in pinned else None
    return quoted[1] + quoted[2] if quoted else line


def _split(tokens: list[str]) -> Iterator[list[str]]:
    """Splits tokens into sentences at every closing mark. An abbreviation's dot is part of its token, so it is safe."""
    start = 0
    for end, token in enumerate(tokens, start=1):
        if token in END_MARKS or end == len(tokens):
            yield tokens[start:end]
            start = end


def _is_remark(tokens: list[str], pinned: frozenset[str]) -> bool:
    """Returns whether the model is commenting on its answer. A sentence that opens with a pinned "sorry" is kept."""
    first = tokens[0].lower()
    return bool(REMARK.match(detokenise(tokens))) and (first not in pinned or first in ("the", "this", "that"))
