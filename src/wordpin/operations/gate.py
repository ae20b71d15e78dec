"""A challenger against the champion: how their data differ, and which predicts held-out text better.

Each is charged in bits for the whole text, so models with different vocabularies or writers can be compared.
"""

import math
import random
from collections.abc import Mapping
from typing import Any

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import Vocabulary
from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.evaluation.settings import Gate
from wordpin.generator.bundle import Bundle
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Tokeniser
from wordpin.writers.base import CorpusProfile

Tokens = list[list[str]]
LabelCounts = dict[str, dict[str, int]]


def data_drift(champion: Bundle, vocabulary: Vocabulary, train: Sentences, labels: LabelCounts) -> dict[str, float]:
    """Each drift is a total variation distance, from 0 for the same shares to 1 for nothing in common."""
    before, now = champion.writer.profile, CorpusProfile.of(vocabulary, np.bincount(train.lengths))
    old, new, old_labels = before.word_counts, now.word_counts, champion.manifest.label_counts
    lengths = before.length_counts, now.length_counts
    label_drifts = [_distance(old_labels.get(name, {}), labels.get(name, {})) for name in old_labels | labels]
    return {
        "sentences_before": sum(lengths[0].values()),
        "sentences": len(train),
        "words_gained": len(new.keys() - old.keys()),
        "words_lost": len(old.keys() - new.keys()),
        "word_drift": _distance(old, new),
        "length_drift": _distance(*lengths),
        "label_drift": max(label_drifts, default=0.0),
    }


def drift_objections(drift: dict[str, float], gate: Gate) -> list[str]:
    limits = {name: getattr(gate, f"max_{name}") for name in ("word_drift", "length_drift", "label_drift")}
    return [
        f"{name} is {drift[name]}, above retraining.gate.max_{name} ({limit})"
        for name, limit in limits.items()
        if limit is not None and drift[name] > limit
    ]


def compare(
    champion: Bundle, challenger: Bundle, old: Tokens, new: Tokens, min_sentences: int = 0
) -> dict[str, dict[str, float]]:
    """On the champion's held-out sentences, and on those together with the challenger's.

    New text alone would not do: a model of shuffled words wins on shuffled words.
    """
    writers = champion.writer, challenger.writer
    if limit := min(filter(None, (writer.scored_at_most for writer in writers)), default=None):
        # Sentences that only the challenger has come first, so that a small addition is still judged.
        known, limit = set(map(tuple, old)), max(limit, 2 * min_sentences)
        old, new = old[:limit], sorted(new, key=lambda tokens: tuple(tokens) in known)[:limit]
    old_texts, new_texts = (list(map(detokenise, side)) for side in (old, new))
    texts = list(dict.fromkeys([*old_texts, *new_texts]))
    bits = [writer.bits(texts) for writer in writers]
    trained_on = [writer.scope.trained_on(list(map(writer.scope.tokeniser, texts))) for writer in writers]
    fair, characters = ~np.any(trained_on, axis=0), np.array([len(text) + 1 for text in texts])
    is_old = np.arange(len(texts)) < len(set(old_texts))
    scores = {
        name: {
            "sentences": int(rows.sum()),
            "champion_bits_per_character": round(bits[0][rows].sum() / max(characters[rows].sum(), 1), 4),
            "challenger_bits_per_character": round(bits[1][rows].sum() / max(characters[rows].sum(), 1), 4),
            **(figures("gain", bootstrap_ratio(bits[0][rows] - bits[1][rows], bits[0][rows])) if rows.any() else {}),
        }
        for name, rows in {"champion_held_out": fair & is_old, "all_held_out": fair}.items()
    }
    # Noise that is added to good text can leave a model no worse at predicting that text, but it writes noise too.
    worth = challenger.writer.bits(_shuffled(texts, challenger.writer.scope.tokeniser)) - bits[1]
    order: dict[str, float] = {"new_sentences": int((fair & ~is_old).sum())}
    for name, rows in {"old": fair & is_old, "new": fair & ~is_old}.items():
        order[f"{name}_bits_per_character"] = round(worth[rows].sum() / max(characters[rows].sum(), 1), 4)
    return scores | {"word_order": order}


def _shuffled(texts: list[str], tokeniser: Tokeniser) -> list[str]:
    """The last token, usually a full stop, stays."""
    draw = random.Random(0)
    return [detokenise([*draw.sample(words[:-1], len(words) - 1), words[-1]]) for words in map(tokeniser.cased, texts)]


def objections(champion: Bundle, challenger: Bundle, scores: dict[str, Any], gate: Gate) -> list[str]:
    """Why the challenger may not be promoted; none if it may."""
    old, both = scores["champion_held_out"], scores["all_held_out"]
    if old["sentences"] < gate.min_sentences:
        return [f"only {old['sentences']} of the champion's held-out sentences are new to both, under min_sentences"]
    found = []
    if -old["gain"] > gate.max_loss:
        found.append(f"it is {-old['gain']:.2%} worse on the champion's held-out text, above max_loss")
    if both["gain"] < gate.min_gain:
        found.append(f"its gain on all held-out text is {both['gain']:.2%}, under min_gain")
    order = scores["word_order"]
    old_worth, new_worth = order["old_bits_per_character"], order["new_bits_per_character"]
    if order["new_sentences"] >= gate.min_sentences and new_worth < gate.min_word_order * old_worth:
        found.append(
            f"the new text looks shuffled: its word order saves {new_worth:.2f} bits a character, against "
            f"{old_worth:.2f} in the old, which is under min_word_order"
        )
    for attribute, values in champion.manifest.attributes.items():
        if gate.keep_labels and (lost := set(values).difference(challenger.manifest.attributes.get(attribute, []))):
            found.append(f"it lacks the label {attribute}={min(lost)}, which keep_labels forbids")
    return found


def _distance(first: Mapping[Any, int], second: Mapping[Any, int]) -> float:
    totals = sum(first.values()), sum(second.values())
    if not all(totals):
        return 1.0
    gaps = [abs(first.get(key, 0) / totals[0] - second.get(key, 0) / totals[1]) for key in {*first, *second}]
    return round(math.fsum(gaps) / 2, 4)
