"""Finds sentences for one request, in rounds: draft many, drop the faulty, rank the rest, keep the best few.

A round's size and its random numbers depend on the request and the seed alone, never on how many sentences are
wanted or on other requests. So asking for more only continues the same sequence.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.sampling.components import Floats, GibbsModels
from wordpin.sampling.settings import WritingSettings
from wordpin.writers.gru import marks
from wordpin.writers.gru.decoder import Decoder
from wordpin.writers.gru.encoded import Constraints, phrases
from wordpin.writers.gru.layout import FREE, Layouts
from wordpin.writers.gru.network import WriterNetwork
from wordpin.writers.gru.polish import polish
from wordpin.writers.gru.ranking import Draft, Shortlist, quality
from wordpin.writers.gru.statistics import CorpusStatistics
from wordpin.writers.gru.token_sampler import TokenSampler

SPARE_ROUNDS = 12  # a search may take these, and one more for each sentence that it finds
POLISHED, RESCUE_SWEEPS = 16, 2
RERANKED = 4  # for each sentence kept
RERANKER_WEIGHT = 6.0  # a mean times the root of a usual length is on our scale; it then counts double

Reranker = Callable[[list[list[int]]], Floats]  # each sentence's mean log-probability of a token


@dataclass(frozen=True)
class Author:
    writer: WriterNetwork
    gibbs: GibbsModels
    vocabulary: Vocabulary
    statistics: CorpusStatistics
    end_marks: list[int]
    length_limits: tuple[int, int]
    settings: WritingSettings

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return marks.word_mask(self.vocabulary)

    @cached_property
    def counts(self) -> Floats:
        return np.array(self.vocabulary.counts) + 1.0

    def permitted(self, constraints: Constraints) -> NDArray[np.bool_]:
        """The tokens that may be written inside a sentence."""
        permitted = self.is_word.copy()
        if constraints.allowed is not None:
            permitted &= np.isin(np.arange(len(permitted)), list(constraints.allowed))
        pinned = self.vocabulary.decode(constraints.pinned_words)
        permitted[marks.known([*marks.INNER_MARKS, *marks.partners(pinned)], self.vocabulary)] = True
        if banned := {self.vocabulary.words[phrase[0]] for phrase in constraints.banned if len(phrase) == 1}:
            # Whoever bans "film" does not want "film's" or "film-making" either.
            permitted &= [banned.isdisjoint([word, *re.split("['-]", word)]) for word in self.vocabulary.words]
        return permitted


class Search:
    def __init__(self, author: Author, constraints: Constraints, seed: int, reranker: Reranker | None = None) -> None:
        self._author, self._constraints, self._reranker = author, constraints, reranker
        # Requests that share a seed should not share their luck.
        request = hashlib.sha256(repr((constraints.pins, constraints.labels)).encode()).digest()
        self._generator = np.random.default_rng([seed, *request[:16]])
        self._permitted = author.permitted(constraints)
        end_marks = [mark for mark in author.end_marks if (mark,) not in constraints.banned]
        self._layouts = Layouts(constraints, author.statistics, end_marks)
        last = np.isin(np.arange(len(author.vocabulary)), end_marks)
        if not self._layouts.ends_in_mark:
            last = self._permitted & author.is_word
        counts = torch.from_numpy(author.counts).float()
        samplers = (
            TokenSampler(author.writer.output, mask, counts, author.settings) for mask in (self._permitted, last)
        )
        self._decoder = Decoder(author.writer, constraints.labels, *samplers)
        self._seen: set[tuple[int, ...]] = set()
        self.faults: Counter[str] = Counter()  # why drafts were dropped
        self.drafted = 0

    def sentences(self) -> Generator[Draft, None, None]:
        """Best first within each round. It ends when rounds stop finding any."""
        shortlist, rounds = Shortlist(), 0
        while rounds < SPARE_ROUNDS + shortlist.taken:
            rounds += 1
            with torch.inference_mode():
                drafts = self.round()
            yield from shortlist.take(drafts, self._author.settings.kept)

    def round(self) -> list[Draft]:
        settings = self._author.settings
        layouts = self._layouts.draw(settings.drafts, self._generator)
        sentences = self._decoder.fill(layouts, self._generator)
        drafts = self._judged(sentences, layouts)
        valid = [draft for draft in drafts if self._has_labels(draft)]
        sweeps = settings.polish_sweeps or (RESCUE_SWEEPS if len(valid) < min(settings.kept, len(drafts)) else 0)
        if sweeps and drafts:
            best = sorted(drafts, key=lambda draft: -draft.score)
            rows = np.array([draft.row for draft in best if len(draft.words) == len(best[0].words)][:POLISHED])
            labels, layouts = self._constraints.labels, layouts.take(rows)
            steered = polish(
                self._author.gibbs, sentences.take(rows), layouts, labels, self._permitted, sweeps, self._generator
            )
            valid += [draft for draft in self._judged(steered, layouts) if self._has_labels(draft)]
        if self._reranker and valid:
            valid = sorted(valid, key=lambda draft: -draft.score)[: RERANKED * settings.kept]
            scores = RERANKER_WEIGHT * self._reranker([draft.words for draft in valid])
            valid = [draft._replace(score=draft.score + more) for draft, more in zip(valid, scores, strict=True)]
        return valid

    def _judged(self, sentences: Sentences, layouts: Sentences) -> list[Draft]:
        author = self._author
        self.drafted += len(sentences)
        copies = author.statistics.copied(sentences, author.is_word)
        faults = [self._fault(*row) for row in zip(sentences, layouts, copies, strict=True)]
        self.faults.update(filter(None, faults))
        rows = np.flatnonzero([not fault for fault in faults])
        if not len(rows):
            return []
        sentences, layouts = sentences.take(rows), layouts.take(rows)
        labels = {
            attribute: np.exp(author.gibbs.discriminators[attribute].log_probs_of(sentences)[:, value])
            for attribute, value in self._constraints.labels.items()
        }
        scores = quality(author.writer, author.statistics, author.counts, sentences, labels)
        return [
            Draft(
                words, layout, row, scores[at], {attribute: float(values[at]) for attribute, values in labels.items()}
            )
            for at, (words, layout, row) in enumerate(zip(sentences, layouts, rows.tolist(), strict=True))
        ]

    def _fault(self, words: list[int], layout: list[int], is_copy: bool) -> str:
        wording = tuple(word for word in words if self._author.is_word[word])
        if is_copy and not self._constraints.allow_copies:
            return "were training sentences"
        if self._constraints.holds_banned(words):
            return "held a banned phrase"
        if not marks.is_balanced(tokens := self._author.vocabulary.decode(words)):
            return "left a quote or bracket open"
        if marks.has_stray_mark(tokens, [cell == FREE for cell in layout]):
            return "had stray punctuation"
        if _loops(words, layout):
            return "went in a loop"
        if wording in self._seen:
            return "repeated an earlier draft"
        self._seen.add(wording)
        return ""

    def _has_labels(self, draft: Draft) -> bool:
        threshold = self._author.settings.threshold
        missed = [attribute for attribute, probability in draft.labels.items() if probability <= threshold]
        self.faults.update(
            f"had the wanted {attribute} with a probability of {threshold} or less" for attribute in missed[:1]
        )
        return not missed


def _loops(words: list[int], layout: list[int]) -> bool:
    """A word twice in a row, or a pair of words twice, unless that was asked for."""
    counts = Counter(phrases(words, 2))
    pairs = zip(phrases(words, 2), phrases(layout, 2), strict=True)
    return any(FREE in cells and (pair[0] == pair[1] or counts[pair] > 1) for pair, cells in pairs)
