"""Checks the part of speech of pinned words.

A request may ask for one. An inflected form implies one too: "left" is a form of "leave" only as a verb. The check
needs the critic's tagger, so without the critic drafts are only steered.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from wordpin.generation.constraints.base import Candidate, Constraint, Constraints
from wordpin.generation.constraints.decoding_plan import DecodingPlan, Pin
from wordpin.generation.constraints.values import Text
from wordpin.generation.constraints.words import Words
from wordpin.text.forms import PARTS_OF_SPEECH, forms_by_part, parts_of
from wordpin.text.tokens import Phrase, lowered

NAMES = "noun, verb, adjective or adverb"
# Words that the prompt may put before a pin, to show how it is meant.
CUES = {"noun": ("the", "a", "his"), "verb": ("to", "will", "they"), "adjective": ("is", "a", "very"), "adverb": ()}
DETERMINERS = frozenset({"a", "an", "the", "my", "your", "his", "its", "our", "their", "every"})
BEFORE_VERBS = frozenset({"i", "we", "they", "he", "she", "would", "could", "should", "don't", "didn't", "can't"})
NEVER_AFTER = {"noun": BEFORE_VERBS, "adjective": BEFORE_VERBS, "verb": DETERMINERS, "adverb": DETERMINERS}


@dataclass(frozen=True)
class PartsOfSpeech(Constraint):
    key, value_type = "pos", dict[Text, Literal[*PARTS_OF_SPEECH]]  # type: ignore[valid-type]
    expects = f"a mapping from pinned words to {NAMES}"

    words: Words
    asked: dict[str, str]  # the part of speech that is asked for, by the pin's text
    never_after: dict[str, frozenset[str]]  # for each form of those pins, the words that must not precede it

    @staticmethod
    def merged(from_flags: dict[str, str], from_line: dict[str, str]) -> dict[str, str]:
        return from_flags | from_line

    @classmethod
    def parse(cls, value: Mapping[str, str] | None, earlier: Constraints) -> Self:
        words = earlier[Words]
        asked = words.by_pin(value or {}, "a part of speech", "parts of speech")
        forms = ((form, asked[pin.text]) for pin in words.pins if pin.text in asked for (form,) in _single(pin))
        return cls(words, asked, {form: NEVER_AFTER[part] for form, part in forms if parts_of(form) != {part}})

    def planned(self, plan: DecodingPlan) -> DecodingPlan:
        pins = (_as_part(pin, self.asked[pin.text]) if pin.text in self.asked else pin for pin in plan.pins)
        return replace(plan, pins=tuple(pins))

    def may_follow(self, before: Phrase, token: str) -> bool:
        return not (self.never_after and before and before[-1].lower() in self.never_after.get(token, ()))

    def fault(self, candidate: Candidate) -> str | None:
        for pin, (start, end) in self.words.spans(candidate) if candidate.assessment else ():
            written = candidate.text[start:end].lower()
            parts, known = self._permitted(pin, written), parts_of(written)
            # If the dictionary allows only permitted parts, it is trusted over the tagger.
            if not parts or (known and known <= parts):
                continue
            # Either end may be a phrase's head: "back up", "special effects".
            tags = {candidate.part_of_speech(start), candidate.part_of_speech(start + written.rfind(" ") + 1)}
            # Word lists may call "my" an adjective, while the tagger calls it "other".
            is_function_word = tags == {"other"} and known.isdisjoint(parts)
            if tags.isdisjoint(parts) and not is_function_word:
                return "had a pinned word as another part of speech"
        return None

    def _permitted(self, pin: Pin, written: str) -> set[str]:
        """Returns the parts of speech that the pin may have in this written form. Empty means that any will do."""
        if pin.text in self.asked:
            return {self.asked[pin.text]}
        typed = [option[0] for option in map(lowered, pin.asked) if len(option) == 1]
        if written in typed:
            return set()
        return {part for word in typed for part, forms in forms_by_part(word).items() if written in forms}


def _single(pin: Pin) -> list[Phrase]:
    return [option for option in pin.options if len(option) == 1]


def _as_part(pin: Pin, part: str) -> Pin:
    """Returns the pin with cue words for the prompt, and without the forms that belong to other parts of speech."""
    typed = set(map(lowered, pin.asked))
    words = [option for option in pin.asked if len(option) == 1]
    forms = {(form,) for (word,) in words for form in forms_by_part(word.lower()).get(part, ())}
    options = tuple(option for option in pin.options if len(option) > 1 or option in typed | forms)
    unclear = [word for (word,) in words if parts_of(word.lower()) != {part}]
    cued = tuple((cue, word) for word in unclear for cue in CUES[part])
    return replace(pin, options=options, cued=cued, part_of_speech=part)
