"""The Coupled-RNN study: the network in its seven variants, with their decoding, metrics and tables."""
