"""How a model's pieces make up words. Constraints are about whole words, however the model cuts them."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from wordpin.errors import UserError
from wordpin.text.detokenise import CLITIC, NO_SPACE_BEFORE, detokenise
from wordpin.text.marks import END_MARKS, INNER_MARKS
from wordpin.text.rules import TITLES

BEGINNING = re.compile(r" [^\W\d_]+")
ENDING = re.compile(r"['-]?[^\W\d_]+|-")
# Their full stop would be taken for the sentence's end.
ABBREVIATION = re.compile(rf"(?i) (?:{TITLES}|etc|jr|sr)")


class Pieces:
    def __init__(self, tokenizer: Any, name: str) -> None:
        self._tokenizer = tokenizer
        self.start: int = next((i for i in (tokenizer.bos_token_id, tokenizer.eos_token_id) if i is not None), -1)
        if self.start < 0:
            raise UserError(f"The tokenizer of {name} has no start token. Set bos_token in its tokenizer_config.json.")
        # Some tokenizers drop or add a space at the start of a text, so all is read and written after a line break.
        self._anchor: list[int] = tokenizer.encode("\n", add_special_tokens=False)
        self.line_end = self._anchor[-1]

    def encode(self, texts: Sequence[str]) -> list[tuple[int, ...]]:
        if not texts:
            return []
        # With special tokens split, a word such as "<|im_end|>" stays text.
        rows = self._tokenizer([f"\n{text}" for text in texts], add_special_tokens=False, split_special_tokens=True)
        return [tuple(row[len(self._anchor) :]) for row in rows["input_ids"]]

    def of_phrase(self, tokens: Sequence[str]) -> tuple[int, ...]:
        """As it stands inside a sentence."""
        return self.encode([detokenise(["_", *tokens], inside=True)[1:]])[0]

    def by_token(self, tokens: Sequence[str]) -> list[tuple[int, ...]]:
        return self.encode(
            [token if token in NO_SPACE_BEFORE or CLITIC.fullmatch(token) else f" {token}" for token in tokens]
        )

    @cached_property
    def texts(self) -> list[str]:
        rows = [[*self._anchor, piece] for piece in range(len(self._tokenizer))]
        return [text.partition("\n")[2] for text in self._tokenizer.batch_decode(rows)]

    @cached_property
    def beginnings(self) -> list[int]:
        """The pieces that start a word."""
        return [
            i for i, text in enumerate(self.texts) if BEGINNING.fullmatch(text) and not ABBREVIATION.fullmatch(text)
        ]

    @cached_property
    def endings(self) -> list[int]:
        """The pieces that carry a word on."""
        return [piece for piece, text in enumerate(self.texts) if ENDING.fullmatch(text)]

    @cached_property
    def marks(self) -> dict[str, int]:
        """Those that a writer adds by itself. A semicolon or a colon mostly joins two halves that do not belong."""
        marks = [*END_MARKS, *(mark for mark in INNER_MARKS if mark not in "$%;:")]
        return {mark: pieces[0] for mark, pieces in zip(marks, self.encode(marks), strict=True) if len(pieces) == 1}
