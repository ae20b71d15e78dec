"""Applies the masked language model to text: hidden states, cloze scores, and proposals for masked words."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor

from wordpin.inference.hub.files import ModelFiles
from wordpin.inference.runtime.encoder import Encoder, batches_by_length
from wordpin.inference.runtime.int8 import SAMPLES
from wordpin.text.marks import is_word
from wordpin.text.tokens import Phrase

WHOLE_WORD, FIRST_WORD = re.compile(" (?:[a-z]+|I)"), re.compile("[A-Z][a-z]*")

Span = tuple[int, int]  # a slice of a text
Offers = list[tuple[str, float]]  # words, each with its log-probability


class Features(NamedTuple):
    """The encoder's hidden states for one batch of texts."""

    places: list[int]  # the index of each text among all that were given
    encodings: list[Encoding]
    states: Tensor  # [tokens of the whole batch, size]


class MaskedModel:
    def __init__(self, files: ModelFiles, device: torch.device) -> None:
        self.encoder, self.tokenizer = Encoder(files, device), Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self.tokenizer.enable_truncation(self.encoder.longest_row)
        [self.mask] = self.tokenizer.encode("<mask>", add_special_tokens=False).ids
        self.tokenizer.encode_special_tokens = True  # so that a pinned "<mask>" stays text
        self._calibrate()

    @torch.inference_mode()
    def _calibrate(self) -> None:
        """Gives layers that compute in 8 bits their first inputs, with masks among them."""
        rows = [self.tokenizer.encode(text).ids for text in SAMPLES]
        rows = [[self.mask if at % 8 == 3 else token for at, token in enumerate(row)] for row in rows]
        self.encoder.guesses(rows, [(row, at) for row, own in enumerate(rows) for at in range(len(own))])

    def features(self, texts: Sequence[str], layers: list[int]) -> Iterator[Features]:
        """Yields batches in which each token's states after the given layers are concatenated."""
        encodings = list(map(self.tokenizer.encode, texts))
        for places in batches_by_length([each.ids for each in encodings]):
            own = [encodings[at] for at in places]
            states = list(itertools.islice(self.encoder.states([each.ids for each in own]), max(layers)))
            yield Features(places, own, torch.cat([states[layer - 1] for layer in layers], dim=1))

    def cloze_scores(self, texts: Sequence[str], hidden: Sequence[Span]) -> list[float]:
        """Returns each text's cloze score: the mean log-probability of the tokens in its span when they are masked."""
        encodings = list(map(self.tokenizer.encode, texts))
        columns = [tokens_in(encoding, span) for encoding, span in zip(encodings, hidden, strict=True)]
        rows = [
            [self.mask if column in own else token for column, token in enumerate(encoding.ids)]
            for encoding, own in zip(encodings, columns, strict=True)
        ]
        found = [0.0] * len(texts)
        for batch in batches_by_length(rows):
            places = [(row, column) for row, at in enumerate(batch) for column in columns[at]]
            guesses = self.encoder.guesses([rows[at] for at in batch], places).cpu()
            for (row, column), guess in zip(places, guesses, strict=True):
                at = batch[row]
                found[at] += guess[encodings[at].ids[column]].item() / len(columns[at])
        return found

    def offers(self, sentences: Sequence[Phrase], hidden: Sequence[Sequence[int]], count: int) -> list[Offers]:
        """Masks each sentence's words at `hidden`, and returns the likeliest words for the first of those positions."""
        rows, places = list[list[int]](), []
        for tokens, own in zip(sentences, hidden, strict=True):
            row, columns = self._with_masks(tokens, own)
            places.append((len(rows), columns[own[0]]))
            rows.append(row)
        if max(map(len, rows)) > self.encoder.longest_row:
            return [[] for _ in rows]
        best = self.encoder.guesses(rows, places).topk(count)
        offers = []
        for own, tokens, log_probs in zip(hidden, best.indices.tolist(), best.values.tolist(), strict=True):
            form = WHOLE_WORD if own[0] else FIRST_WORD
            texts = (self.tokenizer.decode([token]) for token in tokens)
            offers.append([(text.strip(), p) for text, p in zip(texts, log_probs, strict=True) if form.fullmatch(text)])
        return offers

    def _with_masks(self, tokens: Phrase, hidden: Sequence[int]) -> tuple[list[int], dict[int, int]]:
        """Returns the token ids with one mask for each hidden word, and the column of each mask."""
        start, end = self.tokenizer.encode("").ids
        row, columns = [start], {}
        for at, token in enumerate(tokens):
            if at in hidden:
                columns[at] = len(row)
                row.append(self.mask)
            else:
                text = f" {token}" if at and is_word(token) else token
                row += self.tokenizer.encode(text, add_special_tokens=False).ids
        return [*row, end], columns


def tokens_in(encoding: Encoding, span: Span) -> list[int]:
    return [column for column, (start, end) in enumerate(encoding.offsets) if start < span[1] and span[0] < end]
