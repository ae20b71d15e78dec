"""Turns documents into checked splits: sentences, tokens, screening, sampling and encoding."""
