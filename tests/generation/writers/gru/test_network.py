from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.helpers import random_sentences, randomised
from wordpin.corpus.encoded import NO_LABEL, Sentences
from wordpin.corpus.vocabulary import SOS
from wordpin.generation.writers.gru.decoder import Decoder
from wordpin.generation.writers.gru.layout import FREE
from wordpin.generation.writers.gru.network import FAR, HORIZON, WriterNetwork
from wordpin.models.settings import ModelSettings


@pytest.fixture
def model():
    torch.manual_seed(0)
    settings = ModelSettings(hidden_size=8, embedding_size=6)
    return randomised(WriterNetwork(settings, vocabulary_size=600, attributes={"a": 2})).eval().requires_grad_(False)


def plain_states(model, words, pivot, pinned, label):
    """The state that predicts each place, from 0: leftwards of the pivot, and rightwards."""

    def vector(word, side, room):
        return (
            model.embedding(torch.tensor(word))
            + model.room_tables[side, min(room, FAR)]
            + model.label_tables[0][label + 1]
        )

    left, right = {}, []
    if places := range(pivot - 1, 0, -1):
        states = model.backward_gru.cell(torch.stack([vector(words[place], 0, place) for place in places]))[0]
        left = {place - 1: state for place, state in zip(places, states, strict=True)}
    for place, before in enumerate([SOS, *words[:-1]]):
        right.append(vector(before, 1, len(words) - place))
        if gaps := [at - place for at in pinned if 0 <= at - place < HORIZON]:
            word = model.embedding(torch.tensor(words[place + gaps[0]]))
            right[-1] += model.pin_projection(word) * model.pin_scales[gaps[0]] + model.pin_shifts[gaps[0]]
    return left, dict(enumerate(model.forward_gru.cell(torch.stack(right))[0]))


@pytest.mark.parametrize("first_only", [False, True])
@pytest.mark.usefixtures("each_path")
def test_the_batched_loss_equals_a_plain_reference(model, first_only):
    batch = replace(random_sentences(6, 600, longest=16), labels={"a": np.array([0, 1, NO_LABEL] * 2)})
    pivots = np.ones(6, dtype=int) if first_only else np.minimum(batch.lengths, [1, 2, 3, 14, 5, 6])
    pinned = np.arange(3, len(batch.tokens), 6)
    found = torch.stack(model(batch, pivots, pinned), dim=1)
    for row, words in enumerate(batch):
        own = [at for at in pinned - batch.starts[row] if 0 <= at < len(words)]
        halves = plain_states(model, words, pivots[row], own, batch.labels["a"][row])
        expected = [-sum(model.output.log_probs(s[None])[0, words[at]].item() for at, s in h.items()) for h in halves]
        assert found[row].tolist() == pytest.approx(expected, abs=1e-3)


def test_drafting_gives_the_model_the_inputs_that_it_was_trained_on(model):
    class Likeliest:
        def pick(self, states, draws):
            return model.output.log_probs(states).argmax(1)

    layouts = [[FREE, FREE, 7, 8, FREE, FREE, FREE, FREE, FREE, 9, FREE], [FREE] * 5, [7, FREE, 8], [FREE] * 14 + [7]]
    drafter = Decoder(model, {"a": 1}, Likeliest(), Likeliest())
    drafts = drafter.fill(Sentences.of(layouts), np.random.default_rng(0))
    for words, layout, pivot, pinned in zip(drafts, layouts, [4, 0, 1, 15], [[9], [], [2], []], strict=True):
        left, right = plain_states(model, words, pivot, pinned, 1)
        likeliest = [model.output.log_probs((right | left)[at][None]).argmax().item() for at in range(len(words))]
        assert words == [word if cell == FREE else cell for word, cell in zip(likeliest, layout, strict=True)]
