import pytest
import torch

from tests.helpers import coupled_model, random_sentences, vocabulary_of
from wordpin.errors import UserError
from wordpin.models.settings import ModelSettings
from wordpin.models.training.adam import Adam
from wordpin.models.training.checkpoint import DevCheck, History
from wordpin.models.training.loop import batches, fit, rows_seen
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.setup import new_model
from wordpin.models.training.stepper import clip
from wordpin.studies.coupled.network import CoupledRNN
from wordpin.studies.coupled.objective import CoupledObjective


def objective_of(model, dev_seed=0):
    return CoupledObjective(model, random_sentences(32, 30), random_sentences(32, 30, seed=dev_seed), seed=0)


def test_training_stops_early_and_returns_to_its_best_check():
    objective = objective_of(coupled_model("pos_hidden", hidden_size=32), dev_seed=1)  # nothing to learn but noise
    settings = TrainingSettings(epochs=200, batch_size=16, schedule="constant", checks_per_epoch=1, patience=3)
    history = fit(objective, settings, "test")
    assert history.checks[-4] is history.best
    assert history.checks[-1].train_loss < history.checks[0].train_loss
    assert objective.dev_loss() == pytest.approx(history.best.dev_loss)


@pytest.mark.parametrize(("checks", "steps"), [(1, [7, 14]), (3, [3, 5, 7, 10, 12, 14]), (50, range(1, 15))])
def test_checks_are_spread_over_each_epoch_and_end_it(checks, steps):
    settings = TrainingSettings(epochs=2, batch_size=5, checks_per_epoch=checks, patience=99)
    history = fit(objective_of(coupled_model("sep")), settings, "test")
    assert [check.step for check in history.checks] == list(steps)


def test_the_seed_decides_the_weights():
    def weights(seed):
        model = coupled_model("pos_weighted", dropout=0.2)
        fit(objective_of(model), TrainingSettings(batch_size=8, seed=seed), "test")
        return torch.nn.utils.parameters_to_vector(model.parameters())

    assert torch.equal(weights(0), weights(0))
    assert not torch.equal(weights(0), weights(1))


def test_divergence_is_reported():
    with pytest.raises(UserError, match="Lower its learning_rate"):
        fit(objective_of(coupled_model("sep")), TrainingSettings(batch_size=4, learning_rate=1e37), "test")


@pytest.mark.parametrize("frozen", [True, False])
def test_glove_vectors_are_frozen_or_tuned(frozen):
    vocabulary, vectors = vocabulary_of(*map(str, range(27))), torch.randn(30, 5)
    settings = ModelSettings(hidden_size=8, freeze_glove=frozen)
    model = new_model(CoupledRNN, settings, vocabulary, seed=0, vectors=vectors, variant="pos_weighted", max_tokens=9)
    fit(objective_of(model), TrainingSettings(batch_size=8), "test")
    assert torch.allclose(model.embedding(torch.arange(30)), vectors) == frozen


@pytest.mark.parametrize("factor", [1, 4])
def test_adam_is_torchs_adamw(factor):
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    embedding, *rest = theirs.parameters()
    matrices, others = ([p for p in rest if (p.ndim > 1) == kind] for kind in (True, False))
    groups = [{"params": matrices, "weight_decay": 0.3}, {"params": others, "weight_decay": 0}]
    groups.append({"params": [embedding], "weight_decay": 0.3, "lr": 0.01 * factor})
    adam, reference = Adam(ours, 0.3, factor), torch.optim.AdamW(groups, lr=0.01, fused=True)
    for _ in range(3):
        for model in (ours, theirs):
            sum(model(sentences, sentences.lengths)).sum().backward()
        adam.step(0.01)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)


def test_muon_is_torchs_for_the_grus_and_adam_keeps_the_rest():
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    start = {name: value.clone() for name, value in ours.state_dict().items()}
    grus, rest = ([p for name, p in theirs.named_parameters() if ("cell.weight" in name) == kind] for kind in (1, 0))
    references = torch.optim.Muon(grus, 0.01, 0, adjust_lr_fn="match_rms_adamw"), torch.optim.Adam(rest, 0.01)
    optimiser = Adam(ours, 0, muon=torch.bfloat16)
    for _ in range(3):
        sum(ours(sentences, sentences.lengths)).sum().backward()
        for own, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            other.grad = None if own.grad is None else own.grad.clone()
        optimiser.step(0.01)
        for reference in references:
            reference.step()
    assert len(grus) == 4
    for name, value in theirs.state_dict().items():
        assert (ours.state_dict()[name] - value).norm() <= 0.05 * (value - start[name]).norm(), name


@pytest.mark.parametrize("share_of_norm", [0.1, 0.99, 1.01])
def test_clipping_is_torchs(share_of_norm):
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    for model in (ours, theirs):
        sum(model(sentences, sentences.lengths)).sum().backward()
    limit = share_of_norm * torch.nn.utils.get_total_norm([p.grad for p in ours.parameters() if p.grad is not None])
    clip(list(ours.parameters()), limit.item())
    torch.nn.utils.clip_grad_norm_(theirs.parameters(), limit.item())
    torch.testing.assert_close(*([p.grad for p in model.parameters()] for model in (ours, theirs)), rtol=0, atol=0)


def test_only_the_rows_before_the_best_check_count_as_seen():
    settings = TrainingSettings(epochs=1, batch_size=10)
    history = History([DevCheck(2, 0.5, 3.0, 2.0), DevCheck(4, 1.0, 2.0, 2.5)])
    first, second, *_ = (rows for _, rows in batches(40, settings))
    assert rows_seen(40, settings, history).tolist() == sorted([*first, *second])
