import numpy as np
import pytest
import torch

from wordpin.errors import CheckError
from wordpin.inference.labels.classifier import probabilities_of
from wordpin.inference.labels.fitting import Examples, fit, folds_of
from wordpin.models.training.label_scores import label_scores, require_above_chance


def clusters(values, each, seed, noise=0.8):
    """Points around one centre for each value, as unit vectors."""
    centres = torch.randn(values, 24, generator=torch.Generator().manual_seed(0))
    labels = np.repeat(np.arange(values), each)
    points = centres[labels] + noise * torch.randn(len(labels), 24, generator=torch.Generator().manual_seed(seed))
    return torch.nn.functional.normalize(points), labels


def fitted_on(points, labels, states=None):
    return fit(Examples(points, states, labels, folds_of(labels, np.arange(len(labels)))), labels.max() + 1)


@pytest.mark.parametrize(("values", "each", "noise"), [(2, 300, 4), (77, 5, 1), (1000, 4, 0.8)])
def test_its_confidence_is_its_accuracy_for_few_values_and_for_many(values, each, noise):
    layer = fitted_on(*clusters(values, each, 1, noise)).layer
    points, labels = clusters(values, 3000 // values, 2, noise)
    confidence, predicted = probabilities_of(layer, points).max(1)
    accuracy = (predicted.numpy() == labels).mean()
    assert accuracy > 0.6 and confidence.mean().item() == pytest.approx(accuracy, abs=0.1)


def test_it_reads_a_label_that_only_the_critics_states_show():
    (states, labels), noise = clusters(2, 200, 1), clusters(1, 400, 2)[0]
    found = fitted_on(noise, labels, 50 * states + 7)
    later = torch.cat([clusters(1, 400, 3)[0], 50 * clusters(2, 200, 4)[0] + 7], dim=1)
    assert (probabilities_of(found.layer, later).argmax(1).numpy() == labels).mean() > 0.95


def test_labels_that_are_noise_fail_the_check_though_they_could_be_learned_by_heart():
    points, labels = clusters(1, 1200, 1)[0], np.arange(1200) % 40
    scores = label_scores(labels, fitted_on(points, labels).held_out.argmax(1).numpy(), list(map(str, range(40))))
    with pytest.raises(CheckError, match=r"hardly predicts topic.* chance is 2\.5%"):
        require_above_chance("topic", scores, 0.1)
    require_above_chance("topic", scores, 0)


def test_the_sentences_of_one_document_share_a_fold():
    folds = folds_of(np.zeros(8, dtype=int), np.array([5, 5, 9, 9, 2, 2, 7, 7]))
    assert folds[::2].tolist() == folds[1::2].tolist() and len(set(folds)) == 4
