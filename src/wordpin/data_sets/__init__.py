"""Builds synthetic labelled data sets with their cards, and writes the output of `wordpin generate` in each format."""
