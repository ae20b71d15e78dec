import math

import numpy as np
import pytest
from hypothesis import given

from tests.evaluation.plain_bleu import TEXTS, plain_bleu
from wordpin.corpus.encoded import Sentences
from wordpin.studies.gibbs.bleu import bleu_sums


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
