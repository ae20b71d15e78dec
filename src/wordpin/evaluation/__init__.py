"""Measures of sentences, and their confidence intervals."""
