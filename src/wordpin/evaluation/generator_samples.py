"""The served generator's sentences for a sample of words, beside real held-out sentences with those words."""

from typing import Any

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK
from wordpin.evaluation.settings import GeneratorEvaluation
from wordpin.generator.generator import Service
from wordpin.generator.request import Request
from wordpin.writers.gru.search import Author

FUNCTION_WORDS = 200  # the commonest words; in a small vocabulary, its commonest fifth

Sample = dict[str, Any]  # word, labels, tokens, text


def real_samples(author: Author, held_out: Sentences, settings: GeneratorEvaluation) -> dict[int, list[list[int]]]:
    """For content words drawn at random, held-out sentences that hold them. Those with <unk> are passed over."""
    fits = (held_out.lengths >= settings.shortest) & (held_out.lengths <= settings.longest)
    pool = held_out.take(np.flatnonzero(fits & (np.minimum.reduceat(held_out.tokens, held_out.starts) != UNK)))
    rows, words = np.unique(np.stack([pool.owners, pool.tokens]), axis=1)
    common = min(FUNCTION_WORDS, len(author.vocabulary) // 5)
    counts = np.minimum(np.bincount(words), settings.sentences)
    eligible = [w for w in np.flatnonzero(counts).tolist() if w >= common and author.vocabulary.words[w].isalpha()]
    generator = np.random.default_rng(settings.seed)
    # Only a small corpus runs out of words that have enough real sentences.
    chosen = sorted(generator.permutation(eligible).tolist(), key=lambda word: -counts[word])[: settings.words]
    return {
        word: list(pool.take(generator.choice(rows[words == word], counts[word], replace=False))) for word in chosen
    }


def sample_sets(service: Service, held_out: Sentences, settings: GeneratorEvaluation) -> dict[str, list[Sample]]:
    """`real`, `generated`, and for each attribute a set in which the words take its values in turn."""
    vocabulary, length = service.bundle.author.vocabulary, (settings.shortest, settings.longest)
    real = real_samples(service.bundle.author, held_out, settings)
    words = vocabulary.decode(real)
    sets: dict[str, list[Sample]] = {
        "real": [
            {"word": word, "labels": {}, "tokens": vocabulary.decode(tokens), "text": service.text_of(tokens)}
            for word, sentences in zip(words, real.values(), strict=True)
            for tokens in sentences
        ]
    }
    labels: dict[str, list[dict[str, str]]] = {"generated": [{}]}
    labels |= {f"generated_{a}": [{a: value} for value in values] for a, values in service.bundle.attributes.items()}
    for name, choices in labels.items():
        sets[name] = []
        for number, word in enumerate(words):
            wanted = choices[number % len(choices)]
            request = Request(
                words=((word, None),), length=length, labels=wanted, n=settings.sentences, seed=settings.seed
            )
            sets[name] += [
                {"word": word, "labels": wanted, "tokens": sentence.tokens, "text": sentence.text}
                for sentence in service.answer(request).sentences
            ]
    return sets
