import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.evaluation.diversity import copied, distinct_share, self_bleu
from wordpin.studies.gibbs.bleu import bleu_sums
from wordpin.studies.gibbs.metrics import sentence_metrics
from wordpin.studies.gibbs.naive_bayes import naive_bayes_labels
from wordpin.studies.gibbs.samples import label_requests, rows_with_labels

TEXTS = st.lists(st.lists(st.integers(3, 4), min_size=1, max_size=9), min_size=1, max_size=6)


def plain_bleu(words, references):
    def grams(sentence, n):
        return Counter(zip(*(sentence[start:] for start in range(n)), strict=False))

    precisions = []
    for n in range(1, 5):
        allowed = Counter()
        for reference in references:
            allowed |= grams(reference, n)
        precisions.append((grams(words, n) & allowed).total() / max(grams(words, n).total(), 1))
    return math.prod(precisions) ** 0.25


def labelled(sentences, **labels):
    return replace(Sentences.of(sentences), labels={name: np.array(values) for name, values in labels.items()})


@given(TEXTS, TEXTS)
def test_indexed_bleu_equals_a_loop_over_pairs(hypotheses, references):
    expected = [
        [
            sum(plain_bleu(words, [r]) * min(1, math.exp(1 - len(r) / len(words))) for r in references),
            sum(plain_bleu(words, [r]) for r in references),
        ]
        for words in hypotheses
    ]
    assert bleu_sums(Sentences.of(hypotheses), Sentences.of(references)) == pytest.approx(np.array(expected))


@given(TEXTS)
def test_self_bleu_takes_all_other_sentences_as_references(texts):
    assert self_bleu(texts) == pytest.approx([plain_bleu(s, texts[:n] + texts[n + 1 :]) for n, s in enumerate(texts)])


def test_distinct_ngrams_and_copies():
    assert distinct_share(["abab", "ab"], 2) == 2 / 4
    assert copied(Sentences.of([[3, 4], [4, 3], [3]]), Sentences.of([[3, 4], [5]])).tolist() == [True, False, False]


def test_references_have_the_same_labels_and_a_real_sentence_is_not_its_own():
    words, other = [3, 4, 5, 6], [7, 7, 7, 7]
    splits = {
        "train": labelled([words, other, words], mood=[0, 0, 1]),
        "dev": labelled([other], mood=[0]),
        "test": labelled([words], mood=[0]),
    }
    generated = [{"tokens": words, "labels": {"mood": 0}}]
    sampled, real = (sentence_metrics(generated, splits, 8, from_train=flag) for flag in (False, True))
    assert (sampled["bleu"], sampled["bleu_held_out"], sampled["copied"]) == (2 / 4, 1 / 2, 1)
    assert real["bleu"] == pytest.approx(1 / 3)


def test_requests_cover_every_combination_of_values():
    requests = label_requests({"a": ["x", "y"], "b": ["p", "q", "r"]}, 12)
    assert set(Counter(zip(*requests.values(), strict=True)).values()) == {2}
    data = labelled([[3]] * 4, a=[0, 0, NO_LABEL, 1], b=[1, NO_LABEL, NO_LABEL, 1])
    assert rows_with_labels(data, {"a": 0, "b": 1}).tolist() == [0, 1]


def test_naive_bayes_ignores_unlabelled_text():
    train = labelled([[3, 3], [4, 4], [3] * 50], mood=[0, 1, NO_LABEL])
    assert naive_bayes_labels(train, "mood", Sentences.of([[3], [4, 3, 4]]), 5).tolist() == [0, 1]
