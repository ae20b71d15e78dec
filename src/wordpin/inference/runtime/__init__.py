"""Runs a causal language model on token ids. It owns the cache and the device, and knows no words."""
