"""Measures generated sentences, with confidence intervals, and decides whether a new model is promoted."""
