"""Gibbs chains, which both the word-level writer and the Gibbs study run."""
