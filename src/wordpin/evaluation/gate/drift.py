"""Measures how today's training text differs from the champion's, and finds the new sentences that cause it."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordpin.corpus.encoded import LABEL_PREFIX, Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle, label_counts
from wordpin.generation.exclusions import exclusions_since
from wordpin.generation.writers.base import CorpusProfile
from wordpin.paths import CorpusPaths
from wordpin.storage import read_json, read_table
from wordpin.text.marks import is_word
from wordpin.text.spelling import fold
from wordpin.text.tokens import phrases

SAMPLE, SHOWN = 50_000, 5
# A template is a phrase of this many tokens, which occurs in at least this number and this share of the sentences.
TEMPLATE_TOKENS, TEMPLATE_SENTENCES, TEMPLATE_SHARE = 5, 10, 0.001


class NewSentence(NamedTuple):
    tokens: list[str]
    row: dict[str, Any]  # its row in the training split


class Drift(NamedTuple):
    """One kind of difference between the two corpora."""

    size: float  # from 0 to 1
    blame: Callable[[NewSentence], float]  # is positive for a sentence that adds to the drift


@dataclass(frozen=True)
class DataChange:
    counts: dict[str, int]
    drifts: dict[str, Drift]
    added: list[NewSentence]  # the sampled training sentences that the champion was not trained on

    @property
    def figures(self) -> dict[str, float]:
        return {**self.counts, **{name: round(drift.size, 4) for name, drift in self.drifts.items()}}

    def summary(self, gate: Gate) -> str:
        def limited(name: str) -> str:
            limit = getattr(gate, f"max_{name}")
            return f"{name} {self.drifts[name].size:.3f} ({'no limit' if limit is None else f'limit {limit}'})"

        counts = ", ".join(f"{name} {count:,}" for name, count in self.counts.items())
        return "\n  ".join([counts, *map(limited, self.drifts)])

    def objections(self, gate: Gate) -> list[str]:
        """Returns a message for each drift that exceeds its limit, with the sentences that are most to blame."""
        return [
            f"{name} is {drift.size:.3f}, above retraining.gate.max_{name} ({limit}). {self._causes(drift)}"
            for name, drift in self.drifts.items()
            if (limit := getattr(gate, f"max_{name}")) is not None and drift.size > limit
        ]

    def _causes(self, drift: Drift) -> str:
        worst = sorted((each for each in self.added if drift.blame(each) > 0), key=drift.blame, reverse=True)
        if not worst:
            return "No new sentence causes it: old text was removed, relabelled or read differently."
        lines = (f"  {each.row['file']}:{each.row['line']}  {_quoted(each.row):.160}" for each in worst[:SHOWN])
        return "\n".join(["New text that causes it:", *lines])


def _quoted(row: dict[str, Any]) -> str:
    """Quotes a sentence for a message. One that has personal data is replaced by the kind of that data."""
    return f"[personal data: {row['personal']}]" if row.get("personal") else repr(row["text"])


def data_change(champion: Bundle, held_out: list[list[str]], paths: CorpusPaths) -> DataChange:
    """Compares the corpus at `paths` with the champion's. `held_out` is the champion's sample of its own corpus."""
    train = Sentences.load(paths.encoded("train"))
    before = champion.writer.profile
    now = CorpusProfile.of(Vocabulary.load(paths.vocabulary), np.bincount(train.lengths))
    rows = read_table(paths.split("train"))[:SAMPLE].to_pylist()
    tokens = [row["cased"].lower().split(" ") for row in rows]
    is_old = champion.writer.info.trained_on(tokens)
    added = [NewSentence(*each) for *each, old in zip(tokens, rows, is_old, strict=True) if not old]
    old = [[token.lower() for token in sentence] for sentence in held_out]
    labels = champion.manifest.label_counts, label_counts(train, read_json(paths.attributes)["attributes"])
    counts = {
        "sentences_before": sum(before.length_counts.values()),
        "sentences": len(train),
        "words_gained": len(now.word_counts.keys() - before.word_counts.keys()),
        "words_lost": len(before.word_counts.keys() - now.word_counts.keys()),
    }
    # Lost text is checked here, because a writer that trains on a fixed-size sample scores no worse on a truncated
    # corpus. Text that was removed on purpose does not count.
    since = exclusions_since(paths.root, champion.manifest)
    is_removal = since.excluded or (any(since) and read_json(paths.split_counts).get("personal", {}).get("kinds"))
    lost = 0.0 if is_removal else max(1 - len(train) / max(counts["sentences_before"], 1), 0.0)
    drifts = {
        "size_drift": Drift(lost, lambda each: 0),
        "word_drift": _distribution_drift(before.word_counts, now.word_counts, lambda each: each.tokens),
        "length_drift": _distribution_drift(before.length_counts, now.length_counts, lambda each: [len(each.tokens)]),
        "label_drift": _label_drift(*labels),
        "template_drift": _template_drift([*old, *itertools.compress(tokens, is_old)], added, len(rows)),
        "unknown_drift": _unknown_drift(before, old, added, len(rows)),
    }
    return DataChange(counts, drifts, added)


def _distribution_drift(
    old: Mapping[Any, int], new: Mapping[Any, int], keys_of: Callable[[NewSentence], Iterable[Any]]
) -> Drift:
    """Measures the total variation distance between two sets of counts: 0 if proportional, and 1 if disjoint."""
    totals = max(sum(old.values()), 1), max(sum(new.values()), 1)
    rises = {key: new.get(key, 0) / totals[1] - old.get(key, 0) / totals[0] for key in {*old, *new}}

    def blame(each: NewSentence) -> float:
        """Returns the fraction of a key's frequency that is new, averaged over the sentence's keys."""
        shares = [rises[key] * totals[1] / new[key] if new.get(key) else 0 for key in keys_of(each)]
        return sum(shares) / len(shares)

    return Drift(math.fsum(map(abs, rises.values())) / 2, blame)


def _label_drift(old: dict[str, dict[str, int]], new: dict[str, dict[str, int]]) -> Drift:
    """Returns the drift of the attribute whose labels moved most.

    An attribute that only one side has is ignored. The setting `keep_labels` guards against losing one.
    """

    def of(attribute: str) -> Drift:
        before, now = ({fold(value): count for value, count in own[attribute].items()} for own in (old, new))
        return _distribution_drift(before, now, lambda each: [fold(each.row[LABEL_PREFIX + attribute] or "")])

    drifts = [of(attribute) for attribute in old if attribute in new]
    return max(drifts, key=lambda drift: drift.size, default=Drift(0.0, lambda each: 0))


def _template_drift(old: list[list[str]], added: list[NewSentence], sample: int) -> Drift:
    """Measures the share of sentences that repeat a long phrase which the old text lacks, as spam does."""
    counts = Counter(phrase for each in added for phrase in set(phrases(each.tokens, TEMPLATE_TOKENS)))
    usual = {phrase for tokens in old for phrase in phrases(tokens, TEMPLATE_TOKENS)}
    fewest = max(TEMPLATE_SENTENCES, TEMPLATE_SHARE * sample)
    templates = {phrase: count for phrase, count in counts.items() if count >= fewest and phrase not in usual}

    def blame(each: NewSentence) -> float:
        return max((templates.get(phrase, 0) for phrase in phrases(each.tokens, TEMPLATE_TOKENS)), default=0)

    return Drift(sum(blame(each) > 0 for each in added) / sample, blame)


def _unknown_drift(before: CorpusProfile, old: list[list[str]], added: list[NewSentence], sample: int) -> Drift:
    """Measures the excess share of sentences whose words are mostly unknown, as in another language or damaged text."""

    def excess(tokens: list[str]) -> float:
        return sum(0.5 - (word in before.word_counts) for word in tokens if is_word(word))

    usual = sum(excess(tokens) > 0 for tokens in old) / max(len(old), 1)
    found = sum(excess(each.tokens) > 0 for each in added)
    return Drift(max(found - usual * len(added), 0) / sample, lambda each: excess(each.tokens))
