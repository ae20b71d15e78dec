"""Generates sentences for a sample of words, and collects real held-out sentences with the same words."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordpin.console import progress_bar
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.label_pins import Pins
from wordpin.corpus.rare import is_seldom_counted
from wordpin.corpus.vocabulary import UNK, Vocabulary, content_words
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.generation.constraints.base import Candidate
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.text.detokenise import detokenise

ROUNDING = 5e-5  # the most that a sentence's probabilities have lost by rounding
Sample = dict[str, Any]  # word, labels, tokens, text, constraints_met, and sense if there is a critic


def real_samples(
    vocabulary: Vocabulary, held_out: Sentences, settings: GeneratorEvaluation, is_fit: Callable[[str], bool]
) -> dict[int, list[list[int]]]:
    """Draws random content words, and returns held-out sentences for each word's id.

    Sentences with <unk> are skipped.
    """
    fits = (held_out.lengths >= settings.shortest) & (held_out.lengths <= settings.longest)
    pool = held_out.take(np.flatnonzero(fits & (np.minimum.reduceat(held_out.tokens, held_out.starts) != UNK)))
    rows, words = np.unique(np.stack([pool.owners, pool.tokens]), axis=1)
    counts = np.minimum(np.bincount(words), settings.sentences)
    content = set(filter(is_fit, content_words(dict(zip(vocabulary.words, vocabulary.counts, strict=True)))))
    eligible = [word for word in np.flatnonzero(counts).tolist() if vocabulary.words[word] in content]
    generator = np.random.default_rng(settings.seed)
    # Only a small corpus runs out of words that have enough real sentences.
    chosen = sorted(generator.permutation(eligible).tolist(), key=lambda word: -counts[word])[: settings.words]
    return {
        word: list(pool.take(generator.choice(rows[words == word], counts[word], replace=False))) for word in chosen
    }


class SampleSets(NamedTuple):
    sets: dict[str, list[Sample]]  # `real`, `generated`, and `generated_<attribute>` for each attribute
    asked: dict[str, list[dict[str, str]]]  # for each generated set, the labels of each of its requests


def sample_sets(
    service: Service, vocabulary: Vocabulary, held_out: Sentences, settings: GeneratorEvaluation
) -> SampleSets:
    """Generates the sets. An attribute's values take turns, each at least once, and each with words of its own."""

    def request_for(word: str, labels: dict[str, str]) -> Request:
        asked = {"words": [word], "length": (settings.shortest, settings.longest), "labels": labels}
        return Request.of({**asked, "n": settings.sentences, "seed": settings.seed})

    def sample(word: str, labels: dict[str, str], tokens: list[str], text: str, found: dict[str, float]) -> Sample:
        constraints = service.constraints_of(request_for(word, labels))
        unrounded = {name: probability + ROUNDING for name, probability in found.items()}
        is_met = not constraints.fault(Candidate(text, constraints.info.tokeniser, unrounded))
        return {"word": word, "labels": labels, "tokens": tokens, "text": text, "constraints_met": is_met}

    # These sentences go into git and the report, so no obscene or violent word is chosen for them.
    is_safe = service.constraints_of(Request.of({"safe": True})).mask or bool

    def is_public(word: str) -> bool:
        return is_safe(word) and not is_seldom_counted(word, vocabulary)  # a rare word may be a secret

    real = real_samples(vocabulary, held_out, settings, is_safe)
    words, sets = vocabulary.decode(real), {"real": list[Sample]()}
    for word, sentences in zip(words, real.values(), strict=True):
        for ids in sentences:
            text = detokenise([vocabulary.written[index] for index in ids])
            sets["real"].append(sample(word, {}, vocabulary.decode(ids), text, {}))
    asked: dict[str, list[tuple[str, dict[str, str]]]] = {"generated": [(word, {}) for word in words]}
    for attribute, values in service.writer.info.attributes.items():
        pins = Pins(vocabulary, service.writer.info.label_words.get(attribute), len(values), is_public)
        random, turns = np.random.default_rng(settings.seed), np.arange(max(len(words), len(values))) % len(values)
        asked[f"generated_{attribute}"] = [
            (pins.drawn(at, random), {attribute: values[at]}) for at in turns.tolist() if pins.has_words
        ]
    with progress_bar() as bar:
        task = bar.add_task("writing samples", total=sum(map(len, asked.values())))
        for name, own in asked.items():
            sets[name] = []
            for (word, labels), answer in zip(own, service.answers(itertools.starmap(request_for, own)), strict=True):
                sets[name] += [sample(word, labels, each.tokens, each.text, each.labels) for each in answer.sentences]
                bar.advance(task)
    if service.critic:
        samples = [each for own in sets.values() for each in own]
        for each, reading in zip(samples, service.critic.read([each["text"] for each in samples]), strict=True):
            each["sense"] = reading.sense
    return SampleSets(sets, {name: [labels for _, labels in own] for name, own in asked.items()})
