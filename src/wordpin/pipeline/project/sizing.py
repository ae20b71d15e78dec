"""Chooses settings that suit a corpus's size, such as the epochs that fit in about twenty minutes on two cores."""

import math
from collections import Counter
from dataclasses import asdict
from typing import Any

from wordpin.corpus.prepare.survey import Survey
from wordpin.corpus.settings import CheckSettings, SplitSettings
from wordpin.errors import UserError
from wordpin.generation.writers.pretrained.settings import WarmStart
from wordpin.generation.writers.registry import WRITERS
from wordpin.starter.files import BASE

SURVEYED_SENTENCES = 300_000
FEWEST_SENTENCES = 100
MOST_LABEL_VALUES = 1000
WRITER_TOKENS, STUDY_TOKENS = 7_000_000, 900_000  # seen in training, over all epochs
LABEL_EXAMPLES = 20_000  # after fewer, a discriminator is seldom sure enough of any sentence


def require_usable(survey: Survey) -> None:
    if survey.kept < FEWEST_SENTENCES:
        raise UserError(f"The corpus is too small: it needs {FEWEST_SENTENCES} usable sentences.\n{survey.summary()}")
    for attribute, counts in survey.labels.items():
        values = [value for value in counts if value]
        if len(values) < 2 and survey.is_whole:
            found = f"only the value {values[0]!r}" if values else "no value"
            raise UserError(f"The label {attribute} has {found}. It needs two or more: add text, or leave it out.")
        if len(values) > (most := min(MOST_LABEL_VALUES, max(survey.documents // 2, 2))):
            raise UserError(
                f"The label {attribute} has {len(values):,} different values, and this corpus may have {most:,}. "
                "Is it the right column?"
            )


def sized_settings(survey: Survey, writer: str) -> dict[str, Any]:
    tokens, is_small = 0.8 * survey.words.total(), survey.kept < 30_000
    per_sentence = survey.words.total() / survey.kept

    def training(budget: int, most_epochs: int) -> dict[str, Any]:
        if budget < tokens or not survey.is_whole:
            return {"sentences": int(round(budget / per_sentence, -3)), "epochs": 1, "checks_per_epoch": 4}
        return {"epochs": min(round(budget / tokens), most_epochs), "batch_size": 32 if is_small else 128}

    size = 256 if survey.kept >= 30_000 else 128 if survey.kept >= 3000 else 48
    dropout = {"dropout": 0.3} if survey.kept >= 3000 and is_small else {}
    study = {"model": {"hidden_size": min(size, 96), **dropout}, "training": training(STUDY_TOKENS, 4)}
    label_epochs = max(4, min(round(LABEL_EXAMPLES / (0.8 * survey.kept)), 24))
    # Without a threshold, the sampler follows the labels' values, however they are merged later.
    sampling = {"sweeps": 20, "burn_in": 5, "guidance": 8, "rejection_samples": 50, "threshold": None}
    return {
        "vocabulary": {"min_count": _min_count(survey.words)},
        "checks": _checks(survey),
        "coupled": {**study, "evaluation": {"generated_sentences": min(500, survey.kept // 20)}},
        "gibbs": {
            **study,
            "discriminators": {"training": training(WRITER_TOKENS // 2, label_epochs) | {"batch_size": 32}},
            "sampling": sampling,
            "evaluation": {"generated_sentences": 80 if survey.kept >= 3000 else 12, "example_lengths": [5, 8, 12]},
        },
        "generator": {
            "writer": writer,
            **({"base": BASE, "evaluation": {"words": 20}} if "base" in WRITERS[writer].settings else {}),
            **({"pretrained": {"warm_start": asdict(WarmStart())}} if "pretrained" in WRITERS[writer].settings else {}),
            "model": {"hidden_size": size, "embedding_size": min(size, 128), **dropout},
            "training": training(WRITER_TOKENS, 12),
        },
    }


def vocabulary_outlook(survey: Survey, min_count: int) -> str:
    """Describes the expected vocabulary.

    It is an estimate, since the pipeline counts words on the train split alone.
    """
    share, frequencies = 1 - SplitSettings.dev - SplitSettings.test, Counter(survey.words.values())

    def survives(count: int) -> float:
        return 1 - sum(math.comb(count, k) * share**k * (1 - share) ** max(count - k, 0) for k in range(min_count))

    kept = sum(words * survives(count) for count, words in frequencies.items())
    return (
        f"About {kept:,.0f} of these {len(survey.words):,} words survive vocabulary.min_count, which is {min_count}. "
        "The word-level writer knows only those."
    )


def _min_count(words: Counter[str]) -> int:
    """Returns the highest count that leaves at most 4% of the tokens unknown. A word seen once cannot be learned."""
    rare = {least: sum(count for count in words.values() if count < least) for least in (11, 5, 3)}
    return next((least for least, unknown in rare.items() if unknown <= 0.04 * words.total()), 2)


def _checks(survey: Survey) -> dict[str, Any]:
    """Returns limits that this corpus passes as it is now, so that a later failure means that it has changed."""
    usual = CheckSettings()
    labelled = [[count for value, count in counts.items() if value] for counts in survey.labels.values()]
    rarest = min((min(counts) / sum(counts) for counts in labelled if counts), default=1)
    seen_twice_at_most = sum(count for count in survey.words.values() if count <= 2) / survey.words.total()
    return {
        "min_sentences": min(usual.min_sentences, survey.kept // 2),
        "split_tolerance": round(min(max(usual.split_tolerance, 2 / math.sqrt(survey.documents)), 0.5), 2),
        "max_unk_rate": round(min(max(usual.max_unk_rate, 1.5 * seen_twice_at_most), 0.6), 2),
        "min_label_share": min(usual.min_label_share, float(f"{rarest / 2:.1g}")),
    }
