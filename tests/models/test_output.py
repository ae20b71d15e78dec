import pytest
import torch

from tests.helpers import randomised
from wordpin.models.embedding import Embedding
from wordpin.models.output import Output
from wordpin.models.settings import ModelSettings

WORDS = 4000


def layers(**settings):
    torch.manual_seed(0)
    embedding = Embedding(WORDS, 6)
    return embedding, randomised(Output(embedding, 8, ModelSettings(**settings)))


@pytest.mark.parametrize("tie_embeddings", [True, False])
@pytest.mark.parametrize(
    ("settings", "sizes"),
    [
        ({}, [500, 1000, 2000, 500]),
        ({"head_words": 250, "widest_band": 500}, [250, *[500] * 7, 250]),
        ({"head_words": 3000, "widest_band": 600}, [3000, 600, 400]),
        ({"head_words": 5000}, [WORDS]),
        ({"output": "full"}, [WORDS]),
    ],
)
@pytest.mark.usefixtures("each_path")
def test_the_loss_is_that_of_a_proper_distribution(settings, sizes, tie_embeddings):
    _, output = layers(**settings, tie_embeddings=tie_embeddings)
    targets = torch.tensor([0, 3999, 499, 500, 1499, 1500, 7, 3500])
    states = torch.randn(len(targets), 8)
    log_probs = output.log_probs(states)
    assert output.sizes == sizes
    torch.testing.assert_close(log_probs.exp().sum(1), torch.ones(len(targets)))
    torch.testing.assert_close(output.nll(states, targets), -log_probs[range(len(targets)), targets])


@pytest.mark.parametrize("kind", ["adaptive", "full"])
def test_training_starts_from_the_unigram_model(kind):
    output, counts = Output(Embedding(WORDS, 6), 6, ModelSettings(output=kind)), torch.arange(WORDS, 0, -1)
    output.start_from_counts(counts)
    torch.testing.assert_close(output.log_probs(torch.zeros(1, 6))[0], ((counts + 1) / (counts + 1).sum()).log())


def test_the_soft_embedding_is_equation_6_under_the_full_softmax():
    embedding, output = layers(output="full")
    states = torch.randn(3, 8)
    expected = (output.log_probs(states) / 0.4).softmax(1) @ embedding(torch.arange(WORDS))
    torch.testing.assert_close(output.soft_embedding(states, torch.tensor(0.4)), expected)


def test_under_the_adaptive_softmax_a_cluster_counts_as_its_mean():
    embedding, output = layers()
    states = torch.randn(3, 8)
    head, *clusters = embedding(torch.arange(WORDS)).split(output.sizes)
    vectors = torch.cat([head, *(cluster.mean(0).expand_as(cluster) for cluster in clusters)])
    torch.testing.assert_close(
        output.soft_embedding(states, torch.tensor(1.0)), output.log_probs(states).exp() @ vectors
    )


def test_a_cold_soft_embedding_passes_back_no_subnormal_numbers():
    output = Output(Embedding(WORDS, 6), 6, ModelSettings(output="full"))
    output.bias.data.copy_(torch.linspace(0, -20, WORDS))
    output.soft_embedding(torch.zeros(1, 6), torch.tensor(0.1)).sum().backward()
    sizes = output.bias.grad.abs()
    assert sizes[sizes > 0].min() >= torch.finfo(torch.float32).smallest_normal
