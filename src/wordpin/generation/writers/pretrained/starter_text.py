"""Turns the starter's lines into training sentences, by finding the words that each was written for."""

import itertools
import random
from collections.abc import Iterable, Sequence

from wordpin.generation.writers.model_info import TOKENISER
from wordpin.generation.writers.pretrained.examples import Habits, OwnPin, TrainingSentence
from wordpin.starter.text import Line, lines
from wordpin.text.forms import forms_of
from wordpin.text.tokens import Phrase, Tokeniser, lowered

# How each kind of sentence is asked for. Any other kind has the defaults.
HABITS = {
    "words": Habits(placed=0.15, inflected=0.1, meaning=0.25, own_pins=0.9),
    "simple": Habits(placed=0.2, inflected=0.1, own_pins=0.7),
    "meanings": Habits(placed=0.05, inflected=0.1, meaning=0.9),
    "phrasal_verbs": Habits(placed=0.05, inflected=0.1, meaning=0.25),
    "scenes": Habits(placed=0.05, inflected=0.8),
    "unrelated": Habits(placed=0.2, inflected=0.25),
    "drafts": Habits(placed=0.15, inflected=0.4),
    "positions": Habits(placed=0.95, inflected=0),
}
# A corpus has no requests of these kinds, so a writer would forget them while it learns the corpus's voice.
REHEARSED = ("meanings", "phrasal_verbs", "unrelated", "positions")


def rehearsed(count: int, seed: int) -> list[TrainingSentence]:
    """Returns a random sample of the sentences that a project trains on beside its own."""
    pool = [line for line in lines() if line.kind in REHEARSED]
    return training_sentences(random.Random(seed).sample(pool, min(count, len(pool))))


def training_sentences(lines: Iterable[Line]) -> list[TrainingSentence]:
    tokeniser, found = Tokeniser(**TOKENISER), []
    for line in lines:
        tokens = tokeniser.cased(line.text)
        pins = own_pins(line.words, lowered(tokens), in_order=line.kind == "positions")
        habits = HABITS.get(line.kind, Habits())
        found.append(TrainingSentence(tokens, [], pins, line.meaning, len(pins) > len(line.words), habits))
    return found


def own_pins(words: Sequence[str], tokens: Phrase, in_order: bool = False) -> list[OwnPin]:
    """Returns the words that the sentence has in some form, from left to right.

    A phrase with a gap in it, as in "put the picnic off", becomes one pin for each part.
    """
    pins: list[OwnPin] = []
    for phrase in words:
        after = pins[-1].places.stop if in_order and pins else 0
        free = [at for at in range(after, len(tokens)) if not any(at in pin.places for pin in pins)]
        parts = phrase.split()
        matches = (
            [at for at in free if tokens[at] == part.lower()] or [at for at in free if tokens[at] in forms_of(part)]
            for part in parts
        )
        rising = (places for places in itertools.product(*matches) if sorted(set(places)) == list(places))
        places = min(rising, key=lambda places: places[-1] - places[0], default=())
        for _, run in itertools.groupby(range(len(places)), key=lambda part: places[part] - part):
            own = list(run)
            pins.append(OwnPin(range(places[own[0]], places[own[-1]] + 1), " ".join(parts[part] for part in own)))
    return sorted(pins, key=lambda pin: pin.places.start)
