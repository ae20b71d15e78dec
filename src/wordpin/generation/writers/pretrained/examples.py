"""Builds the adapters' training examples: each sentence is paired with a random request that it meets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.writers.pretrained.prompts import InputFormat
from wordpin.generation.writers.pretrained.subwords import Subwords
from wordpin.inference.runtime.tree import Signals
from wordpin.text.forms import lemmas_of
from wordpin.text.marks import END_MARKS, is_word

PIN_COUNTS = (0.03, 0.43, 0.12, 0.3, 0.08, 0.04)  # how often a random request has 0, 1, 2 ... pins
LABEL_SHOWN = 0.6
LENGTH_KNOWN = {True: 0.8, False: 0.3}  # for a request with positions, and for one without
ONE_CUE = 0.25  # how often a meaning is cut down to its longest word, as users type "bank (river)"
COMMON_RANK = 1500  # commoner words are pinned less often, in proportion to their rank
FIRST_WEIGHT = 1000


class Habits(NamedTuple):
    """How often a sentence's request has each feature."""

    placed: float = 0.3  # its pins have positions
    inflected: float = 0.25  # its pins may take any form
    meaning: float = 0  # it gives the meaning of its word
    own_pins: float = 1  # it has the words that the sentence was written for, and not random ones


class OwnPin(NamedTuple):
    places: range  # its tokens in the sentence
    lemma: str


class TrainingSentence(NamedTuple):
    tokens: list[str]  # with their case
    labels: list[str]
    pins: Sequence[OwnPin] = ()  # the words that it was written for, from left to right, if they are known
    meaning: str = ""
    has_gaps: bool = False  # whether those are the parts of one phrase
    habits: Habits = Habits()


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
    never_pinned: frozenset[str] = frozenset()  # lower-case words that are kept for a test

    def draw(self, sentence: TrainingSentence, random: np.random.Generator) -> Example:
        """Returns an example whose prompt has a random choice of the sentence's words, positions and labels."""
        tokens, habits = sentence.tokens, sentence.habits
        is_placed, inflect = random.random() < habits.placed, random.random() < habits.inflected
        is_own = bool(sentence.pins) and random.random() < habits.own_pins
        pins = list(sentence.pins) if is_own else self._random_pins(tokens, is_placed, random)
        has_gaps = is_own and sentence.has_gaps
        placed = pins if is_placed and not has_gaps else []
        if len(placed) > 1 and random.random() < 0.2:
            placed = [placed[random.integers(len(placed))]]
        ordered = [*placed, *(pin for pin in pins if pin not in placed)]
        words = [pin.lemma if inflect else self._as_typed(tokens, pin.places) for pin in ordered]
        if has_gaps:
            words = [self.format.with_gaps(words)]
        if is_own and sentence.meaning and random.random() < habits.meaning:
            meaning = max(sentence.meaning.split(), key=len) if random.random() < ONE_CUE else sentence.meaning
            words = [self.format.with_meaning(words[0], meaning), *words[1:]]
        shown = [label for label in sentence.labels if random.random() < LABEL_SHOWN]
        length = len(tokens) if random.random() < LENGTH_KNOWN[bool(placed)] else None
        return self._example(tokens, self.format.prompt(words, shown, inflect), pins, placed, length)

    def _random_pins(self, tokens: list[str], is_placed: bool, random: np.random.Generator) -> list[OwnPin]:
        lower = [token.lower() for token in tokens]
        floor = 150 if is_placed else 20  # requests for positions also name words such as "the"
        weights = np.clip([self.vocabulary.ids.get(word, COMMON_RANK) for word in lower], floor, COMMON_RANK) ** 0.8
        weights *= [is_word(word) and word not in self.never_pinned for word in lower]
        weights *= [FIRST_WEIGHT if word in self.pinned_first else 1 for word in lower]
        count = min(int(random.choice(len(PIN_COUNTS), p=PIN_COUNTS)), int(np.count_nonzero(weights) + 1) // 2)
        chosen = random.choice(len(tokens), count, replace=False, p=weights / weights.sum()).tolist()
        typed = {at: self._as_typed(tokens, range(at, at + 1)) for at in sorted(chosen)}
        return [
            OwnPin(range(at, at + 1), min(lemmas_of(word) or [word], key=len) if word.islower() else word)
            for at, word in typed.items()
        ]

    def _as_typed(self, tokens: list[str], places: range) -> str:
        """Returns the words as a request would have them, without the capital of a sentence's start."""
        return " ".join(tokens[at] if at else self.vocabulary.usual_case(tokens[0].lower()) for at in places)

    def plain(self, tokens: list[str]) -> Example:
        """Returns an example with an empty prompt, for scoring and classifying."""
        return self._example(tokens, self.format.prompt([], [], False), [], [], None)

    def _example(
        self, tokens: list[str], prompt: str, pins: list[OwnPin], placed: list[OwnPin], length: int | None
    ) -> Example:
        def after(written: int) -> Signals:
            # The writer takes a whole phrase in one move, so it counts as written from its first token on.
            written = next((pin.places.stop for pin in pins if written - 1 in pin.places), written)
            to_pin = next((pin.places.start - written for pin in placed if pin.places.start >= written), None)
            unwritten = sum(pin.places.start >= written for pin in pins)
            return self.format.signals(to_pin, length and length - written, unwritten)

        by_token = self.subwords.by_token(tokens)
        signals = [after(written) for written, own in enumerate(by_token, start=1) for _ in own]
        spelt = [token for own in by_token for token in own]
        targets = [*spelt, self.subwords.line_end]
        if self.format.joins_line_end and tokens and tokens[-1] in END_MARKS:
            [ending] = self.subwords.encode([f"{tokens[-1]}\n"])
            targets[-2:] = ending if len(ending) == 1 else targets[-2:]
        return Example(self.subwords.encode([prompt])[0], spelt, [after(0), *signals], targets)
