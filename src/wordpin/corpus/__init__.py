"""Turns raw files into encoded train, dev and test splits. Nothing here imports torch."""
