"""Measures each trained model on the test split, for the Gibbs paper's Tables 2 and 3."""

import numpy as np

from wordpin.corpus.encoded import Sentences
from wordpin.evaluation.intervals import bootstrap_ratio, figures, wilson
from wordpin.models.discriminator import Discriminator
from wordpin.models.language import CandidateGenerator, LanguageModel
from wordpin.models.scoring import outputs_of
from wordpin.models.training.discriminator import LabelledDocuments
from wordpin.studies.gibbs.components import Components

CALIBRATION_BINS = 10


def component_metrics(components: Components, all_test: Sentences, limit: int | None) -> dict[str, dict[str, float]]:
    test = all_test.head(limit)
    return {
        "lm": figures("ppl_test", perplexity(components.lm, test)),
        "conditional_lm": figures("ppl_test", perplexity(components.conditional_lm, test)),
        "candidates": figures("pseudo_ppl_test", perplexity(components.candidates, test)),
        **{
            f"discriminator_{attribute}": accuracy(model, LabelledDocuments(all_test, attribute, limit))
            for attribute, model in components.discriminators.items()
        },
    }


def perplexity(model: LanguageModel | CandidateGenerator, test: Sentences) -> tuple[float, ...]:
    return tuple(np.exp(bootstrap_ratio(outputs_of(model, test), model.predicted_tokens(test), test.documents)))


def accuracy(model: Discriminator, test: LabelledDocuments) -> dict[str, float]:
    """Returns the accuracy on documents, and the class-balanced accuracy and calibration error on sentences."""
    sentence_logits, document_logits = test.logits(model)
    right = int((document_logits.argmax(1).numpy() == test.labels).sum())
    probabilities = model.calibrated(sentence_logits.float().to(model.device)).exp().cpu().numpy()
    hits, confidence = probabilities.argmax(1) == test.sentence_labels, probabilities.max(1)
    weights = len(hits) / np.bincount(test.sentence_labels)[test.sentence_labels]
    gaps = np.bincount((confidence * CALIBRATION_BINS).astype(int), weights * (hits - confidence))
    return {
        **figures("accuracy", wilson(right, len(test.labels))),
        **figures("sentence_accuracy", bootstrap_ratio(hits * weights, weights, test.sentences.documents)),
        "calibration_error": round(float(np.abs(gaps).sum() / weights.sum()), 4),
    }
