"""The label classifier: logistic regression on a sentence embedding and on the critic's hidden states."""
