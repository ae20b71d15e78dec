"""Builds the adapters' training examples: each sentence is paired with a random request that it meets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.inference.runtime.tree import Signals
from wordpin.text.forms import lemmas_of
from wordpin.text.marks import END_MARKS, is_word

PIN_COUNTS = (0.03, 0.33, 0.14, 0.34, 0.11, 0.05)  # how often a request has 0, 1, 2 ... pins
PLACED, INFLECTED, LENGTH_KNOWN, LABEL_SHOWN = 0.35, 0.25, 0.85, 0.6
COMMON_RANK = 1500  # commoner words are pinned less often, in proportion to their rank
FIRST_WEIGHT = 1000


class Example(NamedTuple):
    prompt: tuple[int, ...]
    tokens: list[int]  # the sentence's subword tokens
    signals: list[Signals]  # one for the prompt's last token, and one for each of the sentence's tokens
    targets: list[int]  # what is to be predicted: the sentence and its line's end


@dataclass(frozen=True)
class ExampleMaker:
    subwords: Subwords
    vocabulary: Vocabulary
    format: InputFormat
    pinned_first: frozenset[str] = frozenset()  # lower-case words that are pinned in preference to all others

    def draw(self, tokens: list[str], labels: list[str], random: np.random.Generator) -> Example:
        """Returns an example whose prompt has a random choice of the sentence's words, positions and labels."""
        ranks = [self.vocabulary.ids.get(token.lower(), COMMON_RANK) for token in tokens]
        is_placed, inflect = random.random() < PLACED, random.random() < INFLECTED
        floor = 150 if is_placed else 20  # requests for positions also name words such as "the"
        weights = np.clip(ranks, floor, COMMON_RANK) ** 0.8 * list(map(is_word, tokens))
        weights *= [FIRST_WEIGHT if token.lower() in self.pinned_first else 1 for token in tokens]
        count = min(int(random.choice(len(PIN_COUNTS), p=PIN_COUNTS)), int(np.count_nonzero(weights) + 1) // 2)
        places = random.choice(len(tokens), count, replace=False, p=weights / weights.sum()).tolist()
        placed = sorted(places[: count if random.random() < 0.8 else 1]) if is_placed else []
        ordered = [*placed, *sorted(place for place in places if place not in placed)]
        words = [self.vocabulary.usual_case(tokens[0].lower()) if place == 0 else tokens[place] for place in ordered]
        if inflect:
            words = [min(lemmas_of(word) or [word], key=len) if word.islower() else word for word in words]
        shown = [label for label in labels if random.random() < LABEL_SHOWN]
        length = len(tokens) if random.random() < LENGTH_KNOWN else None
        return self._example(tokens, self.format.prompt(words, shown, inflect), places, placed, length)

    def plain(self, tokens: list[str]) -> Example:
        """Returns an example with an empty prompt, for scoring and classifying."""
        return self._example(tokens, self.format.prompt([], [], False), [], [], None)

    def _example(
        self, tokens: list[str], prompt: str, pins: list[int], placed: list[int], length: int | None
    ) -> Example:
        def after(written: int) -> Signals:
            to_pin = next((place - written for place in placed if place >= written), None)
            return self.format.signals(to_pin, length and length - written, sum(place >= written for place in pins))

        by_token = self.subwords.by_token(tokens)
        signals = [after(written) for written, own in enumerate(by_token, start=1) for _ in own]
        spelt = [token for own in by_token for token in own]
        targets = [*spelt, self.subwords.line_end]
        if self.format.joins_line_end and tokens and tokens[-1] in END_MARKS:
            [ending] = self.subwords.encode([f"{tokens[-1]}\n"])
            targets[-2:] = ending if len(ending) == 1 else targets[-2:]
        return Example(self.subwords.encode([prompt])[0], spelt, [after(0), *signals], targets)
