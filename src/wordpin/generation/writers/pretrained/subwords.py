"""Maps between words and a model's subword tokens. Constraints apply to whole words, however the model cuts them."""

import itertools
import re
from collections.abc import Sequence
from functools import cached_property

from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.hub.loading import load_subword_tokenizer
from wordpin.text.detokenise import CLITIC, ELISION, NO_SPACE_BEFORE, detokenise
from wordpin.text.marks import END_MARKS, INNER_MARKS
from wordpin.text.rules import TITLES

LINE_END, LETTER = "\n", "x"
WORD_START = re.compile(r" [^\W\d_]+")
CONTINUATION = re.compile(r"['-]?[^\W\d_]+|-")
# Their full stop would be taken for the sentence's end.
ABBREVIATION = re.compile(rf"(?i) (?:{TITLES}|etc|jr|sr)")


class Subwords:
    def __init__(self, base: ModelFiles) -> None:
        self._tokenizer, self.start = load_subword_tokenizer(base)
        # Some tokenizers drop or add a space at the start of a text, so all is read and written after an anchor.
        self._anchors = {anchor: self._ids(anchor) for anchor in (LINE_END, LETTER)}
        self.line_end = self._anchors[LINE_END][-1]

    def encode(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        # The anchor must not merge with the text: a space may merge with a newline, and the rest with a letter.
        anchored = ((LETTER if text.startswith(" ") else LINE_END, text) for text in texts)
        return [tuple(self._ids(anchor + text)[len(self._anchors[anchor]) :]) for anchor, text in anchored]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def of_phrase(self, tokens: Sequence[str]) -> tuple[int, ...]:
        """Returns the subword tokens of a phrase, as it is written in the middle of a sentence."""
        return self.encode([detokenise(["_", *tokens], inside=True)[1:]])[0]

    def by_token(self, tokens: Sequence[str]) -> list[tuple[int, ...]]:
        """Returns the subword tokens of each word or punctuation mark."""
        glued = (
            token in NO_SPACE_BEFORE or CLITIC.fullmatch(token) or ELISION.fullmatch(before)
            for before, token in itertools.pairwise(["", *tokens])
        )
        return self.encode([token if is_glued else f" {token}" for token, is_glued in zip(tokens, glued, strict=True)])

    @cached_property
    def texts(self) -> list[str]:
        rows = [[*self._anchors[LINE_END], token] for token in range(self._tokenizer.get_vocab_size())]
        return [text.partition("\n")[2] for text in self._tokenizer.decode_batch(rows, skip_special_tokens=False)]

    @cached_property
    def word_starts(self) -> list[int]:
        texts = enumerate(self.texts)
        return [token for token, text in texts if WORD_START.fullmatch(text) and not ABBREVIATION.fullmatch(text)]

    @cached_property
    def continuations(self) -> list[int]:
        """The tokens that continue a word."""
        return [token for token, text in enumerate(self.texts) if CONTINUATION.fullmatch(text)]

    @cached_property
    def letters(self) -> list[int]:
        """The tokens that are single letters, with which any word can be finished."""
        return [token for token in self.continuations if re.fullmatch("[a-z]", self.texts[token])]

    @cached_property
    def marks(self) -> dict[str, list[int]]:
        """The tokens of each punctuation mark. A closing mark also has those that add a newline, as Qwen's do."""
        marks = [*END_MARKS, *INNER_MARKS]
        found = {mark: [*tokens] for mark, tokens in zip(marks, self.encode(marks), strict=True) if len(tokens) == 1}
        for token, text in enumerate(self.texts):
            if text.endswith("\n") and (mark := text.rstrip("\n")) in END_MARKS and mark in found:
                found[mark].append(token)
        return found
