"""The pretrained writer: a Hugging Face causal language model, with adapters tuned on the corpus or as it is."""
