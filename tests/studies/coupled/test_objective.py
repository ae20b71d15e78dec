import numpy as np
import pytest

from tests.helpers import coupled_model
from wordpin.corpus.encoded import Sentences
from wordpin.corpus.vocabulary import UNK
from wordpin.studies.coupled.objective import CoupledObjective, coupling_temperature

SENTENCES = Sentences.of([[UNK, 5, UNK, 6, 7]] * 3000)


def test_the_record_holds_what_was_trained_on():
    objective = CoupledObjective(coupled_model("sep"), SENTENCES, SENTENCES, seed=0)
    steps = [(epoch, np.arange(50)) for epoch in range(2)]
    record = objective.record(steps).to_pydict()
    assert (record["word"], record["position"], sum(record["count"])) == ([5, 6, 7], [2, 4, 5], 100)


def test_the_coupling_temperature_falls_to_its_floor():
    assert [coupling_temperature(progress) for progress in (0, 0.5, 1)] == pytest.approx([1, 0.55, 0.1], abs=0.003)
