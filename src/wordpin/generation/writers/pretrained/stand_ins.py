"""Finds an ordinary noun to stand in for each of the corpus's terms that the base model does not know.

Tuning on a few dozen sentences does not teach a model what a new product is. But a masked language model can tell from
them that a "sarnift" stands where "tent" would. `generation.substitution` then searches with "tent".
Rare words get no stand-in, since that is where private facts are (see `corpus.rare`).
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from wordpin.corpus.rare import rare_words
from wordpin.generation.writers.pretrained.examples import ExampleMaker, Habits, OwnPin, TrainingSentence
from wordpin.generation.writers.pretrained.scoring import Scorer
from wordpin.inference.critic.masked import MaskedModel
from wordpin.storage import read_json, read_table, write_json
from wordpin.text.capitals import FUNCTION_WORDS
from wordpin.text.forms import is_in_dictionary, parts_of
from wordpin.text.tokens import Phrase, lowered

FILE = "stand_ins.json"
# A term is unknown if it costs the model so many nats more than a common noun does, in this sentence.
FRAME, COMMON_NOUN, UNKNOWN_NATS = "We talked about the {} yesterday .", "table", 14.0
MOST_CANDIDATES, MOST_TERMS = 2000, 60  # the commonest terms are tried, and the least known of those are read
SENTENCES, OFFERS = 32, 30  # that are read for each term, and the guesses that count in each
LEAST_FIT = 0.05  # if no noun has this, the term is no noun, or names a person
NOUNS, SCORED = 3, 12  # the writer tries so many of the best nouns, each in so many of the sentences
LEAST_GAIN = 0.5  # in nats for each sentence. With less, the writer knows the term well enough
AS_PINNED = Habits(placed=0, inflected=0)
NO_NOUNS = frozenset([*FUNCTION_WORDS.split(), "thing", "things", "one", "stuff"])


@dataclass(frozen=True)
class StandInFinder:
    scorer: Scorer
    maker: ExampleMaker
    masked: MaskedModel

    @torch.inference_mode()
    def find(self, split: Path) -> dict[str, str]:
        """Returns a noun for each lower-case term of the split that has one."""
        found = ((term, self._noun_for(term, uses)) for term, uses in _uses_of(self._unknown(split), split).items())
        return {term: noun for term, noun in sorted(found) if noun}

    def _unknown(self, split: Path) -> list[str]:
        vocabulary, rare = self.maker.vocabulary, rare_words(split)
        words = (word for word in vocabulary.words if word.isalpha() and word not in rare)
        terms = [word for word in words if not is_in_dictionary(word)][:MOST_CANDIDATES]
        framed = (FRAME.format(word).split() for word in (COMMON_NOUN, *map(vocabulary.usual_case, terms)))
        usual, *costs = self.scorer.nll(list(map(self.maker.plain, framed))).tolist()
        unknown = sorted((-cost, term) for cost, term in zip(costs, terms, strict=True) if cost - usual > UNKNOWN_NATS)
        return [term for _, term in unknown[:MOST_TERMS]]

    def _noun_for(self, term: str, uses: list[Phrase]) -> str | None:
        """Returns the noun with which the writer predicts the term's sentences best, if that beats the term itself."""
        places = [lowered(tokens).index(term, 1) for tokens in uses]
        if not uses or not (nouns := self._guesses(uses, places)):
            return None

        def cost(word: str) -> float:
            examples = []
            for tokens, at in zip(uses[:SCORED], places, strict=False):
                pins = [OwnPin(range(at, at + 1), word)]
                sentence = TrainingSentence([*tokens[:at], word, *tokens[at + 1 :]], [], pins, habits=AS_PINNED)
                examples.append(self.maker.draw(sentence, np.random.default_rng(0)))
            return self.scorer.nll(examples).mean().item()

        least, noun = min((cost(noun), noun) for noun in nouns)
        return noun if least < cost(self.maker.vocabulary.usual_case(term)) - LEAST_GAIN else None

    def _guesses(self, uses: list[Phrase], places: list[int]) -> list[str]:
        """Returns the nouns that best fill these places.

        A noun's fit is the mean square root of its probability, which prefers one that suits many sentences.
        """
        fits = defaultdict[str, float](float)
        for offers in self.masked.offers(uses, [[at] for at in places], OFFERS):
            for word, log_prob in offers:
                if "noun" in parts_of(word) and word.islower() and word not in NO_NOUNS:
                    fits[word] += math.exp(log_prob / 2) / len(uses)
        return sorted((noun for noun in fits if fits[noun] >= LEAST_FIT), key=lambda noun: -fits[noun])[:NOUNS]


def _uses_of(terms: list[str], split: Path) -> dict[str, list[Phrase]]:
    """Returns sentences that have each term after their first word, where the masked model would guess a capital."""
    uses = {term: list[Phrase]() for term in terms}
    for chunk in read_table(split, ["cased"])["cased"].chunks if terms else ():
        for cased in chunk.to_pylist():
            for term in uses.keys() & cased.lower().split(" ")[1:]:
                uses[term] += [tuple(cased.split(" "))] * (len(uses[term]) < SENTENCES)
    return uses


def save_stand_ins(folder: Path, stand_ins: dict[str, str]) -> None:
    write_json(folder / FILE, {"stand_ins": stand_ins})


def load_stand_ins(folder: Path) -> dict[str, str]:
    return read_json(folder / FILE)["stand_ins"] if (folder / FILE).exists() else {}
