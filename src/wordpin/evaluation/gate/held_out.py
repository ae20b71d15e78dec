"""Compares how well two models predict held-out text.

Both are scored in bits for the same strings, so models with different vocabularies or writers can be compared.
"""

import random

import numpy as np
from numpy.typing import NDArray

from wordpin.console import progress_bar, say
from wordpin.corpus.cleanness import example_penalty
from wordpin.evaluation.intervals import bootstrap_ratio, figures
from wordpin.generation.writers.base import Writer
from wordpin.text.detokenise import detokenise
from wordpin.text.tokens import Tokeniser

Tokens = list[list[str]]
EASY = 0.02  # new text is left out if the challenger predicts it better than all but this share of the old
SHUFFLED, SCORED_TOGETHER = 36, 60  # sentences; a few shuffled ones suffice, since word order matters so much


def compare(
    champion: Writer, challenger: Writer, old: Tokens, new: Tokens, min_sentences: int = 0
) -> dict[str, dict[str, float]]:
    """Returns the challenger's gain on the champion's held-out sentences, `old`, and on those together with `new`.

    New text alone would mislead, since a model of shuffled words wins on shuffled words. Sentences that either model
    was trained on are left out. The result also says how many bits word order saves in the old and in the new text.
    """
    writers = champion, challenger
    if limit := min(filter(None, (writer.scored_at_most for writer in writers)), default=None):
        # Sentences that only the challenger has come first, so that a small addition is still judged.
        known, limit = set(map(tuple, old)), max(limit, 2 * min_sentences)
        new = sorted(plainest_first(new, challenger), key=lambda tokens: tuple(tokens) in known)[:limit]
        old = plainest_first(old, champion)[:limit]
    old_texts, new_texts = (list(map(detokenise, side)) for side in (old, new))
    texts = list(dict.fromkeys([*old_texts, *new_texts]))
    say(f"gate: both models score {len(texts):,} held-out sentences")
    bits = [_bits(writer, texts, name) for writer, name in zip(writers, ("champion", "challenger"), strict=True)]
    trained_on = [writer.info.trained_on(list(map(writer.info.tokeniser, texts))) for writer in writers]
    is_unseen, characters = ~np.any(trained_on, axis=0), np.array([len(text) + 1 for text in texts])
    is_old, rates = np.arange(len(texts)) < len(set(old_texts)), bits[1] / characters
    # A model that has seen a template predicts it almost perfectly, which says nothing about its quality.
    is_easy = ~is_old & (rates < np.quantile(rates[is_old], EASY))
    scores = {
        name: {
            "sentences": int(rows.sum()),
            "champion_bits_per_character": round(bits[0][rows].sum() / max(characters[rows].sum(), 1), 4),
            "challenger_bits_per_character": round(bits[1][rows].sum() / max(characters[rows].sum(), 1), 4),
            **(figures("gain", bootstrap_ratio(bits[0][rows] - bits[1][rows], bits[0][rows])) if rows.any() else {}),
        }
        for name, rows in {"champion_held_out": is_unseen & is_old, "all_held_out": is_unseen & ~is_easy}.items()
    }
    scores["all_held_out"]["easy_sentences_left_out"] = int((is_unseen & is_easy).sum())
    # A model that was also trained on noise may predict good text no worse, and yet write noise. Noise is detected by
    # how little it costs to shuffle its words.
    order: dict[str, float] = {"new_sentences": int((is_unseen & ~is_old).sum())}
    for name, rows in {"old": is_unseen & is_old, "new": is_unseen & ~is_old}.items():
        some = np.flatnonzero(rows)[:SHUFFLED]
        shuffled = _bits(challenger, _shuffled([texts[row] for row in some], challenger.info.tokeniser), "shuffled")
        order[f"{name}_bits_per_character"] = round(
            (shuffled - bits[1][some]).sum() / max(characters[some].sum(), 1), 4
        )
    return scores | {"word_order": order}


def plainest_first(sentences: Tokens, writer: Writer) -> Tokens:
    """Sorts the sentences from the least cluttered to the most.

    A pretrained writer is tuned only on plain sentences. Its score on others reflects the clutter that slipped in.
    """
    return sorted(sentences, key=lambda tokens: example_penalty(tokens, writer.info.vocabulary))


def _bits(writer: Writer, texts: list[str], name: str) -> NDArray[np.float64]:
    with progress_bar() as bar:
        starts = bar.track(range(0, len(texts), SCORED_TOGETHER), description=name)
        return np.concatenate([[], *(writer.bits(texts[start : start + SCORED_TOGETHER]) for start in starts)])


def _shuffled(texts: list[str], tokeniser: Tokeniser) -> list[str]:
    """Shuffles each text's tokens, except for the last, which is usually a full stop."""
    draw = random.Random(0)
    return [detokenise([*draw.sample(words[:-1], len(words) - 1), words[-1]]) for words in map(tokeniser.cased, texts)]
