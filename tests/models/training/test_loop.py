import pytest
import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.errors import UserError
from wordpin.models.training.checkpoint import DevCheck, History
from wordpin.models.training.loop import batches, fit, rows_seen
from wordpin.models.training.settings import TrainingSettings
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


def test_only_the_rows_before_the_best_check_count_as_seen():
    settings = TrainingSettings(epochs=1, batch_size=10)
    history = History([DevCheck(2, 0.5, 3.0, 2.0), DevCheck(4, 1.0, 2.0, 2.5)])
    first, second, *_ = (rows for _, rows in batches(40, settings))
    assert rows_seen(40, settings, history).tolist() == sorted([*first, *second])
