import json

import numpy as np
import pytest
import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import EOS, SOS
from wordpin.models.settings import VARIANTS
from wordpin.models.training.pivots import fixed_pivots
from wordpin.studies.coupled.network import CoupledRNN


def reference_nll(model, words, pivot):
    """The paper, one sentence at a time, on torch's own GRU."""
    framed = torch.tensor([SOS, *words, EOS])

    def read(gru, positions, state=None):
        inputs = model.embedding(framed[positions])
        return gru.cell(inputs + model.position_table[positions] if model.uses_positions else inputs, state)

    def nll(states, positions):
        return -model.output.log_probs(states)[range(len(positions)), framed[positions]].sum()

    leftwards, rightwards = torch.arange(pivot, 0, -1), torch.arange(pivot, len(words) + 1)
    left, last = read(model.backward_gru, leftwards)
    start = None
    if model.coupling == "hidden":
        start = last
    elif model.coupling == "asyn":
        start = read(model.forward_gru, torch.arange(pivot))[1]
    elif model.coupling == "weighted":
        start = model.coupling_gru.cell(model.output.soft_embedding(left, model.temperature).flip(0))[1]
    return nll(left, leftwards - 1) + nll(read(model.forward_gru, rightwards, start)[0], rightwards + 1)


@pytest.mark.parametrize("output", ["adaptive", "full"])
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.usefixtures("each_path")
def test_the_batched_loss_and_its_gradient_equal_the_reference(variant, output):
    model, sentences = coupled_model(variant, 1800, output=output), random_sentences(12, 1800)
    model.temperature.fill_(0.5)
    pivots = fixed_pivots(sentences)
    batched = torch.add(*model(sentences, pivots))
    plain = torch.stack([reference_nll(model, words, pivot) for words, pivot in zip(sentences, pivots, strict=True)])
    torch.testing.assert_close(batched, plain)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    gradients = [torch.autograd.grad(nll.sum(), trained, allow_unused=True) for nll in (batched, plain)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_forward_loss_reaches_the_backward_gru_only_under_coupling(variant):
    model, sentences = coupled_model(variant), random_sentences(6, 30)
    model(sentences, fixed_pivots(sentences))[1].sum().backward()
    reached = any(p.grad is not None and p.grad.any() for p in model.backward_gru.parameters())
    assert reached == (model.coupling not in ("none", "asyn"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_forward_half_sees_the_backward_words_unless_separate(variant):
    _, forward = coupled_model(variant)(Sentences.of([[3, 4, 5, 6], [7, 8, 5, 6]]), np.array([3, 3]))
    assert bool(torch.isclose(*forward)) == (VARIANTS[variant].coupling == "none")


@pytest.mark.parametrize("variant", ["sep", "pos"])
def test_only_position_embeddings_tell_a_separate_half_where_it_is(variant):
    _, forward = coupled_model(variant)(Sentences.of([[5, 6], [3, 4, 5, 6]]), np.array([1, 3]))
    assert bool(torch.isclose(*forward)) == (variant == "sep")


def test_a_saved_model_scores_as_before(tmp_path):
    model, sentences = coupled_model("pos_weighted"), random_sentences(6, 30)
    model.temperature.fill_(0.3)
    model.save(tmp_path)
    pivots = fixed_pivots(sentences)
    torch.testing.assert_close(CoupledRNN.load(tmp_path)(sentences, pivots), model(sentences, pivots))


def test_a_stored_model_that_does_not_name_its_bands_has_the_usual_ones(tmp_path):
    coupled_model("sep", 4000).save(tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    del description["settings"]["head_words"], description["settings"]["widest_band"]
    (tmp_path / "model.json").write_text(json.dumps(description))
    assert CoupledRNN.load(tmp_path).output.sizes == [500, 1000, 2000, 500]
