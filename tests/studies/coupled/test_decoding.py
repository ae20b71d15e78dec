from collections import Counter

import numpy as np
import pytest
import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import EOS, SOS, UNK
from wordpin.models.settings import VARIANTS
from wordpin.models.training.loop import fit
from wordpin.models.training.pivots import pivot_words
from wordpin.models.training.settings import TrainingSettings
from wordpin.studies.coupled import decoding
from wordpin.studies.coupled.decoding import decode
from wordpin.studies.coupled.objective import CoupledObjective, sentence_nll

WORDS, POSITIONS = np.arange(3, 23), np.arange(20) % 5 + 1


@pytest.mark.parametrize("temperature", [0, 0.6])
@pytest.mark.parametrize("variant", VARIANTS)
def test_sentences_hold_their_word_and_do_not_depend_on_the_batch(variant, temperature, monkeypatch):
    model = coupled_model(variant).eval()
    sentences, landed = decode(model, WORDS, POSITIONS, temperature=temperature)
    assert pivot_words(sentences, landed).tolist() == WORDS.tolist()
    assert sentences.lengths.max() <= model.max_tokens
    assert not {SOS, EOS} & set(sentences.tokens)
    monkeypatch.setattr(decoding, "BATCH", 1)
    assert list(decode(model, WORDS, POSITIONS, temperature=temperature)[0]) == list(sentences)


@pytest.mark.parametrize("temperature", [0, 0.6])
def test_the_unknown_word_is_written_only_on_request(temperature):
    model = coupled_model("pos_hidden").eval()
    model.output.bias.data[UNK] += 10
    usual, asked = (decode(model, WORDS, POSITIONS, temperature=temperature, write_unknown=w)[0] for w in (False, True))
    assert UNK in asked.tokens and UNK not in usual.tokens


def test_the_seed_decides_the_sample():
    model = coupled_model("pos_hidden").eval()
    first, again, other = (list(decode(model, WORDS, POSITIONS, temperature=1, seed=s)[0]) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("variant", VARIANTS)
def test_sampling_draws_from_the_distribution_that_training_scores(variant):
    model, draws = coupled_model(variant, vocabulary_size=5).eval(), 6000
    data = Sentences.of([[3, 4, 3], [4, 4], [4, 3]] * 20)
    fit(CoupledObjective(model, data, data, 0), TrainingSettings(epochs=30, learning_rate=0.05, batch_size=60), "test")
    sentences, landed = decode(model, np.full(draws, 4), np.full(draws, 2), temperature=1, write_unknown=True)
    counts = Counter(tuple(words) for words, place in zip(sentences, landed, strict=True) if place == 2)
    common = counts.most_common(2)
    assert len(common) == 2
    expected = np.exp(-sentence_nll(model, Sentences.of([words for words, _ in common]), np.full(2, 2)))
    assert [count / draws for _, count in common] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize(("variant", "low", "high"), [("pos_hidden", 0.95, 1), ("hidden", 0, 0.5)])
def test_position_embeddings_teach_the_model_where_to_stop(variant, low, high):
    torch.manual_seed(0)
    model, data = coupled_model(variant, hidden_size=24), random_sentences(1500, 30, longest=6)
    fit(
        CoupledObjective(model, data, data.head(50), 0),
        TrainingSettings(epochs=6, batch_size=64, learning_rate=0.03),
        "t",
    )
    _, landed = decode(model, WORDS, POSITIONS, temperature=0.6)
    assert low <= (landed == POSITIONS).mean() <= high
