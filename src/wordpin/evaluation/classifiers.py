"""Simple label classifiers from scikit-learn, for judging generated sentences.

They take no part in generation, so the search cannot exploit their mistakes. All of them are deterministic.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from wordpin.corpus.encoded import NO_LABEL, Ints, Sentences


def tfidf(min_sentences: int = 1) -> TfidfVectorizer:
    """Returns a vectoriser for lists of tokens. It keeps the unigrams and bigrams that `min_sentences` have."""
    return TfidfVectorizer(
        tokenizer=list, lowercase=False, token_pattern=None, ngram_range=(1, 2), min_df=min_sentences
    )


def logistic_regression(c: float = 1.0) -> LogisticRegression:
    """Returns a classifier that weights all classes equally. `c` is the inverse strength of its L2 penalty."""
    return LogisticRegression(C=c, class_weight="balanced", max_iter=1000, random_state=0)


def naive_bayes_labels(train: Sentences, attribute: str, sentences: Sentences, vocabulary_size: int) -> Ints:
    """Predicts each sentence's label by multinomial naive Bayes, with add-one smoothing and equal priors."""

    def word_counts(text: Sentences) -> csr_array:
        return csr_array((np.ones(len(text.tokens)), (text.owners, text.tokens)), (len(text), vocabulary_size))

    labelled = train.take(np.flatnonzero(train.labels[attribute] != NO_LABEL))
    model = MultinomialNB(fit_prior=False).fit(word_counts(labelled), labelled.labels[attribute])
    return model.predict(word_counts(sentences))
