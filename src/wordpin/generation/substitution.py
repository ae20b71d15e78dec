"""Searches with an ordinary noun in place of a pinned term that the models do not know, and then puts the term back.

So the writer and the critic both work with "tent", and the sentence has "sarnift". Training finds those nouns (see
`writers.pretrained.stand_ins`).
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from wordpin.errors import UserError
from wordpin.generation.constraints import registry
from wordpin.generation.constraints.base import Candidate, Constraints, ModelInfo
from wordpin.generation.constraints.words import Words
from wordpin.text.forms import article_before

LAST_ARTICLE = re.compile(r"\b([Aa])n? $")


@dataclass(frozen=True)
class Substitution:
    constraints: Constraints  # of the request with the nouns
    terms: dict[str, str]  # each noun's term, as a sentence spells it

    @classmethod
    def of(cls, values: Mapping[str, Any], info: ModelInfo) -> Self | None:
        """Returns None unless a term with a stand-in is pinned by itself, with no meaning or part of speech."""
        described = {word.lower() for key in ("meaning", "pos") for word in values.get(key, ())}
        pins = values.get("words", ())
        nouns = {
            text: info.stand_ins[text.lower()] for text, _ in pins if text.lower() in info.stand_ins.keys() - described
        }
        words = [(nouns.get(text, text), position) for text, position in pins]
        if not nouns or len({text.lower() for text, _ in words}) < len({text.lower() for text, _ in pins}):
            return None  # two pins would have become the same word
        parts = {**values.get("pos", {}), **dict.fromkeys(nouns.values(), "noun")}
        try:
            constraints = registry.parse_for_writing({**values, "words": tuple(words), "pos": parts}, info)
        except UserError:  # the noun is banned, for example
            return None
        return cls(constraints, {noun: info.vocabulary.usual_case(text) for text, noun in nouns.items()})

    def restored(self, drafts: list[Candidate], asked: Constraints) -> list[Candidate]:
        """Returns the drafts with their terms, ready for the request's own check. Each keeps its sense score."""
        candidates = asked.criticised(asked.candidates(list(map(self._with_terms, drafts))))
        return [
            replace(each, assessment=each.assessment._replace(log_odds=draft.assessment.log_odds))
            if each.assessment and draft.assessment
            else each
            for each, draft in zip(candidates, drafts, strict=True)
        ]

    def _with_terms(self, draft: Candidate) -> str:
        text = draft.text
        for _, (start, end) in reversed(self.constraints[Words].spans(draft)):
            if term := self.terms.get(text[start:end].lower()):
                before = LAST_ARTICLE.sub(rf"\g<1>{article_before(term)[1:]} ", text[:start])
                text = before + (term if start else term[0].upper() + term[1:]) + text[end:]
        return text
