"""One round of the word-level writer: it draws layouts, fills them, filters the drafts and scores them.

If too few drafts have the wanted labels, Gibbs chains steer the best ones towards those labels.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.generation.constraints.ban import BANNED
from wordpin.generation.constraints.base import row_of, wanted_and_best_other
from wordpin.generation.constraints.form import LOOPED, REPEATED, UNBALANCED, WRONG_ARTICLE
from wordpin.generation.constraints.labels import missed_label
from wordpin.generation.constraints.novelty import COPIED
from wordpin.generation.constraints.room import no_room_error
from wordpin.generation.writers.base import Draft, DraftCounts, Steps, request_random
from wordpin.generation.writers.gru.decoder import Decoder
from wordpin.generation.writers.gru.encoded import Encoded
from wordpin.generation.writers.gru.layout import FREE, Layouts
from wordpin.generation.writers.gru.names import with_names
from wordpin.generation.writers.gru.network import WriterNetwork
from wordpin.generation.writers.gru.polish import polish
from wordpin.generation.writers.gru.ranking import quality
from wordpin.generation.writers.gru.statistics import CorpusStatistics
from wordpin.generation.writers.gru.token_sampler import TokenSampler
from wordpin.generation.writers.rules import GruRules
from wordpin.models.sampling.components import Floats, GibbsModels
from wordpin.models.sampling.settings import WritingSettings
from wordpin.text import marks
from wordpin.text.detokenise import detokenise
from wordpin.text.forms import is_wrong_article
from wordpin.text.tokens import lowered, phrases


@dataclass(frozen=True)
class GruParts:
    """Everything that the word-level writer loads from its bundle."""

    network: WriterNetwork
    gibbs: GibbsModels
    vocabulary: Vocabulary
    statistics: CorpusStatistics
    names: dict[str, str]
    end_marks: list[int]
    settings: WritingSettings
    rules: GruRules

    @cached_property
    def counts(self) -> Floats:
        return np.array(self.vocabulary.counts) + 1.0


class _Scored(NamedTuple):
    words: list[int]
    layout: list[int]
    row: int  # among its round's drafts
    score: float
    label_fault: str | None


class GruDrafting:
    def __init__(self, parts: GruParts, constraints: Encoded, seed: int) -> None:
        self._parts, self._constraints = parts, constraints
        self._random = request_random(seed, (constraints.pins, constraints.labels))
        self._end_marks = [mark for mark in parts.end_marks if (mark,) not in constraints.banned]
        self._layouts = Layouts(constraints, parts.statistics, self._end_marks, parts.rules)
        if not self._layouts.lengths:
            has_banned_phrases = any(len(phrase) > 1 for phrase in constraints.banned)
            raise no_room_error(constraints.longest, "tokens", with_bans=has_banned_phrases)
        self._fixes_articles = constraints.source.info.is_english
        self._typed = {o[0]: typed[0] for pin in constraints.source.plan.pins for o, typed in pin.capitals.items()}
        self._seen: set[tuple[int, ...]] = set()
        self.tally = DraftCounts()

    @cached_property
    def _decoder(self) -> Decoder:
        parts, permitted = self._parts, self._constraints.permitted
        last = np.isin(np.arange(len(parts.vocabulary)), self._end_marks)
        if not self._layouts.ends_in_mark:
            last = permitted & parts.vocabulary.is_word
        counts = torch.from_numpy(parts.counts).float()
        samplers = (TokenSampler(parts.network.output, mask, counts, parts.settings) for mask in (permitted, last))
        return Decoder(parts.network, self._constraints.labels, *samplers)

    def round(self) -> Steps[list[Draft]]:
        yield from ()  # it asks nothing of a runtime
        settings, rules = self._parts.settings, self._parts.rules
        count = rules.at_effort(settings.drafts, self._constraints.source.plan.effort)
        layouts = self._layouts.draw(count, self._random)
        sentences = self._decoder.fill(layouts, self._random)
        drafts = self._scored(sentences, layouts)
        valid, changed = list(filter(self._has_labels, drafts)), []
        sweeps = settings.polish_sweeps or (rules.rescue_sweeps if len(valid) < min(settings.kept, len(drafts)) else 0)
        if sweeps and drafts:
            best = sorted(drafts, key=lambda draft: -draft.score)
            rows = np.array([draft.row for draft in best if len(draft.words) == len(best[0].words)][: rules.polished])
            starts, layouts = sentences.take(rows), layouts.take(rows)
            steered = polish(self._parts.gibbs, starts, layouts, self._constraints, sweeps, rules, self._random)
            polished, before = filter(self._has_labels, self._scored(steered, layouts)), list(starts)
            changed = [
                self._in_words(each).changed_by_gibbs() if each.words != before[each.row] else self._in_words(each)
                for each in polished
            ]
        return [*map(self._in_words, valid), *changed]

    def _in_words(self, draft: _Scored) -> Draft:
        """Converts a draft from token ids to text, restoring names and the capitals that were typed."""
        vocabulary = self._parts.vocabulary
        written = with_names([vocabulary.written[word] for word in draft.words], self._parts.names)
        pinned = [vocabulary.words[word] if word != FREE else "" for word in draft.layout]
        for pin in self._constraints.source.plan.pins:
            for option, typed in pin.capitals.items():
                starts = (at for at, phrase in enumerate(phrases(pinned, len(option))) if phrase == option)
                if (start := next((at for at in starts if at + 1 >= (pin.position or 0)), None)) is not None:
                    written[start : start + len(typed)] = [
                        t if t != t.lower() else w for t, w in zip(typed, written[start:], strict=False)
                    ]
                    pinned[start] = ""
        tokeniser = self._constraints.source.info.tokeniser
        for word in tokeniser.whole:  # its parts become one token again, as it was typed
            parts = tuple(tokeniser.plain(word))
            while parts in (runs := list(phrases(lowered(written), len(parts)))) and len(parts) > 1:
                written[runs.index(parts) : runs.index(parts) + len(parts)] = [word]
        pins = ((place, vocabulary.words[word]) for place, word in enumerate(draft.layout) if word != FREE)
        return Draft(detokenise(written), draft.score, next(pins, None))

    def _scored(self, sentences: Sentences, layouts: Sentences) -> list[_Scored]:
        """Drops the faulty drafts, and scores the rest."""
        parts = self._parts
        if self._fixes_articles:
            sentences = self._with_right_articles(sentences, layouts)
        copies = parts.statistics.copied(sentences, parts.vocabulary.is_word)
        faults = [self._fault(*row) for row in zip(sentences, layouts, copies, strict=True)]
        self.tally.drafted += len(sentences)
        self.tally.faults.update(filter(None, faults))
        rows = np.flatnonzero([not fault for fault in faults])
        if not len(rows):
            return []
        sentences, layouts = sentences.take(rows), layouts.take(rows)
        wanted, others = {}, {}
        for attribute, value in self._constraints.labels.items():
            probabilities = np.exp(parts.gibbs.discriminators[attribute].log_probs_of(sentences))
            wanted[attribute], others[attribute] = wanted_and_best_other(probabilities, value)
        labels = {attribute: np.array(column) for attribute, column in wanted.items()}
        scores = quality(parts.network, parts.statistics, parts.counts, sentences, labels, parts.rules)
        thresholds = self._constraints.source.info.thresholds
        return [
            _Scored(words, layout, row, scores[at], missed_label(row_of(wanted, at), row_of(others, at), thresholds))
            for at, (words, layout, row) in enumerate(zip(sentences, layouts, rows.tolist(), strict=True))
        ]

    def _with_right_articles(self, sentences: Sentences, layouts: Sentences) -> Sentences:
        """Swaps a wrong "a" or "an" for the other, if it is not pinned and the other is permitted."""
        vocabulary, tokens = self._parts.vocabulary, sentences.tokens.copy()
        articles = vocabulary.known(["a", "an"])
        for at in np.flatnonzero(np.isin(tokens[:-1], articles) & (layouts.tokens[:-1] == FREE)):
            if is_wrong_article(vocabulary.words[tokens[at]], self._spelt(tokens[at + 1])):
                other = articles[-1] if tokens[at] == articles[0] else articles[0]
                tokens[at] = other if self._constraints.permitted[other] else tokens[at]
        return replace(sentences, tokens=tokens)

    def _spelt(self, word: int) -> str:
        return self._typed.get(self._parts.vocabulary.words[word]) or self._parts.vocabulary.written[word]

    def _fault(self, words: list[int], layout: list[int], is_copy: bool) -> str:
        """Returns why a draft is dropped before it is scored, or "". The search checks the survivors again.

        This filter does not call `Constraints.fault`, because its rules differ. It uses the layout to tell pinned
        tokens from free ones, also rejects stray punctuation and doubled words, and compares a draft with every earlier
        draft, not only the accepted ones. Scores are relative to the survivors of a round, so any change here changes
        the sentences that a seed gives.
        """
        vocabulary = self._parts.vocabulary
        if is_copy and not self._constraints.source.plan.allow_copies:
            return COPIED
        if self._constraints.holds_banned(words):
            return BANNED
        if not marks.is_balanced(tokens := vocabulary.decode(words)):
            return UNBALANCED
        if marks.has_stray_mark(tokens, [cell == FREE for cell in layout]):
            return "had stray punctuation"
        if self._fixes_articles and any(
            is_wrong_article(tokens[at], self._spelt(words[at + 1])) and FREE in layout[at : at + 2]
            for at in range(len(words) - 1)
        ):
            return WRONG_ARTICLE
        if _loops(words, layout):
            return LOOPED
        if (wording := tuple(word for word in words if vocabulary.is_word[word])) in self._seen:
            return REPEATED
        self._seen.add(wording)
        return ""

    def _has_labels(self, draft: _Scored) -> bool:
        if draft.label_fault:
            self.tally.faults[draft.label_fault] += 1
        return not draft.label_fault


def _loops(words: list[int], layout: list[int]) -> bool:
    """Returns whether a word is doubled or a bigram repeats, unless both tokens are pinned."""
    counts = Counter(phrases(words, 2))
    pairs = zip(phrases(words, 2), phrases(layout, 2), strict=True)
    return any(FREE in cells and (pair[0] == pair[1] or counts[pair] > 1) for pair, cells in pairs)
