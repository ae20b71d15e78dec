from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.helpers import gibbs_components, random_sentences, states_after
from wordpin.corpus.encoded import NO_LABEL
from wordpin.errors import UserError
from wordpin.models.discriminator import Discriminator
from wordpin.models.settings import ModelSettings
from wordpin.models.training.discriminator import DiscriminatorObjective, LabelledDocuments, fit_calibration
from wordpin.models.training.loop import fit
from wordpin.models.training.settings import TrainingSettings


def test_documents_group_their_sentences_and_unlabelled_rows_are_left_out():
    labels, documents = np.array([1, 1, NO_LABEL, 0, 0]), np.array([7, 7, 8, 9, 5], dtype=np.uint64)
    data = replace(random_sentences(5, 9), documents=documents, labels={"a": labels, "b": np.full(5, NO_LABEL)})
    grouped = LabelledDocuments(data, "a")
    assert (grouped.sizes.tolist(), grouped.labels.tolist()) == ([2, 1, 1], [1, 0, 0])
    with pytest.raises(UserError, match="no sentence labelled for b"):
        LabelledDocuments(data, "b")


def test_calibration_undoes_overconfidence_and_the_prior():
    generator = np.random.default_rng(0)
    labels = (generator.random(20_000) < 0.1).astype(np.int64)
    evidence = torch.from_numpy(generator.normal(labels - 0.5))  # also the log-odds, with equal priors
    logits = torch.stack([torch.zeros_like(evidence), 5 * evidence - 3], dim=1)
    scale, shift = fit_calibration(logits, labels)
    assert (scale.item(), (shift[1] - shift[0]).item()) == pytest.approx((1 / 5, 3 / 5), rel=0.08)


def test_it_learns_three_values_from_the_one_telling_sentence_of_each_document():
    data, labels = random_sentences(1200, 20), np.arange(400).repeat(3) % 3
    data.tokens[data.starts[::3]] = 20 + labels[::3]
    data = replace(data, documents=np.arange(400, dtype=np.uint64).repeat(3), labels={"a": labels})
    torch.manual_seed(0)
    model, documents = (
        Discriminator(ModelSettings(hidden_size=8), vocabulary_size=23, values=3),
        LabelledDocuments(data, "a"),
    )
    objective = DiscriminatorObjective(model, documents, documents)
    fit(objective, TrainingSettings(epochs=6, batch_size=16, learning_rate=0.02), "test")
    objective.calibrate()
    confidence = model.calibrated(model(data)).exp()[range(1200), labels]
    assert confidence[::3].mean() > 0.8
    assert confidence[1::3].mean() < 0.5


def test_it_can_start_from_what_the_candidate_generator_has_learned():
    components = gibbs_components()
    model, candidates = components.discriminators["mood"], components.candidates
    model.start_from(candidates)
    assert torch.equal(*(states_after(each, each.backward_gru, [3, 4, 5]) for each in (model, candidates)))


@pytest.mark.parametrize("values", [2, 77])
def test_calibration_stays_confident_however_many_classes_there_are(values):
    labels = np.repeat(np.arange(values), 8)
    logits = torch.eye(values, dtype=torch.float64)[labels]
    scale, shift = fit_calibration(logits, labels)
    assert (logits * scale + shift).softmax(1).max(1).values.tolist() == pytest.approx([0.9] * len(labels), abs=0.01)
