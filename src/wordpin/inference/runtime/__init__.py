"""Runs language models on token ids. A runtime owns the key-value cache and the device, and knows nothing of words."""
