"""Finds real sentences for a request in the corpus that a model was trained on, best examples first."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from wordpin.calls import stop_if_over
from wordpin.corpus.cleanness import fault_score, names_in
from wordpin.corpus.encoded import LABEL_PREFIX
from wordpin.corpus.prepare.exclusion import excluded_rows, place_of
from wordpin.corpus.prepare.personal import personal_kinds
from wordpin.corpus.removed import keys_of
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.errors import CheckError, UserError
from wordpin.generation.constraints.base import Candidate, Constraints
from wordpin.generation.exclusions import Exclusions, exclusions_since
from wordpin.generation.ranking import cloze_scores, merit
from wordpin.generation.writers.rules import SearchRules
from wordpin.lineage.manifest import Manifest
from wordpin.lineage.models import Model, known_models
from wordpin.text.forms import parts_of
from wordpin.text.marks import is_balanced
from wordpin.text.rules import LIST_MARKER
from wordpin.text.spelling import UNKNOWN
from wordpin.text.tokens import Phrase, phrases

BATCH = 2000  # sentences that are ranked together
MAX_SHARED_BIGRAMS = 0.5  # a sentence that shares more of its bigrams with earlier ones is deferred
BEST_LENGTH, LENGTH_COST, RARITY_COST = 10, 0.1, 0.3
CRITIC_BATCH = 20  # sentences that the critic sorts together
COST_WEIGHT = 0.5  # converts those costs to the units of a draft's score
GOOD_EXAMPLE = 0.7  # the least sense score of a good example. Below it, a written sentence is likely to be better
PATIENCE = 200  # the deferred sentences are yielded after every so many that are read

Source = dict[str, Any]  # a sentence's file, line, document, credit and licence


class Found(NamedTuple):
    candidate: Candidate
    source: Source


class RealSentences:
    def __init__(self, root: Path, manifest: Manifest) -> None:
        self._root, self._manifest = root, manifest
        known = (model for model in known_models(root) if model.manifest.digest == manifest.digest)
        model = next(known, Model(root, manifest, None))
        try:
            self._vocabulary = Vocabulary.load(model.file("vocabulary/vocabulary.parquet", "vocabulary.parquet"))
            splits = [model.file(name) for name in manifest.splits if name.startswith("splits/")]
        except (CheckError, OSError) as error:
            raise UserError(f"Real sentences and exclusions need the model's corpus. {error}") from error
        table = pl.concat(pl.read_parquet(path, glob=False) for path in splits)
        self._whole = table.with_columns(spaced=" " + pl.col("cased").str.to_lowercase() + " ")
        self._kept: tuple[Exclusions, pl.DataFrame] = Exclusions(), self._whole

    def find(self, constraints: Constraints, rules: SearchRules, poor_too: bool) -> Iterator[Found]:
        """Yields the sentences that meet the constraints.

        Those that resemble an earlier one are deferred. Poor examples come after those, and only if `poor_too` is set.
        """
        taken, alike, poor = set[Phrase](), list[Found](), list[Found]()
        for count, found in enumerate(self._ranked_by_critic(constraints, rules), start=1):
            pairs = set(phrases(found.candidate.tokens, 2))
            if self._is_poor(found.candidate, constraints):
                if poor_too:
                    poor.append(found)
            elif len(pairs & taken) > MAX_SHARED_BIGRAMS * len(pairs):
                alike.append(found)
            else:
                taken |= pairs
                yield found
            if count % PATIENCE == 0:
                yield from (*alike, *poor)
                alike, poor = [], []
        yield from (*alike, *poor)

    def holds(self, text: str, source: Any) -> bool:
        """Returns whether the corpus has this sentence at this source."""
        rows = self._whole.filter(pl.col("text").str.ends_with(text)).iter_rows(named=True)
        return any(self._found(row) == (text, source) for row in rows)

    def may_show(self, document: str) -> bool:
        return int(document.removeprefix("doc-"), 16) in self._not_excluded()["document"]

    def excluded_documents(self) -> frozenset[int]:
        """Returns the ids of the documents that have been excluded since the model was built."""
        return frozenset(self._whole["document"].filter(~self._whole["id"].is_in(self._not_excluded()["id"].implode())))

    def keys_of_excluded(self, entries: Sequence[str]) -> set[int]:
        """Returns the hashes of the sentences in the documents that these entries of `exclude` name."""
        return keys_of(self._whole["cased"].filter(excluded_rows(self._whole, entries)).str.split(" ").to_list())

    def _candidates(self, constraints: Constraints) -> pl.DataFrame:
        rows, spaced = self._not_excluded(), pl.col("spaced")
        tokeniser = constraints.info.tokeniser
        for pin in constraints.plan.pins:
            # The corpus has "C++" as three tokens, and a request that pins it has it as one.
            options = [tokeniser.plain(" ".join(option)) for option in pin.options] if tokeniser.whole else pin.options
            rows = rows.filter(spaced.str.contains_any([f" {' '.join(option)} " for option in options]))
        for attribute, value in constraints.plan.labels.items():
            rows = rows.filter(pl.col(LABEL_PREFIX + attribute) == value)
        return rows.filter(~spaced.str.contains(UNKNOWN, literal=True))

    def _ranked_by_critic(self, constraints: Constraints, rules: SearchRules) -> Iterator[Found]:
        """Yields the valid sentences, each small batch sorted by the critic. The plainest batches come first."""
        valid = self._meeting_request(constraints)
        while chunk := list(itertools.islice(valid, CRITIC_BATCH)):
            read = constraints.criticised([found.candidate for found, _ in chunk])
            scores = rules.telling_weight * cloze_scores(read, constraints)
            scores += [merit(each, rules) - COST_WEIGHT * cost for each, (_, cost) in zip(read, chunk, strict=True)]
            order = np.argsort(-scores, kind="stable")
            yield from (Found(read[at], chunk[at][0].source) for at in order if not constraints.fault(read[at]))

    def _meeting_request(self, constraints: Constraints) -> Iterator[tuple[Found, float]]:
        """Yields the sentences that pass every check that needs no critic, with their costs."""
        for batch in self._candidates(constraints).iter_slices(BATCH):
            for row, cost in self._ranked(batch, constraints):
                stop_if_over()
                text, source = self._found(row)
                [candidate] = constraints.candidates([text])
                if not constraints.fault(candidate) and not constraints.is_removed_since(candidate):
                    yield Found(candidate, source), cost

    def _ranked(self, batch: pl.DataFrame, constraints: Constraints) -> list[tuple[dict[str, Any], float]]:
        """Returns rows with their costs, lowest first. The best are clean, of middling length and in common words."""
        plan, mask, ranks = constraints.plan, constraints.mask, self._vocabulary.ids
        costs = {}
        stop_if_over()
        for at, cased in enumerate(batch["cased"]):
            tokens = cased.split(" ")
            own = [token for token in map(str.lower, tokens) if token not in plan.pinned_tokens]
            if plan.shortest <= plan.unit.size(tokens) <= plan.longest and all(map(mask or bool, own)):
                costs[at] = (
                    fault_score(tokens, self._vocabulary)
                    + 3 * (not is_balanced(tokens))
                    + LENGTH_COST * abs(len(tokens) - BEST_LENGTH)
                    + RARITY_COST * math.log(max((ranks.get(token, len(ranks)) for token in own), default=1) + 1)
                )
        order = sorted(costs, key=costs.__getitem__)
        return list(zip(batch[order].to_dicts(), map(costs.__getitem__, order), strict=True))

    def _is_poor(self, candidate: Candidate, constraints: Constraints) -> bool:
        """Returns whether its sense is low, or its pinned word is part of a name ("The Secret Garden")."""
        if candidate.sense is not None and candidate.sense < GOOD_EXAMPLE:
            return True
        plain = {own[0] for pin in constraints.plan.pins if not pin.capitals for own in pin.options if len(own) == 1}
        first, usual_case = candidate.tokens[0], self._vocabulary.usual_case
        names = {name.lower() for name in names_in(candidate.cased)}
        if usual_case(first) != first:
            names.add(first)
        # A film's title can make the capital the usual case, so the dictionary is asked too.
        is_named = any(usual_case(word) == word or parts_of(word) for word in plain & names)
        return is_named and constraints.info.is_english

    def _found(self, row: dict[str, Any]) -> tuple[str, Source]:
        place, sources = place_of(row), self._manifest.sources
        text = re.sub(f"^{LIST_MARKER}", "", place.pop("text"))
        return text, place | {"credit": sources.credit, "licence": sources.licence}

    def _not_excluded(self) -> pl.DataFrame:
        """Returns the rows that params.yaml does not exclude now, so that a removal applies before retraining."""
        if (since := exclusions_since(self._root, self._manifest)) != self._kept[0]:
            rows = self._whole.filter(~excluded_rows(self._whole, since.excluded))
            if since.personal:  # whole documents, since Source and an endpoint's examples go by those
                language = self._manifest.tokeniser.language
                kinds = rows["personal"] if "personal" in rows.columns else personal_kinds(rows["text"], language)
                rows = rows.filter(~pl.col("document").is_in(rows["document"].filter(kinds.is_not_null()).implode()))
            self._kept = since, rows
        return self._kept[1]
