"""Gibbs sampling of sentences, which both the word-level writer and the Gibbs study use."""
