"""An independent check of labels, by a classifier that had no part in choosing the sentences."""

import numpy as np

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences


def naive_bayes_labels(train: Sentences, attribute: str, sentences: Sentences, vocabulary_size: int) -> Ints:
    """Multinomial naive Bayes over words, with add-one smoothing and equal priors."""
    labels = train.labels[attribute][train.owners]
    counts = np.ones((vocabulary_size, labels.max() + 1))
    np.add.at(counts, (train.tokens[labels != NO_LABEL], labels[labels != NO_LABEL]), 1)
    return np.add.reduceat(np.log(counts / counts.sum(0))[sentences.tokens], sentences.starts).argmax(1)
