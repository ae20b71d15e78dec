from dataclasses import replace

import numpy as np
import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import EOS, SOS
from wordpin.models import pruning
from wordpin.models.framed import framed

CPU = torch.device("cpu")


def test_a_batch_of_a_batch_reads_from_the_corpus_tensor():
    corpus = framed(Sentences.of([[3, 4], [5], [6, 7, 8]]), CPU)
    batch = framed(corpus.take(np.array([2, 0, 1])).head(2), CPU)
    assert batch.stored is corpus.stored
    assert list(batch) == [[6, 7, 8], [3, 4]]
    assert batch.at(np.array([0, 0, 0, 1, 1]), np.array([0, 3, 4, 1, 3])).tolist() == [SOS, 8, EOS, 3, EOS]


def test_a_gpu_takes_no_token_from_the_host(monkeypatch):
    model, sentences, rows = coupled_model("pos_weighted", 1800), random_sentences(9, 1800), np.array([7, 2, 4])
    expected = model(sentences.take(rows), sentences.lengths[rows])
    monkeypatch.setattr(pruning, "PRUNING_DEVICES", frozenset())
    blank = replace(framed(sentences, CPU), tokens=np.zeros_like(sentences.tokens))
    torch.testing.assert_close(model(blank.take(rows), sentences.lengths[rows]), expected)
