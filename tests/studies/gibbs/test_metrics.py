import pytest

from wordpin.studies.gibbs.metrics import sentence_metrics


def test_references_have_the_same_labels_and_a_real_sentence_is_not_its_own(labelled):
    words, other = [3, 4, 5, 6], [7, 7, 7, 7]
    splits = {
        "train": labelled([words, other, words], mood=[0, 0, 1]),
        "dev": labelled([other], mood=[0]),
        "test": labelled([words], mood=[0]),
    }
    generated = [{"tokens": words, "labels": {"mood": 0}}]
    sampled, real = (sentence_metrics(generated, splits, 8, from_train=flag) for flag in (False, True))
    assert (sampled["bleu"], sampled["bleu_held_out"], sampled["copied"]) == (2 / 4, 1 / 2, 1)
    assert real["bleu"] == pytest.approx(1 / 3)
