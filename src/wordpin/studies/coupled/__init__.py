"""Coupled-RNN's seven variants: their network, decoding, metrics and tables."""
