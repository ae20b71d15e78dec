"""Generates sentences for a sample of words, and collects real held-out sentences with the same words."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK, Vocabulary, content_words
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.generation.constraints.base import Candidate
from wordpin.generation.request import Request
from wordpin.generation.service import Service
from wordpin.text.detokenise import detokenise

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


def sample_sets(
    service: Service, vocabulary: Vocabulary, held_out: Sentences, settings: GeneratorEvaluation
) -> dict[str, list[Sample]]:
    """Returns the sets `real`, `generated` and `generated_<attribute>`, in which the words cycle through the labels."""

    def request_for(word: str, labels: dict[str, str]) -> Request:
        asked = {"words": [word], "length": (settings.shortest, settings.longest), "labels": labels}
        return Request.of({**asked, "n": settings.sentences, "seed": settings.seed})

    def sample(word: str, labels: dict[str, str], tokens: list[str], text: str, found: dict[str, float]) -> Sample:
        constraints = service.constraints_of(request_for(word, labels))
        is_met = not constraints.fault(Candidate(text, constraints.info.tokeniser, found))
        return {"word": word, "labels": labels, "tokens": tokens, "text": text, "constraints_met": is_met}

    # These sentences go into git and the report, so no obscene or violent word is chosen for them.
    is_safe = service.constraints_of(Request.of({"safe": True})).mask or bool
    real = real_samples(vocabulary, held_out, settings, is_safe)
    words, sets = vocabulary.decode(real), {"real": list[Sample]()}
    for word, sentences in zip(words, real.values(), strict=True):
        for ids in sentences:
            text = detokenise([vocabulary.written[index] for index in ids])
            sets["real"].append(sample(word, {}, vocabulary.decode(ids), text, {}))
    choices: dict[str, list[dict[str, str]]] = {"generated": [{}]}
    for attribute, values in service.writer.info.attributes.items():
        choices[f"generated_{attribute}"] = [{attribute: value} for value in values]
    for name, in_turn in choices.items():
        asked = list(zip(words, itertools.cycle(in_turn), strict=False))
        answers = service.answers(itertools.starmap(request_for, asked))
        sets[name] = [
            sample(word, labels, each.tokens, each.text, each.labels)
            for (word, labels), answer in zip(asked, answers, strict=True)
            for each in answer.sentences
        ]
    if service.critic:
        samples = [each for own in sets.values() for each in own]
        for each, reading in zip(samples, service.critic.read([each["text"] for each in samples]), strict=True):
            each["sense"] = reading.sense
    return sets
